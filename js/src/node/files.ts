// The machine's files, for the module.
import { Buffer } from "node:buffer";
import * as fs from "node:fs";
import process from "node:process";
import type { Files, Reader } from "../system.js";
import { fromWindows, toWindows } from "./windows_paths.js";

const isWindows = process.platform === "win32";

// Elsewhere a name is any bytes.
function own(path: Uint8Array): string | Buffer {
  const bytes = Buffer.from(path);
  return isWindows ? toWindows(bytes.toString()) : bytes;
}

/** A terminal or a pipe may have been left non-blocking by another process. */
export function whenReady(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") {
        throw error;
      }
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
}

export function readerOf(descriptor: number): Reader {
  return {
    read(into) {
      try {
        return whenReady(() => fs.readSync(descriptor, into));
      } catch (error) {
        // How Windows ends a pipe.
        if ((error as NodeJS.ErrnoException).code === "EOF") {
          return 0;
        }
        throw error;
      }
    },
    close: () => fs.closeSync(descriptor),
  };
}

export const nodeFiles: Files = {
  open: (path) => readerOf(fs.openSync(own(path), "r")),
  list: (path) => fs.readdirSync(own(path), "buffer"),
  status: (path, follows) => (follows ? fs.statSync : fs.lstatSync)(own(path), { bigint: true }),
  realPath(path) {
    const real = fs.realpathSync.native(own(path), "buffer");
    return isWindows ? Buffer.from(fromWindows(real.toString())) : real;
  },
  portable: (path) => (isWindows ? fromWindows(path, process.cwd()) : path),
  get user() {
    return process.geteuid?.() ?? 0;
  },
};
