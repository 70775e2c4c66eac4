// The package outside Node. Nothing that this imports may import from Node.
import { checkKeys } from "./arguments.js";
import { load, type WasmSource } from "./runtime.js";

export { type CheckOptions, check } from "./check.js";
export * from "./errors.js";
export { lint } from "./lint.js";
export { explain, profiles, rules, version } from "./manual.js";
export { Policy, type PolicyOptions, type TextOptions } from "./policy.js";
export { extract, type InstructionOptions, instruction } from "./prompts.js";
export type * from "./types.js";
export type { WasmSource };

export interface InitOptions {
  /** `snipgate/snipgate.wasm.gz`, for a bundler that leaves it behind. */
  readonly wasm?: WasmSource | undefined;
}

/** Loads the checker, once. A browser must await this before anything else; Node need not. */
export async function init(options: InitOptions = {}): Promise<void> {
  checkKeys(options, ["wasm"]);
  await load(options.wasm);
}
