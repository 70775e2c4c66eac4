// What the checker's functions take and give.

/** A finding as snipgate's JSON has it. Lines and columns start at 1, and ends are exclusive. */
export interface Finding {
  readonly rule: string;
  readonly severity: "error" | "warning";
  readonly line: number;
  /** In code points. */
  readonly column: number;
  readonly end_line: number;
  readonly end_column: number;
  readonly message: string;
  readonly hint: string;
  /** The variable, module or member that it is about. */
  readonly name?: string;
  /** Of a finding about a limit. */
  readonly limit?: number;
  readonly measured?: number | null;
}

/** Offsets into the string that was given, as `slice` and editors take them. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** The document of `snipgate check --format json`. */
export interface CheckDocument {
  version: number;
  policy: { name: string; digest: string; path: string | null };
  results: { path: string; verdict: "allow" | "deny"; findings: Finding[] }[];
  errors: { message: string }[];
}

/** The verdict on one snippet. Like any object it is always truthy: test `allowed`. */
export interface Report {
  readonly allowed: boolean;
  /** An allowed snippet has only warnings. */
  readonly findings: readonly (Finding & Span)[];
  /** What to tell the model. */
  feedback(): string;
  /** For a person. */
  toString(): string;
  toJSON(): CheckDocument;
}

/** A cell that ran earlier. It may have failed, unless `completed` says that it ran to its end. */
export type Cell = string | { readonly code: string; readonly completed: boolean };

export interface LintFinding extends Finding {
  /** The file that it is in, which may be one that the policy extends. */
  readonly path: string;
  /** The name by which `[[lint.accept]]` refers to it; null if the policy does not load for it. */
  readonly entry: string | null;
  /** What was probably meant. */
  readonly suggestion: string | null;
  /** Why it was accepted, if it was. */
  readonly reason?: string;
}

export interface LintReport {
  /** Whether it loads and has only warnings. */
  readonly passed: boolean;
  readonly loads: boolean;
  readonly policy: { readonly name: string; readonly digest: string | null };
  /** One has a span if it is in the text that was given. */
  readonly findings: readonly (LintFinding & Partial<Span>)[];
  readonly accepted: readonly (LintFinding & Partial<Span>)[];
}

export interface RuleSummary {
  readonly id: string;
  readonly summary: string;
}
