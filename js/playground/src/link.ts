// A state as a URL's fragment, which browsers send to no server: zlib, whose checksum notices a
// link that was cut short or changed, in URL-safe base64.
import { FIELDS, type State } from "./state.js";

const PREFIX = "#v1=";
const MOST_CHARACTERS = 200_000;
const MOST_BYTES = 1 << 20;

/** Undefined if the state is too large for a link. */
export async function fragmentFor(state: State): Promise<string | undefined> {
  const json = new Blob([JSON.stringify(state)]);
  if (json.size > MOST_BYTES) return undefined;
  const packed = new Response(json.stream().pipeThrough(new CompressionStream("deflate")));
  const bytes = new Uint8Array(await packed.arrayBuffer());
  const base64 = btoa(Array.from(bytes, (it) => String.fromCharCode(it)).join(""));
  const fragment = PREFIX + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return fragment.length > MOST_CHARACTERS ? undefined : fragment;
}

// A short link can unpack to hundreds of megabytes, so this stops at the limit.
async function unpack(base64: string): Promise<string | undefined> {
  const characters = atob(base64.replaceAll("-", "+").replaceAll("_", "/"));
  const packed = new Blob([Uint8Array.from(characters, (it) => it.charCodeAt(0))]);
  const reader = packed.stream().pipeThrough(new DecompressionStream("deflate")).getReader();
  const pieces = [];
  let size = 0;
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    size += next.value.length;
    if (size > MOST_BYTES) {
      await reader.cancel();
      return undefined;
    }
    pieces.push(next.value);
  }
  return new Blob(pieces).text();
}

export async function stateIn(fragment: string): Promise<State | "broken" | "too large"> {
  if (fragment.length > MOST_CHARACTERS) return "too large";
  if (!fragment.startsWith(PREFIX)) return "broken";
  try {
    const json = await unpack(fragment.slice(PREFIX.length));
    if (json === undefined) return "too large";
    const state = JSON.parse(json);
    return FIELDS.every((it) => typeof state[it] === "string") ? state : "broken";
  } catch {
    return "broken";
  }
}
