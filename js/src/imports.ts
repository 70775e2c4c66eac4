// The functions that the module imports: those of wasm/system_calls.cpp, and a few of WASI's.
import { type Reader, type System, systemError } from "./system.js";

const NOT_SUPPORTED = 138;
// As emscripten numbers them. Any other is EIO.
const ERRNO: Record<string, number> = {
  EACCES: 2,
  EBADF: 8,
  EINVAL: 28,
  EIO: 29,
  EISDIR: 31,
  ELOOP: 32,
  EMFILE: 33,
  ENAMETOOLONG: 37,
  ENOENT: 44,
  ENOSPC: 51,
  ENOTDIR: 54,
  ENOTSUP: NOT_SUPPORTED,
  EPERM: 63,
  EPIPE: 64,
  ESPIPE: 70,
};
const CHARACTER_DEVICE = 2;
const FIRST_FILE = 3;

function errnoOf(work: () => void): number {
  try {
    work();
    return 0;
  } catch (error) {
    const code = (error as { code?: unknown }).code;
    if (typeof code !== "string") {
      throw error;
    }
    return ERRNO[code] ?? (ERRNO.EIO as number);
  }
}

function fail(code: string): never {
  throw systemError(code);
}

export class Imports {
  /** That of the call under way. */
  system: System | undefined;
  memory: WebAssembly.Memory | undefined;
  private readonly opened = new Map<number, Reader | Iterator<Uint8Array>>();
  private nextDescriptor = FIRST_FILE;

  closeAll(): void {
    for (const descriptor of this.opened.keys()) {
      this.close(descriptor);
    }
  }

  table(): WebAssembly.Imports {
    return {
      env: {
        emscripten_notify_memory_growth: () => {},
        // These, and random_get, are linked only for writing a baseline.
        __syscall_renameat: () => -NOT_SUPPORTED,
        __syscall_rmdir: () => -NOT_SUPPORTED,
        __syscall_unlinkat: () => -NOT_SUPPORTED,
      },
      host: {
        open: (path: number, isFolder: number) => this.open(path, isFolder !== 0),
        next_name: (folder: number, name: number, room: number) =>
          -errnoOf(() => this.putText(this.nextName(folder), name, room)),
        real_path: (path: number, real: number, room: number) =>
          -errnoOf(() => this.putText(this.files.realPath(this.textAt(path)), real, room)),
        status: (path: number, follows: number, fields: number) =>
          -errnoOf(() => {
            const it = this.files.status(this.textAt(path), follows !== 0);
            const values = [it.mode, it.uid, it.size, it.dev, it.ino];
            new BigUint64Array(this.buffer, fields).set(values);
          }),
        user: () => this.files.user,
      },
      wasi_snapshot_preview1: {
        fd_read: (descriptor: number, pieces: number, count: number, done: number) =>
          errnoOf(() => {
            const into = this.pieces(pieces, count).find((piece) => piece.length > 0);
            this.view.setUint32(done, into ? this.reader(descriptor).read(into) : 0, true);
          }),
        fd_write: (descriptor: number, pieces: number, count: number, done: number) =>
          errnoOf(() => {
            let size = 0;
            for (const piece of this.pieces(pieces, count)) {
              this.streams.write(descriptor, piece);
              size += piece.length;
            }
            this.view.setUint32(done, size, true);
          }),
        fd_close: (descriptor: number) => errnoOf(() => this.close(descriptor)),
        fd_seek: () => ERRNO.ESPIPE,
        fd_fdstat_get: (descriptor: number, status: number) =>
          errnoOf(() => {
            const isTerminal = descriptor < FIRST_FILE && this.streams.isTerminal(descriptor);
            this.view.setUint8(status, isTerminal ? CHARACTER_DEVICE : 0);
          }),
        environ_sizes_get: (count: number, size: number) => {
          this.view.setUint32(count, 0, true);
          this.view.setUint32(size, 0, true);
          return 0;
        },
        environ_get: () => 0,
        clock_time_get: (_clock: number, _precision: bigint, time: number) => {
          this.view.setBigUint64(time, BigInt(Date.now()) * 1_000_000n, true);
          return 0;
        },
        random_get: () => NOT_SUPPORTED,
      },
    };
  }

  private get files() {
    return (this.system ?? fail("ENOTSUP")).files;
  }

  private get streams() {
    return this.system?.streams ?? fail("EBADF");
  }

  // Never kept, since growing the memory detaches it.
  private get buffer(): ArrayBuffer {
    return (this.memory as WebAssembly.Memory).buffer;
  }

  private get view(): DataView {
    return new DataView(this.buffer);
  }

  private textAt(address: number): Uint8Array {
    const rest = new Uint8Array(this.buffer, address);
    return rest.slice(0, rest.indexOf(0));
  }

  private putText(text: Uint8Array, address: number, room: number): void {
    if (text.length >= room) {
      fail("ENAMETOOLONG");
    }
    new Uint8Array(this.buffer, address, text.length + 1).fill(0).set(text);
  }

  private pieces(address: number, count: number): Uint8Array[] {
    const word = (at: number) => this.view.getUint32(address + 4 * at, true);
    return Array.from(
      { length: count },
      (_, at) => new Uint8Array(this.buffer, word(2 * at), word(2 * at + 1)),
    );
  }

  private open(address: number, isFolder: boolean): number {
    const errno = errnoOf(() => {
      const path = this.textAt(address);
      const opened = isFolder ? this.files.list(path).values() : this.files.open(path);
      this.opened.set(this.nextDescriptor, opened);
    });
    return errno === 0 ? this.nextDescriptor++ : -errno;
  }

  private reader(descriptor: number): Reader {
    const it = descriptor === 0 ? this.streams.input : this.opened.get(descriptor);
    return it && "read" in it ? it : fail("EBADF");
  }

  private nextName(descriptor: number): Uint8Array {
    const it = this.opened.get(descriptor);
    return it && "next" in it ? (it.next().value ?? new Uint8Array()) : fail("EBADF");
  }

  private close(descriptor: number): void {
    const it = this.opened.get(descriptor);
    this.opened.delete(descriptor);
    if (it && "close" in it) {
      it.close();
    }
  }
}
