// The inputs and files of a run, encoded when they are given, so that later changes miss them.
import { InputError } from "../errors.js";
import { toBase64 } from "./base64.js";
import { isPlainObject, writeJson } from "./json.js";

export type Content = string | Uint8Array | ArrayBuffer;

export interface ReadOptions {
  /** The file's name; without it, the content decides the format. */
  name?: string;
  /** A Python codec, for bytes. */
  encoding?: string;
  separator?: string;
  decimal?: "." | ",";
  header?: number | "none";
  sheet?: string;
  textColumns?: readonly string[];
}

export interface SuppliedOptions {
  /** Variables: a `TableFile` or bytes become a DataFrame, and JSON values stay what they are. */
  inputs?: Readonly<Record<string, unknown>> | undefined;
  /** For the snippet's folder, by names such as `data/a.csv`. */
  files?: Readonly<Record<string, Content>> | undefined;
}

function isBytes(value: unknown): value is Uint8Array | ArrayBuffer {
  return value instanceof Uint8Array || value instanceof ArrayBuffer;
}

function contentFields(content: unknown, place: string): { text: string } | { data: string } {
  if (typeof content === "string") return { text: content };
  if (isBytes(content)) return { data: toBase64(new Uint8Array(content)) };
  throw new InputError(`${place} must be a string, a Uint8Array or an ArrayBuffer.`);
}

/** A table in CSV, TSV, JSON, xlsx or Parquet, which is read inside the sandbox. */
export class TableFile {
  constructor(
    readonly content: Content,
    readonly options: ReadOptions = {},
  ) {}

  static fromRecords(records: readonly object[]): TableFile {
    return new TableFile(writeJson(records, "records"), { name: "table.json" });
  }
}

export interface Input {
  /** As the worker takes it. */
  readonly json: string;
  /** As Python calls it. */
  readonly type: string;
}

function pythonType(json: string): string {
  if (/^-?\d/.test(json)) return /[.e]/.test(json) ? "float" : "int";
  return { '"': "str", "[": "list", "{": "dict", n: "NoneType" }[json.charAt(0)] ?? "bool";
}

function inputFrom(value: unknown, place: string): Input {
  const table = isBytes(value) ? new TableFile(value) : value;
  if (!(table instanceof TableFile)) {
    const json = writeJson(value, place);
    return { json: `{"value":${json}}`, type: pythonType(json) };
  }
  const { name, textColumns, ...options } = table.options;
  const fields = { name, options: { ...options, text_columns: textColumns } };
  const content = contentFields(table.content, `The content of ${place}`);
  return { json: writeJson({ ...content, ...fields }, place), type: "DataFrame" };
}

function encoded<T>(
  given: unknown,
  what: string,
  encode: (value: unknown, place: string, name: string) => T,
): Map<string, T> {
  if (!isPlainObject(given)) throw new InputError(`\`${what}\` must be a plain object, by names.`);
  const entries = Object.entries(given);
  return new Map(entries.map(([name, it]) => [name, encode(it, `${what}.${name}`, name)]));
}

export class Supplies {
  constructor(
    readonly inputs: ReadonlyMap<string, Input> = new Map(),
    readonly files: ReadonlyMap<string, string> = new Map(),
  ) {}

  static from({ inputs = {}, files = {} }: SuppliedOptions): Supplies {
    return new Supplies(
      encoded(inputs, "inputs", inputFrom),
      encoded(files, "files", (it, place, name) =>
        JSON.stringify({ name, ...contentFields(it, place) }),
      ),
    );
  }

  /** Those of `later` replace the ones with their names. */
  and(later: Supplies): Supplies {
    return new Supplies(
      new Map([...this.inputs, ...later.inputs]),
      new Map([...this.files, ...later.files]),
    );
  }

  /** The body of a request that has these beside `fields`. */
  body(fields: { source: string }): string {
    const inputs = [...this.inputs].map(([name, it]) => `${JSON.stringify(name)}:${it.json}`);
    const files = [...this.files.values()];
    return `{"inputs":{${inputs}},"files":[${files}],${writeJson(fields, "options").slice(1)}`;
  }
}
