// What the checker says about itself.
import { textIn } from "./arguments.js";
import { InputError } from "./errors.js";
import { callAlone, textOf } from "./runtime.js";
import type { RuleSummary } from "./types.js";

function about(): { version: string; profiles: string[]; rules: RuleSummary[] } {
  return JSON.parse(textOf(callAlone({ name: "about", texts: [] })));
}

export function version(): string {
  return about().version;
}

/** The names of the built-in policies. */
export function profiles(): string[] {
  return about().profiles;
}

export function rules(): RuleSummary[] {
  return about().rules;
}

/** The Markdown page for the `rule` of a finding, whether `check` or `lint` gave it. */
export function explain(rule: string): string {
  return textOf(callAlone({ name: "explain", texts: [textIn(rule, "the rule")] }), InputError);
}
