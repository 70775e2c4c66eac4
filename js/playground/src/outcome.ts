// What the checker's thread makes of a state.
import type { Finding, Span } from "snipgate";
import type { Source } from "./state.js";

/** One without a span is in a file that the policy extends. */
export type PlacedFinding = Finding & Partial<Span>;

export type Outcome = {
  readonly findings: Partial<Record<Source, readonly PlacedFinding[]>>;
  readonly about?: { readonly version: string; readonly profiles: readonly string[] };
} & (
  | {
      readonly verdict: "allowed" | "denied";
      readonly feedback: string;
      readonly instruction: string;
    }
  // What the reader wrote cannot be checked, or the checker itself has failed.
  | { readonly verdict: "invalid" | "failed"; readonly reason: string }
);

export function failure(reason: string): Outcome {
  return { verdict: "failed", reason, findings: {} };
}
