// The compiled module and its one instance, which is replaced whenever a call did not end well.
import { type SnipgateError, UnavailableError } from "./errors.js";
import { type Answer, type Call, Machine } from "./machine.js";
import { type Files, noFiles } from "./system.js";

type Bytes = Uint8Array<ArrayBuffer>;

/** What Node can do and a browser cannot. */
export interface Platform {
  readonly files: Files;
  read(url: URL): Bytes;
  unpack(gzip: Bytes): Bytes;
}

/** The module, its bytes, or where to get them. They may be packed with gzip. */
export type WasmSource = WebAssembly.Module | BufferSource | Response | URL | string;

// Memory never shrinks, so an instance that a huge snippet has grown is not kept.
const MOST_KEPT_BYTES = 256 << 20;
const GZIP_START = 0x1f;

let platform: Platform | undefined;
let compiled: WebAssembly.Module | undefined;
let loading: Promise<void> | undefined;
let idle: Machine | undefined;

export function setPlatform(node: Platform): void {
  platform = node;
}

export function platformFiles(): Files {
  return platform?.files ?? noFiles;
}

// In this form, bundlers find the file.
function ownModule(): URL {
  return new URL("./snipgate.wasm.gz", import.meta.url);
}

function unavailable(what: string, cause: unknown): UnavailableError {
  const why = cause instanceof Error ? cause.message : "it ran out of memory, or met a fault";
  return new UnavailableError(`${what}: ${why}`, { cause });
}

function cannotLoad(cause: unknown): UnavailableError {
  return unavailable("cannot load snipgate.wasm.gz, whose place `init({ wasm })` can name", cause);
}

async function bytesOf(source: BufferSource | Response | URL | string) {
  if (source instanceof URL && source.protocol === "file:" && platform) {
    return platform.read(source);
  }
  const it = typeof source === "string" || source instanceof URL ? await fetch(source) : source;
  const response = it instanceof Response ? it : new Response(it);
  if (!response.ok) {
    throw new Error(`${response.url} has the status ${response.status}`);
  }
  return new Uint8Array(await response.arrayBuffer());
}

function unpacked(bytes: Bytes): Promise<ArrayBuffer> {
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).arrayBuffer();
}

async function compile(source: WasmSource): Promise<WebAssembly.Module> {
  if (source instanceof WebAssembly.Module) {
    return source;
  }
  const bytes = await bytesOf(source);
  // A server may have told the browser to unpack it already.
  const isPacked = bytes[0] === GZIP_START;
  return WebAssembly.compile(isPacked ? await unpacked(bytes) : bytes);
}

/** Does nothing if a module is loaded. After a failure it can be tried again. */
export async function load(source: WasmSource | undefined): Promise<void> {
  if (compiled) {
    return;
  }
  loading ??= (async () => {
    const module = await compile(source ?? ownModule());
    idle = new Machine(module);
    compiled = module;
  })();
  try {
    await loading;
  } catch (cause) {
    loading = undefined;
    throw cannotLoad(cause);
  }
}

function newMachine(): Machine {
  if (!compiled && !platform) {
    throw new UnavailableError("the checker is not loaded: outside Node, `await init()` first");
  }
  try {
    const node = platform as Platform;
    compiled ??= new WebAssembly.Module(node.unpack(node.read(ownModule())));
    return new Machine(compiled);
  } catch (cause) {
    throw cannotLoad(cause);
  }
}

/** An instance is used again only if `work` returns, so a trap cannot spoil a later call. */
export function withMachine<Value>(work: (machine: Machine) => Value): Value {
  const machine = idle ?? newMachine();
  idle = undefined;
  try {
    const value = work(machine);
    idle = machine.memoryBytes <= MOST_KEPT_BYTES ? machine : undefined;
    return value;
  } catch (cause) {
    throw unavailable("the checker failed, and nothing was checked", cause);
  }
}

export function callAlone(call: Call): Answer {
  return withMachine((machine) => machine.call(call));
}

/** Throws the answer's message as a `Refusal`. */
export function textOf(
  { ok, text }: Answer,
  Refusal: new (message: string) => SnipgateError = UnavailableError,
): string {
  if (!ok || text === undefined) {
    throw new Refusal(text ?? "the text is not Unicode: it holds half of a surrogate pair");
  }
  return text;
}
