// What is said to a model, and what is taken from its reply.
import { checkKeys, textIn, variablesIn } from "./arguments.js";
import { NoCodeError } from "./errors.js";
import { type PolicyOptions, policyFor, textUnder } from "./policy.js";
import { callAlone, textOf } from "./runtime.js";

export interface InstructionOptions extends PolicyOptions {
  /** The variables that your application defines for the snippet. */
  readonly inputs?: Iterable<string> | undefined;
}

/** The policy as a short Markdown list, for a system prompt. */
export function instruction(options: InstructionOptions = {}): string {
  checkKeys(options, ["profile", "policy", "inputs"]);
  return textUnder(policyFor(options), "instruction", variablesIn(options.inputs));
}

/**
 * The whole reply if it is a program, or else its Python blocks, joined. It is not checked.
 * Throws a NoCodeError if there is none, or if a block was cut off.
 */
export function extract(reply: string): string {
  return textOf(callAlone({ name: "extract", texts: [textIn(reply, "the reply")] }), NoCodeError);
}
