// Checks a snippet.
import { checkKeys, listIn, textIn, variablesIn } from "./arguments.js";
import type { Answer, Call, Machine } from "./machine.js";
import { type Policy, type PolicyOptions, policyFor, slotOf } from "./policy.js";
import { textOf, withMachine } from "./runtime.js";
import { spansIn } from "./spans.js";
import type { Cell, CheckDocument, Finding, Report, Span } from "./types.js";

export interface CheckOptions extends PolicyOptions {
  /** The variables that your application defines for the snippet. */
  readonly inputs?: Iterable<string> | undefined;
  /** With this, the snippet is a cell that runs after those. */
  readonly history?: Iterable<Cell> | undefined;
}

interface Check {
  readonly policy: Policy;
  readonly call: Call;
}

function perform(machine: Machine, check: Check): Answer {
  const answer = machine.call(check.call, slotOf(machine, check.policy));
  machine.lastCheck = check;
  return answer;
}

class CheckReport implements Report {
  readonly allowed: boolean;
  readonly findings: readonly (Finding & Span)[];
  readonly #check: Check;

  constructor(code: string, check: Check) {
    const verdict: { allowed: boolean; findings: Finding[] } = JSON.parse(
      textOf(withMachine((machine) => perform(machine, check))),
    );
    const spanOf = verdict.findings.length > 0 ? spansIn(code) : undefined;
    this.allowed = verdict.allowed;
    this.findings = spanOf ? verdict.findings.map((it) => Object.assign(it, spanOf(it))) : [];
    this.#check = check;
  }

  feedback(): string {
    return this.#rendered("agent");
  }

  toString(): string {
    return this.#rendered("text");
  }

  toJSON(): CheckDocument {
    return JSON.parse(this.#rendered("json"));
  }

  // The module keeps only its latest report. An earlier one is made again.
  #rendered(format: string): string {
    const answer = withMachine((machine) => {
      if (machine.lastCheck !== this.#check) {
        perform(machine, this.#check);
      }
      return machine.call({ name: "render_last_check", texts: [format] });
    });
    return textOf(answer);
  }
}

function cellIn(entry: unknown): { code: string; completed: boolean } {
  if (typeof entry === "string") {
    return { code: entry, completed: false };
  }
  checkKeys(entry, ["code", "completed"], "a cell that is no string");
  const { code, completed } = entry as Record<string, unknown>;
  // A status such as "error" would be true as well.
  if (typeof completed !== "boolean") {
    throw new TypeError("a cell's `completed` must be true or false");
  }
  return { code: textIn(code, "a cell's `code`"), completed };
}

function callFor(code: string, { inputs, history }: CheckOptions): Call {
  const variables = variablesIn(inputs);
  if (history === undefined) {
    return { name: "check", texts: [code, ...variables] };
  }
  const cells = listIn(history, "`history`").map(cellIn);
  const endings = cells.map((cell) => (cell.completed ? "c" : "f")).join("");
  return {
    name: "check_cell",
    texts: [code, endings, ...cells.map((cell) => cell.code), ...variables],
  };
}

/** Checks a snippet, and runs nothing. An allowed snippet is still not safe outside a sandbox. */
export function check(code: string, options: CheckOptions = {}): Report {
  checkKeys(options, ["profile", "policy", "inputs", "history"]);
  const call = callFor(textIn(code, "the code"), options);
  return new CheckReport(code, { policy: policyFor(options), call });
}
