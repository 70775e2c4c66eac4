"""`--file`: names with folders, and whole folders."""

import os

import pytest

LIST = "from pathlib import Path\nresult = {str(it): it.read_text() for it in Path().rglob('*.*')}"


@pytest.fixture
def tree(gate):
    for name in ("data/a.txt", "data/year=2031/b.txt", "data/.env", "data/.git/c.txt"):
        gate.write(name, name)
    gate.write("snippet.py", LIST)


def test_files_and_folders_get_their_names(gate, tree):
    gate.write("data/out/old.txt", "")
    given = ["./data/", ".=data/year=2031", "data/year=2031/../a.txt", "raw/c.txt=data/.env"]
    given += ["more/=data/a.txt", "piped.txt=-"]
    words = [it for word in given for it in ("--file", word)]
    words += ["--out", "data/out", "snippet.py"]
    _, document = gate.json("run", "--profile", "analysis", *words, input="piped")
    assert document["result"] == {
        "data/a.txt": "data/a.txt",
        "data/year=2031/b.txt": "data/year=2031/b.txt",
        "b.txt": "data/year=2031/b.txt",
        "a.txt": "data/a.txt",
        "raw/c.txt": "data/.env",
        "more/a.txt": "data/a.txt",
        "piped.txt": "piped",
    }


@pytest.mark.parametrize(
    ("word", "cause"),
    [
        ("../a.txt=data/a.txt", "`../a.txt` cannot be its name"),
        ("/a.txt=data/a.txt", "`/a.txt` cannot be its name"),
        ("data/.env", "--file NAME=PATH"),
        ("a.txt=absent.txt", "no such file"),
        ("hidden", "only hidden"),
        ("linked", "linked/a.txt: it is a link"),
        ("piped", "neither a file nor a folder"),
    ],
)
def test_what_cannot_be_supplied_is_named(gate, tree, word, cause):
    for folder in ("hidden", "linked", "piped"):
        gate.write(f"{folder}/.keep", "")
    (gate.folder / "linked/a.txt").symlink_to("../data/.env")
    os.mkfifo(gate.folder / "piped/a.txt")
    done = gate("run", "--profile", "analysis", "--file", word, "snippet.py")
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
