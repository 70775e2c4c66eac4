import type { CheckDocument, Finding } from "../types.js";
import { type Connection, malformedAnswer } from "./connection.js";
import { writeJson } from "./json.js";

/** The worker's verdict. Like any object it is always truthy: test `allowed`. */
export interface Report {
  readonly allowed: boolean;
  /** An allowed snippet has only warnings. */
  readonly findings: readonly Finding[];
  readonly policy: { readonly name: string; readonly digest: string };
}

export interface CheckOptions {
  /** The variables that a run will define. */
  inputs?: readonly string[] | undefined;
  signal?: AbortSignal | undefined;
}

export interface CheckFields {
  source: string;
  profile: string | undefined;
  inputs: readonly string[] | undefined;
  history?: readonly string[] | undefined;
  session?: string;
}

export async function checkOn(
  connection: Connection,
  fields: CheckFields,
  signal: AbortSignal | undefined,
): Promise<Report> {
  const body = writeJson(fields, "options");
  const document = await connection.document({ method: "POST", path: "/v1/check", body, signal });
  const { policy, results } = document as Partial<CheckDocument>;
  const only = results?.[0];
  if (!policy || !Array.isArray(only?.findings)) throw malformedAnswer();
  return { allowed: only.verdict === "allow", findings: only.findings, policy };
}
