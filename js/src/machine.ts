// One instance of the WebAssembly module, and how it is called; wasm/exchange.h is the other side.
import { Imports } from "./imports.js";
import type { System } from "./system.js";
import { decode, encode } from "./utf8.js";

export type Export =
  | "about"
  | "check"
  | "check_cell"
  | "check_command"
  | "describe"
  | "explain"
  | "extract"
  | "instruction"
  | "lint"
  | "load_file"
  | "load_profile"
  | "load_text"
  | "print_error"
  | "render_last_check";

type Exports = Record<Export, (slot?: number) => number> & {
  memory: WebAssembly.Memory;
  _initialize(): void;
  add_argument(size: number): number;
  answer_start(): number;
  answer_size(): number;
};

export interface Call {
  readonly name: Export;
  readonly texts: readonly string[];
  readonly system?: System;
}

export interface Answer {
  /** If not, the text is an error's message. */
  readonly ok: boolean;
  /** Undefined if it is not UTF-8. */
  readonly text: string | undefined;
}

export class Machine {
  /** The slot of each loaded policy, from the one that was used longest ago. */
  readonly slots = new Map<object, number>();
  /** The call whose report `render_last_check` renders. */
  lastCheck: object | undefined;
  private readonly imports = new Imports();
  private readonly exports: Exports;

  constructor(module: WebAssembly.Module) {
    this.exports = new WebAssembly.Instance(module, this.imports.table()).exports as Exports;
    this.imports.memory = this.exports.memory;
    this.exports._initialize();
  }

  get memoryBytes(): number {
    return this.exports.memory.buffer.byteLength;
  }

  /** After an exception, the instance is in an unknown state. */
  call({ name, texts, system }: Call, slot?: number): Answer {
    const { exports, imports } = this;
    for (const text of texts) {
      const bytes = encode(text);
      const address = exports.add_argument(bytes.length);
      new Uint8Array(exports.memory.buffer, address, bytes.length).set(bytes);
    }
    imports.system = system;
    try {
      const ok = exports[name](slot) !== 0;
      const start = exports.answer_start();
      const bytes = new Uint8Array(exports.memory.buffer, start, exports.answer_size());
      return { ok, text: decode(bytes) };
    } finally {
      imports.system = undefined;
      imports.closeAll();
    }
  }
}
