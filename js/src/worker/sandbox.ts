import { type CheckOptions, checkOn, type Report } from "./check.js";
import { Connection, type WorkerOptions } from "./connection.js";
import { describeTool } from "./description.js";
import { type JobFields, runJob, throwIfBadInput } from "./job.js";
import {
  RUN_OPTIONS,
  type RunOptions,
  refuseUnknown,
  SETTINGS,
  type Settings,
  settingsFields,
} from "./options.js";
import { Result } from "./result.js";
import { Session } from "./session.js";
import { type SuppliedOptions, Supplies } from "./supplies.js";
import { Tool, type ToolOptions } from "./tool.js";

export interface SandboxOptions extends WorkerOptions {
  /** A profile or policy of the worker; by default the caller's first, and `notebook` for cells. */
  profile?: string | undefined;
}

/** Checks and runs snippets on a worker. It holds no connection, and needs no closing. */
export class Sandbox {
  readonly #connection: Connection;
  readonly #profile: string | undefined;

  constructor(options: SandboxOptions = {}) {
    refuseUnknown(options, ["worker", "token", "profile", "plainHttp", "patience", "fetch"]);
    this.#connection = new Connection(options);
    this.#profile = options.profile;
  }

  /** `history` has the earlier cells, for a host with an executor of its own. */
  async check(
    code: string,
    options: CheckOptions & { history?: readonly string[] | undefined } = {},
  ): Promise<Report> {
    refuseUnknown(options, ["inputs", "history", "signal"]);
    const { inputs, history, signal } = options;
    const fields = { source: code, profile: this.#profile, inputs, history };
    return checkOn(this.#connection, fields, signal);
  }

  /** Checks `code`, and runs it if it is allowed. It rejects only for a mistake in the arguments. */
  async run(code: string, options: RunOptions & Settings = {}): Promise<Result> {
    refuseUnknown(options, [...RUN_OPTIONS, ...SETTINGS]);
    const fields = { ...settingsFields(options), source: code, timeout_s: options.timeout };
    return this.#run(fields, Supplies.from(options), options.signal);
  }

  /** The worker opens it with the first cell. Close it, or declare it with `await using`. */
  session(options: SuppliedOptions & Settings = {}): Session {
    refuseUnknown(options, ["inputs", "files", ...SETTINGS]);
    const fields = { ...settingsFields(options), profile: this.#profile };
    return new Session(this.#connection, fields, Supplies.from(options));
  }

  /** A tool of which no call sees another's variables; for that, see `Session.tool`. */
  async tool(options: ToolOptions & SuppliedOptions = {}): Promise<Tool> {
    refuseUnknown(options, ["name", "timeout", "inputs", "files"]);
    const { name, timeout } = options;
    const supplies = Supplies.from(options);
    const description = await describeTool(this.#connection, { profile: this.#profile }, supplies);
    return new Tool({ name, description, takesCells: false }, (source, signal) =>
      this.#run({ source, timeout_s: timeout }, supplies, signal),
    );
  }

  async #run(fields: JobFields, supplies: Supplies, signal?: AbortSignal): Promise<Result> {
    const named = { ...fields, profile: this.#profile };
    const { document } = await runJob(this.#connection, named, supplies, signal);
    throwIfBadInput(document);
    return new Result(document);
  }
}
