// JSON in both directions that loses nothing: JSON.parse rounds large integers, and JSON.stringify
// turns NaN into null and a Map into {}.
import { InputError } from "../errors.js";

/** An integer beyond 2^53 is a `bigint`. */
export type Value = null | boolean | number | bigint | string | Value[] | { [key: string]: Value };

const MOST_LEVELS = 100;

export function randomName(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function exactInteger(digits: string): number | bigint {
  return Number.isSafeInteger(Number(digits)) ? Number(digits) : BigInt(digits);
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** `place` names the value in an error. */
export function writeJson(value: unknown, place: string, level = 0): string {
  if (level > MOST_LEVELS) {
    throw new InputError(`${place.slice(0, 60)}... holds itself, or has over 100 levels.`);
  }
  if (typeof value === "bigint") return String(value);
  if (value === null || ["boolean", "string"].includes(typeof value) || Number.isFinite(value)) {
    return JSON.stringify(value);
  }
  if (Array.isArray(value)) {
    return `[${Array.from(value, (it, at) => writeJson(it, `${place}[${at}]`, level + 1))}]`;
  }
  if (isPlainObject(value)) {
    const members = Object.entries(value)
      .filter(([, it]) => it !== undefined)
      .map(([key, it]) => `${JSON.stringify(key)}:${writeJson(it, `${place}.${key}`, level + 1)}`);
    return `{${members}}`;
  }
  const what =
    typeof value === "number" || value === undefined
      ? String(value)
      : `of the type ${Object(value).constructor?.name}`;
  throw new InputError(`${place} is ${what}, which JSON cannot hold. Convert it first.`);
}

// Node 20 does not show a number's digits to a reviver, so long ones are put in quotes first.
export function readJson(text: string): unknown {
  const parsed: unknown = JSON.parse(text);
  if (!/\d{16}/.test(text)) return parsed;
  const mark = randomName();
  let inString = false;
  const marked = text.replace(/\\.|"|(?<![\d.eE+-])-?\d{16,}(?![\d.eE])/g, (token) => {
    inString = inString !== (token === '"');
    return inString || !/^[-\d]/.test(token) ? token : `"${mark}${token}"`;
  });
  return JSON.parse(marked, (_, it) =>
    typeof it === "string" && it.startsWith(mark) ? exactInteger(it.slice(mark.length)) : it,
  );
}
