// Strings to bytes and back, with no character replaced or dropped.

const LONE_SURROGATE = /\p{Surrogate}/u;
const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/**
 * TextEncoder turns half of a surrogate pair into U+FFFD, so other text would be checked than was
 * given. Here it gets its own three bytes, which the checker refuses as invalid UTF-8.
 */
export function encode(text: string): Uint8Array {
  const bytes = encoder.encode(text);
  if (LONE_SURROGATE.test(text)) {
    let at = 0;
    for (const character of text) {
      const point = character.codePointAt(0) as number;
      if (point >= 0xd800 && point <= 0xdfff) {
        bytes.set([0xed, 0x80 | ((point >> 6) & 0x3f), 0x80 | (point & 0x3f)], at);
      }
      at += point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
    }
  }
  return bytes;
}

/** Undefined if the bytes are not UTF-8. */
export function decode(bytes: Uint8Array): string | undefined {
  try {
    return decoder.decode(bytes);
  } catch {
    return undefined;
  }
}
