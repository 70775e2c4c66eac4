// `npx snipgate`. The module holds the native program's `check`, which reads and prints by itself.
import { Buffer } from "node:buffer";
import { writeSync } from "node:fs";
import process from "node:process";
import { isatty } from "node:tty";
import { InputError } from "../errors.js";
import { version } from "../node.js";
import { callAlone, textOf } from "../runtime.js";
import type { Streams } from "../system.js";
import { checkOptionsIn, HELP } from "./command_line.js";
import { nodeFiles, readerOf, whenReady } from "./files.js";

const BAD_INPUT = 2;
const INTERNAL_FAULT = 3;

const streams: Streams = {
  input: readerOf(0),
  write(descriptor, bytes) {
    // Only Node's streams give a Windows console UTF-8 and colours. They do not buffer for one.
    if (process.platform === "win32" && isatty(descriptor)) {
      (descriptor === 1 ? process.stdout : process.stderr).write(Buffer.from(bytes));
      return;
    }
    for (let done = 0; done < bytes.length; ) {
      done += whenReady(() => writeSync(descriptor, bytes, done));
    }
  },
  isTerminal: isatty,
};

function print(text: string, status: number, descriptor = 1): number {
  streams.write(descriptor, Buffer.from(text));
  return status;
}

function statusOf(name: "check_command" | "print_error", text: string): number {
  return Number(textOf(callAlone({ name, texts: [text], system: { files: nodeFiles, streams } })));
}

function environment(): object {
  const { NO_COLOR, TERM, GITHUB_WORKSPACE } = process.env;
  return {
    NO_COLOR,
    TERM,
    GITHUB_WORKSPACE: GITHUB_WORKSPACE && nodeFiles.portable(GITHUB_WORKSPACE),
  };
}

function dispatch([command, ...rest]: string[]): number {
  if (command === undefined || command === "--help" || command === "-h") {
    return print(HELP, command === undefined ? BAD_INPUT : 0);
  }
  if (command === "--version") {
    return print(`snipgate ${version()}\n`, 0);
  }
  if (command !== "check") {
    throw new InputError(
      `the npm package has no command \`${command}\`, only \`check\`; the others need the native program`,
    );
  }
  const options = checkOptionsIn(rest, nodeFiles.portable);
  return options
    ? statusOf("check_command", JSON.stringify({ ...options, environment: environment() }))
    : print(HELP, 0);
}

/** Gives the exit status. */
export function main(words: string[]): number {
  try {
    try {
      return dispatch(words);
    } catch (error) {
      if (error instanceof InputError) {
        return statusOf("print_error", error.message);
      }
      throw error;
    }
  } catch (error) {
    return print(`snipgate: internal fault: ${(error as Error).message}\n`, INTERNAL_FAULT, 2);
  }
}
