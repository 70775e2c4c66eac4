// Checks what callers pass, since not all of them have a compiler that does.
import { InputError } from "./errors.js";

const VARIABLE = /^[\p{XID_Start}_]\p{XID_Continue}*$/u;

export function textIn(value: unknown, what: string): string {
  if (typeof value !== "string") {
    throw new TypeError(`${what} must be a string`);
  }
  return value;
}

export function pathIn(value: unknown): string {
  const path = textIn(value, "a path");
  if (path === "" || path.includes("\0")) {
    throw new InputError(`${JSON.stringify(path)} is not a path`);
  }
  return path;
}

/** A misspelt option must not mean the default. */
export function checkKeys(value: unknown, known: readonly string[], what = "the options"): void {
  if (Object.prototype.toString.call(value) !== "[object Object]") {
    throw new TypeError(`${what} must be an object, with any of: ${known.join(", ")}`);
  }
  for (const key of Object.keys(value as object)) {
    if (!known.includes(key)) {
      throw new TypeError(`there is no \`${key}\` in ${what}, only: ${known.join(", ")}`);
    }
  }
}

export function listIn(value: unknown, what: string): unknown[] {
  if (typeof value !== "object" || value === null || !(Symbol.iterator in value)) {
    throw new TypeError(`${what} must be an array`);
  }
  return [...(value as Iterable<unknown>)];
}

export function variablesIn(inputs: unknown = []): string[] {
  return listIn(inputs, "`inputs`").map((input) => {
    const name = textIn(input, "each of `inputs`");
    if (!VARIABLE.test(name)) {
      throw new InputError(`${JSON.stringify(name)} is not the name of a variable`);
    }
    return name;
  });
}
