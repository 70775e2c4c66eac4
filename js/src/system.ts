// What the module may ask of the machine that it runs on. A path is bytes, with `/` between names.
// A method fails by throwing an error whose `code` is such as "ENOENT".

export interface Status {
  mode: bigint;
  uid: bigint;
  size: bigint;
  dev: bigint;
  ino: bigint;
}

export interface Reader {
  /** Gives the count of bytes, which is 0 only at the end. */
  read(into: Uint8Array): number;
  close(): void;
}

export interface Files {
  open(path: Uint8Array): Reader;
  list(path: Uint8Array): Uint8Array[];
  status(path: Uint8Array, followsLinks: boolean): Status;
  realPath(path: Uint8Array): Uint8Array;
  /** A path of the machine's own, as the other methods take it. */
  portable(path: string): string;
  readonly user: number;
}

export interface Streams {
  readonly input: Reader;
  write(descriptor: number, bytes: Uint8Array): void;
  isTerminal(descriptor: number): boolean;
}

export interface System {
  readonly files: Files;
  /** Only the command has them. */
  readonly streams?: Streams;
}

export function systemError(code: string): Error {
  return Object.assign(new Error(code), { code });
}

function refuse(): never {
  throw systemError("ENOTSUP");
}

/** For a browser. */
export const noFiles: Files = {
  open: refuse,
  list: refuse,
  status: refuse,
  realPath: refuse,
  portable: (path) => path,
  user: 0,
};
