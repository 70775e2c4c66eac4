"""What `check` takes from a folder, what it skips, and what is too large."""

import os

import pytest
from samples import assert_checks_and_passes, assert_refuses, check_prompt, fence

BLOCK = fence("import LIB\n")
FILES = {
    "p.toml": f'e = "é"\n[a]\nb = """\n{BLOCK}"""\n',
    "literal.toml": f"[[a]]\nb = '''\r\n{BLOCK}'''\n",
    "escapes.toml": 'a = [{ code = "x = \\"é\\"\\nimport LIB" }]\n',
    "p.xml": "<prompt>\n  <example>\n    import LIB\n  </example>\n</prompt>\n",
    "p.prompt": BLOCK,
    "SYSTEM": BLOCK,
    ".rules": BLOCK,
    "script": f'#!/usr/bin/env python3\nimport os\nP = """\n{BLOCK}"""\n',
    "p.ts": 'import a from "a";\nconst p = `Do:\n' + BLOCK.replace("`", "\\`") + "`;\n",
    "p.java": 'import a.B;\nString p = "Do:\\n```python\\n" +\n  "import LIB\\n" +\n  "```\\n";\n',
}


@pytest.mark.parametrize("name", FILES)
def test_every_kind_of_file_is_read(gate, name):
    assert_refuses(gate, name, FILES[name].replace("LIB", "subprocess"))
    assert_checks_and_passes(gate, name, FILES[name].replace("LIB", "heapq"))


def listing(gate, *words):
    status, document = gate.json("check", "--profile", "analysis", *words)
    skipped = {it["path"]: it["reason"] for it in document["skipped"]}
    return status, [it["path"] for it in document["results"]], skipped


def test_what_is_not_checked_is_listed(gate):
    for name in ("a.py", "b.md", ".git/c.md", ".git/d.md", "old/e.md", "node_modules/f.md"):
        gate.write(f"d/{name}", "print(1)\n")
    gate.write("d/g.png", b"\x89PNG\0")
    os.mkfifo(gate.folder / "d/pipe")
    (gate.folder / "d/link").symlink_to("old")
    always = {"d/.git": "hidden folder", "d/link": "link to a folder"}
    always |= {"d/pipe": "not a regular file", "d/old": "excluded"}
    assert listing(gate, "--prompts", "--exclude", "old/", "d") == (
        0,
        ["d/a.py", "d/b.md"],
        always | {"d/g.png": "binary file", "d/node_modules": "installed packages"},
    )
    others = dict.fromkeys(["d/b.md", "d/g.png", "d/node_modules/f.md"], "not a .py file")
    assert listing(gate, "--exclude", "d/old", "d") == (0, ["d/a.py"], always | others)
    named = listing(gate, "--exclude", "old", "d/a.py", "d/old/e.md")
    assert named == (0, ["d/a.py"], {"d/old/e.md": "excluded"})


def test_a_folder_with_nothing_to_check_fails(gate):
    gate.write("d/a.png", b"\0")
    gate.write("d/b.md", "Hello")
    done = gate("check", "--prompts", "--exclude", "*.md", "d")
    assert (done.returncode, "no file to check under d" in done.stderr) == (2, True)


def test_text_that_cannot_be_read_fails(gate):
    gate.write("d/SYSTEM", "Hello".encode("utf-16"))
    (gate.folder / "d/gone.md").symlink_to("nowhere")
    status, document = gate.json("check", "--prompts", "d")
    assert (status, len(document["errors"])) == (2, 2)


def test_settings_are_no_snippets(gate):
    gate.write("d/.env", "MODEL=small\n")
    gate.write("d/Makefile", "CC = gcc\nall:\n\t$(CC) a.c\n")
    gate.write("d/requirements.txt", "pandas==2.2\nnumpy\n")
    gate.write("d/a.csv", "name,total(usd)\na,1\n")
    assert gate("check", "--prompts", "d").returncode == 0


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("p.md", fence("x = 1\n") * 40_000, "too much to check"),
        ("p.md", fence("x = = 1\n") * 300, "p.md:1:1: too many blocks are not valid Python"),
        ("p.md", "\n" * 4_100_000, "4,000,000 lines"),
        ("p.j2", "{% if a %}" + "{% elif b %}" * 3000 + "{% endif %}", "too much to check"),
        (
            "p.py",
            "a0 = 'a'\n" + "".join(f"a{n + 1} = a{n} + a{n} + 'b'\n" for n in range(40)),
            "too much to check",
        ),
        ("p.toml", "[" + "a." * 50_000 + "a]", "24 parts"),
        ("p.toml", "a = 1\nb = = 2\n", "p.toml:2:5: not valid TOML"),
    ],
    ids=range(7),
)
def test_what_is_too_large_or_broken_is_an_error(gate, name, text, words):
    status, document = check_prompt(gate, name, text)
    assert (status, words in document["errors"][0]["message"]) == (2, True)
