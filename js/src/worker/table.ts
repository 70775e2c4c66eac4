import { SnipgateError } from "../errors.js";
import { exactInteger } from "./json.js";

export interface Column {
  readonly name: string;
  readonly type: "integer" | "float" | "boolean" | "datetime" | "duration" | "text";
}

/** A missing cell is null, an integer beyond 2^53 a `bigint`, and a date or duration its text. */
export type Cell = null | boolean | number | bigint | string;

export interface TableDocument {
  columns: Column[];
  rows: number;
  csv: string;
  details: ({ empty_texts: number[] } | null)[];
}

function cellOf(text: string, type: Column["type"] | undefined): Cell {
  if (type === "integer") return exactInteger(text);
  if (type === "float") return Number(text.replace("inf", "Infinity"));
  return type === "boolean" ? text === "True" : text;
}

// snipgate wrote the CSV, so it is well formed and each line has its end.
function linesOf(csv: string): string[][] {
  const lines: string[][] = [];
  let line: string[] = [];
  let start = 0;
  let inQuotes = false;
  for (const { 0: mark, index } of csv.matchAll(/[",\n]/g)) {
    inQuotes = inQuotes !== (mark === '"');
    if (inQuotes || mark === '"') continue;
    const text = csv.slice(start, index);
    line.push(text.startsWith('"') ? text.slice(1, -1).replaceAll('""', '"') : text);
    start = index + 1;
    if (mark === "\n") {
      lines.push(line);
      line = [];
    }
  }
  return lines;
}

/** The snippet's `df`. */
export class Table {
  readonly columns: readonly Column[];
  readonly rowCount: number;
  readonly csv: string;
  readonly #details: TableDocument["details"];

  constructor(document: TableDocument) {
    this.columns = document.columns;
    this.rowCount = document.rows;
    this.csv = document.csv;
    this.#details = document.details;
  }

  /** The cells of each row, in the order of `columns`. */
  rows(): Cell[][] {
    const lines = linesOf(this.csv);
    const emptyTexts = this.#details.map((it) => new Set(it?.empty_texts));
    return Array.from({ length: this.rowCount }, (_, row) =>
      this.columns.map(({ type }, at) => {
        const text = lines[row + 1]?.[at] ?? "";
        return text === "" && !emptyTexts[at]?.has(row) ? null : cellOf(text, type);
      }),
    );
  }

  /** Each row as an object. */
  records(): Record<string, Cell>[] {
    const names = this.columns.map((it) => it.name);
    if (new Set(names).size < names.length) {
      throw new SnipgateError("Two columns have the same name, so use rows() for this table.");
    }
    return this.rows().map((row) =>
      Object.fromEntries(names.map((name, at) => [name, row[at] ?? null])),
    );
  }
}
