"""From text in the encodings that people save to UTF-8."""

import codecs
import re
from collections import Counter

from .remarks import RefusedError, notice

# UTF-32's mark starts with UTF-16's.
MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
HEAD_BYTES = 4096
# Tabs, line ends, form feeds, escapes, padding and DOS's end mark do occur in text.
CONTROLS = rb"[\x01-\x08\x0e-\x19]"

# Any bytes decode in a one-byte encoding. It is the right one if the words then use the letters of
# one of these languages, and the other characters are signs that people type.
ALPHABETS = (
    *("àâæçéèêëîïôœùûü", "äöüßé", "áéíñóúü", "áâãàçéêíóôõú", "àèéìòù"),
    *("åäöé", "æøåé", "àçéèíïòóúü", "ëïéèöü"),
)
SIGNS_IN_WORDS = "\xa0\u2019\u2013\u2014\xb4\xb0\xb7"
SIGNS = SIGNS_IN_WORDS + "€£¥¢§©®™±µ²³¼½¾ªº«»¿¡\xd7÷\u2018“”„…•‰"
LEGACY = {"cp1252": "windows-1252", "mac_roman": "mac-roman"}
# Names come from every language, so some words may be odd.
ODD_SHARE = 0.15


def is_western(word: str) -> bool:
    foreign = {c for c in word if not c.isascii()}
    letters = {c.lower() for c in foreign.difference(SIGNS)}
    inner = re.findall(r"(?<=[^\W\d_])[^\0-\x7f](?=[^\W\d_])", word)
    return (
        any(letters.issubset(alphabet) for alphabet in ALPHABETS)
        and all(c in SIGNS_IN_WORDS or c not in SIGNS for c in inner)
        and not re.search(r"[£¥€¢][^\W\d]|[a-z][À-Þ]|[A-Z]{2}[à-ÿ](?![a-z])|[^\0-\x7f]{4}", word)
        and (len(word) == 1 or not letters or any(c.isascii() for c in word))
    )


def from_legacy(content: bytes, fault: int) -> bytes:
    sample = content[max(0, fault - 100) : fault + (1 << 20)]
    words = Counter(w for w in re.findall(rb"[A-Za-z\x80-\xff]+", sample) if not w.isascii())
    # Only old Macs end their lines with a carriage return alone.
    order = list(LEGACY)[:: -1 if b"\r" in sample and b"\n" not in sample else 1]
    odd = {
        name: sum(n for word, n in words.items() if not is_western(word.decode(name, "replace")))
        for name in order
    }
    best = min(order, key=odd.__getitem__)
    # Pairs that are valid UTF-8 hardly arise by chance: such a file is mixed, or cut short.
    valid = content.decode(errors="ignore")
    wide = len(valid) - len(valid.encode("ascii", "ignore"))
    if odd[best] <= ODD_SHARE * words.total() and wide * 50 <= len(content) - len(valid):
        try:
            text = content.decode(best)
        except UnicodeDecodeError as problem:
            fault = problem.start
        else:
            notice(LEGACY[best])
            return text.encode()
    line = len(content[: fault + 1].splitlines())
    near = content[max(0, fault - 20) : fault + 20].decode(errors="replace")
    raise RefusedError("encoding", line, 0, near)


def wide_encoding(head: bytes) -> str | None:
    for mark, encoding in MARKS:
        if head.startswith(mark):
            return encoding
    # Separators, digits and line ends put their zero bytes on one side.
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(len(head) // 16, 4 * min(even, odd), 1):
        notice("utf-16")
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def to_utf8(content: bytes) -> bytes:
    if encoding := wide_encoding(content[:HEAD_BYTES]):
        try:
            content = content.decode(encoding).encode()
        except UnicodeError:
            raise RefusedError("broken-unicode") from None
    while content.startswith(codecs.BOM_UTF8):
        content = content[len(codecs.BOM_UTF8) :]
    head = content[:HEAD_BYTES]
    if len(re.findall(CONTROLS, head)) * 50 > len(head):
        raise RefusedError("binary")
    if not content.isascii():
        try:
            content.decode()
        except UnicodeDecodeError as problem:
            return from_legacy(content, problem.start)
    return content


def without_wrapping(text: bytes) -> bytes:
    """Drops DOS's end mark and a Markdown fence. The lines keep their numbers."""
    text = text.removesuffix(b"\x1a")
    if opening := re.match(rb"(\s*)```\w*[ \t]*(?=[\r\n])", text):
        return opening[1] + text[opening.end() :].rstrip().removesuffix(b"```")
    return text
