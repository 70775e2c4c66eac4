// The options that runs, sessions and tools share.
import { InputError } from "../errors.js";
import type { SuppliedOptions } from "./supplies.js";

export interface RunOptions extends SuppliedOptions {
  /** In seconds; at most the policy's. */
  timeout?: number | undefined;
  /** Cancels the run on the worker. Its result then has the status `cancelled`. */
  signal?: AbortSignal | undefined;
}

/** For one run, or for a whole session. */
export interface Settings {
  /** At most the policy's. */
  memoryMib?: number | undefined;
  /** For the random generators. */
  seed?: number | undefined;
}

export const RUN_OPTIONS = ["inputs", "files", "timeout", "signal"];
export const SETTINGS = ["memoryMib", "seed"];

export function settingsFields({ memoryMib, seed }: Settings) {
  return { memory_bytes: memoryMib === undefined ? undefined : memoryMib * 2 ** 20, seed };
}

/** A misspelt limit or profile must not pass as none. */
export function refuseUnknown(options: object, known: readonly string[]): void {
  if (typeof options !== "object" || options === null) {
    throw new TypeError("The options must be an object.");
  }
  const unknown = Object.keys(options).find((it) => !known.includes(it));
  if (unknown !== undefined) {
    throw new InputError(`There is no option \`${unknown}\`; there are: ${known.join(", ")}.`);
  }
}
