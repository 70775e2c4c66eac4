"""Picks a reader by a file's content, and by its name only where the content is ambiguous."""

import io
import re
from typing import Any

from . import delimited, documents, parquet, workbook
from .notices import Options, ReadError

SIGNATURES = {
    "xls": rb"\xd0\xcf\x11\xe0",
    "archive": rb"\x1f\x8b|BZh[1-9]1AY|\xfd7zXZ|7z\xbc\xaf"
    rb"|\x28\xb5\x2f\xfd|Rar!\x1a|.{257}ustar[\0 ]",
    "binary": rb"%PDF-|SQLite format|ARROW1\0|\x89PNG|\x89HDF|\xff\xd8\xff|\x93NUMPY|\x80[\2-\5]",
    "pointer": rb"version https://git-lfs",
}
DAMAGED = {b"PK\3": "broken-workbook", b"PK\5": "broken-workbook", b"PAR": "broken-parquet"}
MARKUP = r"(?i)\s*<(\?xml|!doctype|html|head|body|table|meta)\b"
# A header may start with a bracket, but not like this.
SURELY_JSON = r"""\s*(\{\s*["'}]|\[\s*([\[{"\]]|[-\d.]+\s*,))"""
JSON_LINES = ("jsonl", "ndjson")
# The messages of native code and the loader for a lack of memory; they raise no MemoryError.
NO_MEMORY = r"out of memory|failed to map segment|bad_alloc|Cannot allocate|Unable to allocate"


def read_zip(content: bytes, options: Options) -> Any:
    import zipfile

    archive = zipfile.ZipFile(io.BytesIO(content))
    names = archive.namelist()
    if "xl/workbook.bin" in names or "content.xml" in names:
        raise ReadError("other-workbook")
    if "[Content_Types].xml" not in names:
        raise ReadError("archive")
    if not any(name.startswith("xl/") for name in names):
        raise ReadError("binary")
    options.allow_only("header", "sheet", "text_columns")
    settings = archive.read("xl/workbook.xml") if "xl/workbook.xml" in names else b""
    return workbook.read(content, settings, options)


def decode(content: bytes, encoding: str | None) -> str:
    try:
        text = content.decode(encoding or "utf-8-sig").removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ReadError("wrong-encoding" if encoding else "not-utf-8", line) from None
    except (LookupError, ValueError):
        raise ReadError("unknown-encoding") from None
    if "\0" in text:
        raise ReadError("nul", text.count("\n", 0, text.index("\0")) + 1)
    # DOS's end mark and a Markdown fence are no part of the table. The lines keep their numbers.
    if opening := re.match(r"(\s*)```\w*[ \t]*(?=[\r\n])", text):
        return opening[1] + text[opening.end() :].rstrip().removesuffix("```")
    return text.removesuffix("\x1a")


def read_text(suffix: str, content: bytes, options: Options) -> Any:
    text = decode(content, options.encoding)
    line = re.search(r"\S[^\r\n]{0,4096}", text)
    if not line:
        raise ReadError("empty")
    if re.match(MARKUP, text):
        raise ReadError("markup")
    named_json = suffix in ("json", *JSON_LINES)
    if named_json or line[0][0] in "[{":
        try:
            values = documents.values_in(text)
        except ReadError:
            is_header = re.fullmatch(r"(?![\[/#])[^{]*[,;\t|][^{]*", line[0])
            if re.match(SURELY_JSON, text) or (named_json and not is_header):
                raise
        else:
            options.allow_only("encoding")
            return documents.interpret(values, suffix in JSON_LINES)
    options.allow_only("encoding", "separator", "decimal", "header", "text_columns")
    return delimited.read(text, "\t" if suffix in ("tsv", "tab") else ",", options)


def read(name: str, content: bytes, options: Options) -> Any:
    for code, signature in SIGNATURES.items():
        if re.match(signature, content, re.S):
            raise ReadError(code)
    if content.startswith((b"PK\3\4", b"PK\5\6")):
        return read_zip(content, options)
    # A column may be called PAR1 too.
    if re.match(rb"PAR[1E][^ -~\t\r\n]", content) or content[:4] == content[-4:] == b"PARE":
        options.allow_only()
        return parquet.read(content)
    return read_text(name.rpartition(".")[2].lower(), content, options)


def notice_for(error: Exception, content: bytes) -> tuple[Any, ...]:
    """Why the reading failed. A damaged file makes a library raise just about anything."""
    if isinstance(error, ReadError):
        return error.args
    if re.search(NO_MEMORY, str(error)):
        raise MemoryError from None
    code = DAMAGED.get(content[:3], "unreadable")
    if isinstance(error, ImportError):
        library = (error.name or "").partition(".")[0]
        code = library if library in ("openpyxl", "pyarrow") else "unreadable"
    return code, 0, 0, f"{type(error).__name__}: {error}"
