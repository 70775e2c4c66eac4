/// <reference lib="esnext.disposable" preserve="true" />
// The client of a worker: `snipgate/worker`. See docs/reference/javascript-worker.md.
export { InputError, PolicyError, SnipgateError, UnavailableError } from "../errors.js";
export type { Finding } from "../types.js";
export type { Answer, FigureOptions, ToolOutput } from "./answer.js";
export type { CheckOptions, Report } from "./check.js";
export { type Rejection, WorkerError } from "./errors.js";
export type { Value } from "./json.js";
export type { RunOptions, Settings } from "./options.js";
export type { Artifact, Display, Failure, Result, Status } from "./result.js";
export { Sandbox, type SandboxOptions } from "./sandbox.js";
export type { KeptFile, Session } from "./session.js";
export { type Content, type ReadOptions, type SuppliedOptions, TableFile } from "./supplies.js";
export type { Cell, Column, Table } from "./table.js";
export type { Tool, ToolOptions } from "./tool.js";
