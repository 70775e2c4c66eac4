// Takes one job to the worker and brings its answer back.
//
// A worker runs each job id once, but a router may pass a second copy to another worker. So a job
// is sent again only if it cannot have been taken. Otherwise the worker is asked what became of it.
import { InputError } from "../errors.js";
import {
  type Call,
  type Connection,
  documentIn,
  malformedAnswer,
  onAbort,
  pause,
  type Reply,
} from "./connection.js";
import { errorForCaller, WorkerError } from "./errors.js";
import { randomName } from "./json.js";
import { cancelledRun, failedRun, isRunDocument, type RunDocument, withNotice } from "./result.js";
import type { Supplies } from "./supplies.js";

export interface JobFields {
  source: string;
  profile?: string | undefined;
  timeout_s?: number | undefined;
  memory_bytes?: number | undefined;
  seed?: number | undefined;
  session?: string;
  cell?: number;
}

export interface Outcome {
  document: RunDocument;
  /** Whether it may have run, though there is no answer. */
  isUnknown: boolean;
}

// A longer run is followed by polling. Node's fetch gives up after 300 seconds.
const RESPONSE_SECONDS = 240;
const CANCEL_MS = 10_000;
// A worker may also respond with these after it has run the job.
const AFTER_A_RUN = [
  "busy",
  "store-failed",
  "worker-unreachable",
  "internal",
  "answer-waits",
  "answer-expired",
];

function isNotFound(reply: Reply): boolean {
  return reply.error?.rejection?.type === "not-found";
}

class Job {
  readonly #id = randomName();
  // Ends every request, once there is an outcome or a cancellation has taken too long.
  readonly #over = new AbortController();

  constructor(
    private readonly connection: Connection,
    private readonly signal: AbortSignal | undefined,
  ) {}

  async run(fields: JobFields, supplies: Supplies): Promise<Outcome> {
    const request = { ...fields, job_id: this.#id };
    const body = supplies.body(request);
    const unwatch = onAbort(this.signal, () => void this.#cancel());
    try {
      return await this.#deliver(body);
    } finally {
      unwatch();
      this.#over.abort();
    }
  }

  #send(call: Call): Promise<Reply> {
    return this.connection.send({ ...call, signal: this.#over.signal });
  }

  #state(): Promise<Reply> {
    const call: Call = { method: "GET", path: `/v1/jobs/${this.#id}` };
    return this.connection.retry(() => this.#send(call), this.#over.signal);
  }

  // The job's own request stays open and brings the answer, which tells what is left of a session.
  // The job may not have arrived yet, so this is repeated until then.
  async #cancel(): Promise<void> {
    const { signal } = this.#over;
    void pause(CANCEL_MS, signal).then(() => this.#over.abort());
    for (let ms = 20; !signal.aborted; ms = Math.min(2 * ms, 1000)) {
      if (!(await this.#send({ method: "POST", path: `/v1/jobs/${this.#id}/cancel` })).error)
        return;
      await pause(ms, signal);
    }
  }

  async #deliver(body: string): Promise<Outcome> {
    let mayBeTaken = false;
    const reply = await this.connection.retry(async () => {
      const call: Call = { method: "POST", path: "/v1/run", body, seconds: RESPONSE_SECONDS };
      const sent = await this.#send(call);
      if (!sent.error) return sent;
      const isDoubtful = AFTER_A_RUN.includes(sent.error.rejection?.type ?? "");
      mayBeTaken = sent.isLost || (isDoubtful && !isNotFound(await this.#state()));
      return mayBeTaken ? { ...sent, isTemporary: false } : sent;
    }, this.signal);
    if (!reply.error) {
      return reply.status === 200 ? this.#answered(documentIn(reply.bytes)) : this.#follow();
    }
    if (mayBeTaken) return this.#follow(reply.error);
    const error = errorForCaller(reply.error);
    if (!(error instanceof WorkerError)) throw error;
    const document = this.signal?.aborted ? cancelledRun() : failedRun("unavailable", error);
    return { document, isUnknown: false };
  }

  // For a job that is held for approval, or whose response was lost to `cause`.
  async #follow(cause?: WorkerError): Promise<Outcome> {
    for (let polls = 1; ; polls++) {
      const reply = await this.#state();
      if (!reply.error) {
        const job = documentIn(reply.bytes);
        if (job?.state === "done" || typeof job?.state !== "string") {
          return this.#answered(job?.answer);
        }
      } else if (polls > 4 || !isNotFound(reply)) {
        // At first, a job that is not found may be on its way still.
        return this.#unknown(cause ?? reply.error);
      }
      await pause(Math.min(50 * polls, 500), this.#over.signal);
    }
  }

  #answered(document: unknown): Outcome | Promise<Outcome> {
    if (!isRunDocument(document) || document.job_id !== this.#id) {
      return this.#unknown(malformedAnswer());
    }
    return { document, isUnknown: false };
  }

  async #unknown(error: WorkerError): Promise<Outcome> {
    // So that it does not go on with nobody waiting for it.
    await this.#send({ method: "POST", path: `/v1/jobs/${this.#id}/cancel`, seconds: 5 });
    const failed = this.signal?.aborted ? cancelledRun() : failedRun("unavailable", error);
    const notice = `On the worker it is the job \`${this.#id}\`, which may have run.`;
    return { document: withNotice({ ...failed, job_id: this.#id }, notice), isUnknown: true };
  }
}

/** If the sandbox could not read an input, the caller gets that instead of a result. */
export function throwIfBadInput({ error }: RunDocument): void {
  if (error?.type === "bad-input") throw new InputError(`${error.message} ${error.hint}`.trim());
}

/** It throws only for a mistake in the arguments. */
export async function runJob(
  connection: Connection,
  fields: JobFields,
  supplies: Supplies,
  signal: AbortSignal | undefined,
): Promise<Outcome> {
  if (signal?.aborted) return { document: cancelledRun(), isUnknown: false };
  return new Job(connection, signal).run(fields, supplies);
}
