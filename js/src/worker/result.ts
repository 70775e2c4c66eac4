// What a run returns. All text and bytes in it that the snippet made are untrusted.
import type { Finding } from "../types.js";
import { fromBase64 } from "./base64.js";
import type { Rejection } from "./errors.js";
import type { Value } from "./json.js";
import { Table, type TableDocument } from "./table.js";

export type Status =
  | "ok"
  | "denied"
  | "error"
  | "violation"
  | "timeout"
  | "memory"
  | "output_rejected"
  | "cancelled"
  | "unavailable";

/** Why a run failed. Only `detail` is the snippet's text, if the policy lets that out. */
export interface Failure {
  readonly type: string;
  readonly line: number | null;
  readonly message: string;
  readonly hint: string;
  readonly detail?: string;
  readonly measured?: number | null;
  readonly limit?: number | null;
  /** If the worker turned the request away. */
  readonly rejection?: Rejection;
}

/** A figure, or a file that the snippet wrote. */
export interface Artifact {
  readonly name: string;
  readonly mediaType: string;
  readonly content: Uint8Array;
}

/** What `display()` or a last expression showed. */
export interface Display {
  /** The value's repr. */
  readonly text: string;
  readonly truncated: boolean;
  /** Of `content`, a form for a person such as a table's HTML. */
  readonly mediaType: string | null;
  readonly content: string | null;
}

/** The schema `Run` of the worker's openapi.yaml, as far as it is read here. */
export interface RunDocument {
  job_id: string | null;
  status: Status;
  error: Failure | null;
  findings: Finding[];
  table: TableDocument | null;
  result: Value;
  has_result: boolean;
  stdout: string;
  stderr: string;
  stdout_truncated: boolean;
  stderr_truncated: boolean;
  artifacts: { name: string; media_type: string; data: string }[];
  displays: { text: string; truncated?: true; media_type?: string; content?: string }[];
  notices: string[];
  protections: string[];
  feedback: string;
  preview?: string;
  cell: number | null;
  state_lost: boolean;
}

/** The outcome of one run. Like any object it is always truthy: test `ok`. */
export class Result {
  readonly ok: boolean;
  readonly status: Status;
  readonly error: Failure | null;
  readonly findings: readonly Finding[];
  /** The snippet's global `result`; undefined if it has none. */
  readonly result: Value | undefined;
  readonly table: Table | null;
  readonly stdout: string;
  readonly stderr: string;
  /** Whether `stdout` or `stderr` has lost its middle. */
  readonly truncated: boolean;
  readonly displays: readonly Display[];
  readonly artifacts: readonly Artifact[];
  readonly notices: readonly string[];
  readonly protections: readonly string[];
  /** Of a cell: whether the variables and files of the earlier cells are gone. */
  readonly stateLost: boolean;
  /** As in the worker's records; null if no worker can have got the job. */
  readonly jobId: string | null;
  readonly #feedback: string;
  readonly #preview: string;

  constructor(document: RunDocument) {
    this.ok = document.status === "ok";
    this.status = document.status;
    this.error = document.error;
    this.findings = [...document.findings];
    this.result = document.has_result ? document.result : undefined;
    this.table = document.table && new Table(document.table);
    this.stdout = document.stdout;
    this.stderr = document.stderr;
    this.truncated = document.stdout_truncated || document.stderr_truncated;
    this.displays = document.displays.map((it) => ({
      text: it.text,
      truncated: it.truncated ?? false,
      mediaType: it.media_type ?? null,
      content: it.content ?? null,
    }));
    this.artifacts = document.artifacts.map((it) => ({
      name: it.name,
      mediaType: it.media_type,
      content: fromBase64(it.data),
    }));
    this.notices = [...document.notices];
    this.protections = [...document.protections];
    this.stateLost = document.state_lost;
    this.jobId = document.job_id;
    this.#feedback = document.feedback;
    this.#preview = document.preview ?? "";
  }

  get figures(): readonly Artifact[] {
    return this.artifacts.filter((it) => it.mediaType.startsWith("image/"));
  }

  /** What to tell the model. Without `preview`, it holds no cell of the table. */
  feedback({ preview = false }: { preview?: boolean } = {}): string {
    return this.#feedback + (preview ? this.#preview : "");
  }
}

export function isRunDocument(given: unknown): given is RunDocument {
  const it = Object(given);
  const lists = [it.findings, it.artifacts, it.displays, it.notices, it.protections];
  return (
    [it.status, it.stdout, it.stderr, it.feedback].every((text) => typeof text === "string") &&
    lists.every(Array.isArray) &&
    typeof it.state_lost === "boolean"
  );
}

/** For a run that has no answer from a worker. */
export function failedRun(
  status: Status,
  error: Pick<Failure, "type" | "message" | "rejection">,
): RunDocument {
  const { type, message, rejection } = error;
  return {
    job_id: null,
    status,
    error: { type, line: null, message, hint: "", ...(rejection && { rejection }) },
    findings: [],
    table: null,
    result: null,
    has_result: false,
    stdout: "",
    stderr: "",
    stdout_truncated: false,
    stderr_truncated: false,
    artifacts: [],
    displays: [],
    notices: [],
    protections: [],
    feedback: `${status}: ${type}: ${message}\n`,
    cell: null,
    state_lost: false,
  };
}

export function cancelledRun(): RunDocument {
  return failedRun("cancelled", { type: "cancelled", message: "The run was cancelled." });
}

/** The notice comes first, and the model gets it too. */
export function withNotice(document: RunDocument, notice: string): RunDocument {
  return {
    ...document,
    notices: [notice, ...document.notices],
    feedback: document.feedback.replace("\n", () => `\n- note: ${notice}\n`),
  };
}
