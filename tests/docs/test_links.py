"""Every link in the repository's Markdown, and every page that the source names, exists."""

import os
import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

ROOT = Path(__file__).resolve().parents[2]
FENCED_BLOCK = re.compile(r"^ *(`{3,})[^`\n]*\n.*?^ *\1$", re.MULTILINE | re.DOTALL)
CODE_SPAN = re.compile(r"(`+)(?!`).+?(?<!`)\1(?!`)", re.DOTALL)
# The sources need not be a git checkout, so what git ignores is named here.
GENERATED = re.compile(r"build(-.*)?|dist|__pycache__|node_modules|\.(?!ci$|github$).*")


def texts():
    for folder, subfolders, names in os.walk(ROOT):
        subfolders[:] = [name for name in subfolders if not GENERATED.fullmatch(name)]
        for name in names:
            path = Path(folder, name)
            yield path, path.read_text("utf-8", errors="replace")


def anchors_in(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", FENCED_BLOCK.sub("", page.read_text("utf-8")))
    seen = Counter()
    for heading in headings:
        words = re.sub(r"\]\(.*?\)", "", heading).lower()
        anchor = re.sub(r"[^\w -]", "", words).replace(" ", "-")
        yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1


def resolves(page, link):
    name, _, anchor = unquote(link).partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or (target.is_file() and anchor in anchors_in(target)))


def test_every_relative_link_resolves():
    links = [
        (page, link)
        for page, text in texts()
        if page.suffix == ".md"
        for link in re.findall(r"\]\(([^)\s]+)\)", CODE_SPAN.sub("", FENCED_BLOCK.sub("", text)))
        if not re.match(r"[a-z]+:", link)
    ]
    assert len(links) > 100
    broken = [
        f"{page.relative_to(ROOT)}: {link}" for page, link in links if not resolves(page, link)
    ]
    assert not broken, "\n".join(broken)


def test_every_page_named_in_the_source_exists():
    pointers = [
        (path, pointer)
        for path, text in texts()
        if path.suffix != ".md"
        for pointer in re.findall(r"(?<![\w/])docs/[\w/-]+\.md(?:#[\w-]+)?", text)
    ]
    assert pointers
    broken = [
        f"{path.relative_to(ROOT)}: {pointer}"
        for path, pointer in pointers
        if not resolves(ROOT / "README.md", pointer)
    ]
    assert not broken, "\n".join(broken)
