// From a finding's lines and columns to offsets into a string.
import type { Finding, Span } from "./types.js";

/** The checker drops a BOM, ends a line at CR, LF or both, and counts code points. */
export function spansIn(text: string): (finding: Finding) => Span {
  const starts = [text.startsWith("\uFEFF") ? 1 : 0];
  const ends: number[] = [];
  for (const match of text.matchAll(/\r\n?|\n/g)) {
    ends.push(match.index);
    starts.push(match.index + match[0].length);
  }
  const hasPairs = /[\uD800-\uDBFF]/.test(text);
  function offset(line: number, column: number): number {
    const end = ends[line - 1] ?? text.length;
    let at = starts[Math.max(line, 1) - 1] ?? end;
    if (!hasPairs) {
      return Math.min(at + Math.max(column, 1) - 1, end);
    }
    for (let left = column - 1; left > 0 && at < end; left--) {
      at += (text.codePointAt(at) as number) > 0xffff ? 2 : 1;
    }
    return at;
  }
  return (it) => ({ start: offset(it.line, it.column), end: offset(it.end_line, it.end_column) });
}
