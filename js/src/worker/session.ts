// A session on the worker, under a random name. Each cell carries its number, so that the worker
// runs none in a state other than the one that this side expects.
import { InputError, UnavailableError } from "../errors.js";
import { type CheckOptions, checkOn, type Report } from "./check.js";
import { type Connection, malformedAnswer, onAbort } from "./connection.js";
import { describeTool } from "./description.js";
import { WorkerError } from "./errors.js";
import { type JobFields, runJob, throwIfBadInput } from "./job.js";
import { randomName } from "./json.js";
import { RUN_OPTIONS, type RunOptions, refuseUnknown } from "./options.js";
import { cancelledRun, failedRun, Result, type RunDocument, withNotice } from "./result.js";
import { Supplies } from "./supplies.js";
import { Tool, type ToolOptions } from "./tool.js";

export interface KeptFile {
  readonly name: string;
  readonly bytes: number;
  readonly sha256: string;
}

type SessionFields = Pick<JobFields, "profile" | "memory_bytes" | "seed">;

const CLOSED = "The session is closed.";
const LOST_BEFORE =
  "The session's state was lost before this cell: earlier cells' variables, imports and files " +
  "are gone. It started afresh, with the supplied inputs and files.";
const LOST_NOW =
  "The session's state is lost: the variables, imports and files of all cells are gone. The next " +
  "cell starts afresh, with the supplied inputs and files.";

// One that was cut short after its inputs were read has a notice of what became of the state.
function hasRun({ cell, status, notices }: RunDocument): boolean {
  const isCutShort = ["timeout", "memory", "cancelled"].includes(status);
  return cell !== null && status !== "unavailable" && !(isCutShort && notices.length === 0);
}

/** Cells that build on each other. Its calls take effect in the order in which they are made. */
export class Session {
  readonly #connection: Connection;
  readonly #fields: SessionFields;
  readonly #closing = new AbortController();
  readonly #unfinished = new Set<AbortController>();
  #lastTurn: Promise<unknown> = Promise.resolve();
  #name = randomName();
  #nextCell = 1;
  #mayBeOpen = false;
  // Whether a cell has run under this name. The worker then has `#supplied`.
  #hasState = false;
  #hasUntoldLoss = false;
  #supplied: Supplies;
  // What came with cells that did not run, and waits for one that does.
  #offered = new Supplies();
  // Whether no worker has accepted them, so that they may be why it rejects a request.
  #isOfferUntried = false;

  /** See `Sandbox.session`. */
  constructor(connection: Connection, fields: SessionFields, supplied: Supplies) {
    this.#connection = connection;
    this.#fields = fields;
    this.#supplied = supplied;
  }

  /** Runs the next cell. Its inputs and files stay for later ones. */
  async run(code: string, options: RunOptions = {}): Promise<Result> {
    refuseUnknown(options, RUN_OPTIONS);
    const offer = Supplies.from(options);
    const { timeout } = options;
    if (this.#closing.signal.aborted) {
      return new Result(failedRun("unavailable", { type: "session-closed", message: CLOSED }));
    }
    const stop = new AbortController();
    const unwatch = onAbort(options.signal, () => stop.abort());
    this.#unfinished.add(stop);
    try {
      return await new Promise((resolve, reject) => {
        // A cell that still waits for its turn is cancelled at once.
        const begin = onAbort(stop.signal, () => resolve(new Result(cancelledRun())));
        this.#inTurn(async () => {
          begin();
          if (stop.signal.aborted) return;
          resolve(new Result(await this.#runCell(code, timeout, offer, stop.signal)));
        }).catch(reject);
      });
    } finally {
      this.#unfinished.delete(stop);
      unwatch();
    }
  }

  /** Checks `code` as the next cell, and runs nothing. */
  async check(code: string, options: CheckOptions = {}): Promise<Report> {
    refuseUnknown(options, ["inputs", "signal"]);
    const { inputs = [], signal } = options;
    if (!Array.isArray(inputs)) throw new InputError("`inputs` must be a list of names.");
    return this.#whileOpen(async () => {
      await this.#keptFiles(signal);
      return this.#check(code, [...this.#due().inputs.keys(), ...inputs], signal);
    });
  }

  /** The files in its folder, as the last `ok` cell left them. It has none before the first cell. */
  files(): Promise<KeptFile[]> {
    return this.#whileOpen(async () => {
      const files = await this.#keptFiles();
      if (this.#hasUntoldLoss) {
        throw new UnavailableError("The session has lost its state, and its files with it.");
      }
      return files;
    });
  }

  /** Downloads one of `files`. */
  async readFile(name: string): Promise<Uint8Array> {
    const parts = name.split("/");
    // In a URL, these would lead to another route.
    if (parts.some((it) => /^\.{0,2}$/.test(it))) {
      throw new InputError("A file's name must be a relative path without `.` or `..`.");
    }
    return this.#whileOpen(() => {
      const path = `/v1/sessions/${this.#name}/files/${parts.map(encodeURIComponent).join("/")}`;
      return this.#connection.bytes({ method: "GET", path });
    });
  }

  /** A tool whose calls are this session's cells. */
  async tool(options: ToolOptions = {}): Promise<Tool> {
    refuseUnknown(options, ["name", "timeout"]);
    const description = await this.#whileOpen(() => {
      const fields = { profile: this.#fields.profile, session: this.#name };
      return describeTool(this.#connection, fields, this.#supplied.and(this.#offered));
    });
    const { name, timeout } = options;
    return new Tool({ name, description, takesCells: true }, (code, signal) =>
      this.run(code, { timeout, signal }),
    );
  }

  /** Forgets all cells. The next starts afresh, with the inputs and files supplied so far. */
  reset(): Promise<void> {
    return this.#whileOpen(async () => {
      await this.#startAfresh();
      this.#hasUntoldLoss = false;
    });
  }

  /** Cancels the unfinished cells, and ends the session. */
  close(): Promise<void> {
    this.#closing.abort();
    for (const stop of this.#unfinished) stop.abort();
    return this.#inTurn(() => this.#startAfresh());
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const turn = this.#lastTurn.then(work);
    this.#lastTurn = turn.catch(() => {});
    return turn;
  }

  #whileOpen<T>(work: () => Promise<T>): Promise<T> {
    return this.#closing.signal.aborted
      ? Promise.reject(new UnavailableError(CLOSED))
      : this.#inTurn(work);
  }

  #due(): Supplies {
    return this.#hasState ? this.#offered : this.#supplied.and(this.#offered);
  }

  #check(source: string, inputs: string[], signal: AbortSignal | undefined): Promise<Report> {
    const fields = { source, inputs, profile: this.#fields.profile, session: this.#name };
    return checkOn(this.#connection, fields, signal);
  }

  // The name is given up, so it does no harm if the worker cannot be told: it expires there.
  async #startAfresh(): Promise<void> {
    if (this.#mayBeOpen) {
      const path = `/v1/sessions/${this.#name}`;
      await this.#connection.retry(async () => {
        const reply = await this.#connection.send({ method: "DELETE", path, seconds: 5 });
        return reply.error?.type === "worker-unreachable"
          ? { ...reply, isTemporary: false }
          : reply;
      });
    }
    this.#name = randomName();
    this.#nextCell = 1;
    this.#mayBeOpen = this.#hasState = false;
  }

  // Between cells. The next result tells it.
  async #lose(): Promise<void> {
    this.#hasUntoldLoss ||= this.#hasState;
    await this.#startAfresh();
  }

  // This also notices that the worker has dropped the session.
  async #keptFiles(signal?: AbortSignal): Promise<KeptFile[]> {
    if (this.#nextCell === 1) return [];
    try {
      const path = `/v1/sessions/${this.#name}`;
      const { files } = await this.#connection.document({ method: "GET", path, signal });
      if (!Array.isArray(files)) throw malformedAnswer();
      return files;
    } catch (error) {
      if (!(error instanceof WorkerError && error.rejection?.type === "not-found")) throw error;
      await this.#lose();
      return [];
    }
  }

  async #runCell(
    source: string,
    timeout: number | undefined,
    offer: Supplies,
    signal: AbortSignal,
  ): Promise<RunDocument> {
    const send = () => {
      this.#mayBeOpen = true;
      const place = { session: this.#name, cell: this.#nextCell };
      const fields = { ...this.#fields, ...place, source, timeout_s: timeout };
      return runJob(this.#connection, fields, this.#due().and(offer), signal).catch((error) => {
        if (this.#isOfferUntried) this.#offered = new Supplies();
        throw error;
      });
    };
    let outcome = await send();
    if (outcome.document.error?.rejection?.type === "unexpected-cell") {
      await this.#lose();
      outcome = await send();
    }
    let { document } = outcome;
    this.#offered = this.#offered.and(offer);
    this.#isOfferUntried = document.cell === null;
    this.#nextCell = (document.cell ?? this.#nextCell - 1) + 1;
    if (document.error?.type === "bad-input") {
      this.#offered = new Supplies();
      this.#hasUntoldLoss ||= document.state_lost;
      throwIfBadInput(document);
    }
    if (outcome.isUnknown) {
      document = withNotice({ ...document, state_lost: true }, LOST_NOW);
    } else if (this.#hasUntoldLoss) {
      document = withNotice({ ...document, state_lost: true }, LOST_BEFORE);
    }
    this.#hasUntoldLoss = false;
    if (outcome.isUnknown || document.error?.type === "worker-interrupted") {
      await this.#startAfresh();
    } else if (document.status === "denied") {
      await this.#dropRefusedOffer();
    } else if (hasRun(document)) {
      this.#hasState = true;
      this.#supplied = this.#supplied.and(this.#offered);
      this.#offered = new Supplies();
    } else if (document.status === "timeout" || document.status === "memory") {
      // Reading them took too much, and would again.
      this.#offered = new Supplies();
    }
    return document;
  }

  // Inputs that would get every cell refused must not wait. The worker's notice has said so.
  async #dropRefusedOffer(): Promise<void> {
    if (this.#offered.inputs.size === 0) return;
    const names = [...this.#due().inputs.keys()];
    const report = await this.#check("", names, this.#closing.signal).catch(() => undefined);
    if (report?.allowed === false) this.#offered = new Supplies();
  }
}
