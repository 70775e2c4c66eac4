// Picks the figures that a model's API takes. One that it does not take fails the whole request.
import type { Artifact } from "./result.js";

const MOST_FIGURES = 20;
const MOST_PIXELS = 2000;
const MOST_BYTES = 3_000_000;

// Infinite if it is no PNG or JPEG, or its header is cut short.
function longestSide({ mediaType, content }: Artifact): number {
  const view = new DataView(content.buffer, content.byteOffset, content.byteLength);
  if (mediaType === "image/png" && content.length >= 24) {
    return Math.max(view.getUint32(16), view.getUint32(20));
  }
  if (mediaType !== "image/jpeg") return Infinity;
  for (let at = 2; at + 9 <= content.length; at += 2 + view.getUint16(at + 2)) {
    // The start of a baseline, extended or progressive frame.
    if ([0xffc0, 0xffc1, 0xffc2].includes(view.getUint16(at))) {
      return Math.max(view.getUint16(at + 5), view.getUint16(at + 7));
    }
  }
  return Infinity;
}

export function figuresForModel(figures: readonly Artifact[]): Artifact[] {
  const taken: Artifact[] = [];
  let room = MOST_BYTES;
  for (const it of figures) {
    if (
      taken.length < MOST_FIGURES &&
      it.content.length <= room &&
      longestSide(it) <= MOST_PIXELS
    ) {
      taken.push(it);
      room -= it.content.length;
    }
  }
  return taken;
}
