// Without Buffer, which browsers lack.

export function toBase64(bytes: Uint8Array): string {
  // A multiple of three, so that no piece is padded, and few enough for one call's arguments.
  const step = 3 * 4096;
  let text = "";
  for (let at = 0; at < bytes.length; at += step) {
    text += btoa(Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + step)));
  }
  return text;
}

export function fromBase64(text: string): Uint8Array {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  return bytes;
}
