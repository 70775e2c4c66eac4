"""The files that a snippet writes: each comes back, or is named."""

import io
import json
import sqlite3
import zipfile

import pytest

OFFICE = "application/vnd.openxmlformats-officedocument."
WRITTEN_BY_LIBRARIES = """
import matplotlib.pyplot as plt
from matplotlib.animation import FuncAnimation
figure = plt.figure(figsize=(1, 1))
(line,) = plt.plot([1, 2])
for name in ("a.png", "a.jpg", "a.webp", "a.svg", "a.pdf"):
    figure.savefig(name)
FuncAnimation(figure, lambda n: line.set_ydata([n, 1]), frames=2).save("a.gif", writer="pillow")
for name in ("a.csv", "a.tsv", "a.zip", "a.gz"):
    df.to_csv(name)
df.to_excel("a.xlsx")
df.to_html("a.html")
df.to_xml("a.xml", parser="etree")
df.to_json("a.json")
df.to_json("a.jsonl", orient="records", lines=True)
df.to_string("a.txt")
df.to_string("a.md")
open("empty.log", "w").close()
"""


def run(gate, source, *words):
    _, document = gate.json("run", *(words or ("--profile", "analysis")), gate.snippet(source))
    return document, {it["name"]: it["media_type"] for it in document["artifacts"]}


def archive(*names):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as file:
        for name in names:
            file.writestr(name, "<a/>")
    return content.getvalue()


def writing(files):
    return "".join(f"open({name!r}, 'wb').write({data!r})\n" for name, data in files.items())


def test_what_the_libraries_write_has_its_type(gate, python):
    document, types = run(gate, WRITTEN_BY_LIBRARIES, "--profile", "analysis", "--python", python)
    assert (document["status"], document["notices"]) == ("ok", []), document["error"]
    assert types == {
        **{f"a.{it}": f"image/{it}" for it in ("png", "webp", "gif")},
        **{f"a.{it}": f"application/{it}" for it in ("pdf", "zip", "xml", "json")},
        **{f"a.{it}": f"text/{it}" for it in ("csv", "html")},
        "a.jpg": "image/jpeg",
        "a.svg": "image/svg+xml",
        "a.tsv": "text/tab-separated-values",
        "a.gz": "application/gzip",
        "a.xlsx": OFFICE + "spreadsheetml.sheet",
        "a.jsonl": "application/x-ndjson",
        "a.txt": "text/plain",
        "a.md": "text/markdown",
        "empty.log": "text/plain",
    }


def test_documents_and_databases_have_their_types(gate):
    database = sqlite3.connect(gate.folder / "made.db")
    database.executescript("pragma page_size = 512; create table t (a)")
    database.close()
    files = {
        "a.docx": archive("[Content_Types].xml", "word/document.xml"),
        "a.pptx": archive("[Content_Types].xml", "ppt/presentation.xml"),
        "a.sqlite": (gate.folder / "made.db").read_bytes(),
        "a.parquet": b"PAR1 ... PAR1",
    }
    assert run(gate, writing(files))[1] == {
        "a.docx": OFFICE + "wordprocessingml.document",
        "a.pptx": OFFICE + "presentationml.presentation",
        "a.sqlite": "application/vnd.sqlite3",
        "a.parquet": "application/vnd.apache.parquet",
    }


def test_content_that_fails_its_check_comes_back_as_bytes(gate):
    files = {
        "latin.csv": "café\n".encode("cp1252"),
        "nan.json": b"[NaN]",
        "nan.jsonl": b"1\nNaN\n",
        "active.svg": b"<svg xmlns='http://www.w3.org/2000/svg'><script/></svg>",
        "cut.pdf": b"%PDF-1.4",
        "cut.zip": archive("a")[:-1],
        "plain.docx": archive("a"),
    }
    document, types = run(gate, writing(files), "--profile", "analysis", "--out", "out")
    assert types == dict.fromkeys(files, "application/octet-stream")
    assert {name: (gate.folder / "out" / name).read_bytes() for name in files} == files
    assert all(f"`{name}`" in " ".join(document["notices"]) for name in files)


def test_the_policy_lists_the_types(gate):
    source = writing({"a.csv": b"1", "a.md": b"1", "model.bin": b"1", "LICENSE": b"1"})
    document, types = run(gate, source)
    assert list(types) == ["a.csv", "a.md"]
    assert document["notices"][0].startswith("`LICENSE`, `model.bin` were left out")

    gate.write("p.toml", "extends = 'analysis'\nartifacts.types = ['csv', 'other']")
    document, types = run(gate, source, "--policy", "p.toml")
    assert list(types) == ["LICENSE", "a.csv", "model.bin"]
    assert document["notices"][0].startswith("`a.md` was left out")


def test_every_type_that_a_policy_can_list_is_known_to_a_run(gate):
    schema = json.loads(gate("policy", "schema").stdout)
    listed = schema["properties"]["artifacts"]["properties"]["types"]["items"]["enum"]
    names = [f"a.{it}" for it in listed if it != "other"]
    assert list(run(gate, writing(dict.fromkeys(names, b"1")))[1]) == sorted(names)


def test_no_name_comes_back_where_no_file_may(gate):
    gate.write("p.toml", "extends = 'analysis'\nartifacts.max_count = 0")
    source = writing({"chosen.bin": b"1", "chosen.csv": b"1"})
    for ending in ("", "1 / 0"):
        assert "chosen" not in json.dumps(run(gate, source + ending, "--policy", "p.toml")[0])


@pytest.mark.parametrize(
    ("ending", "status"),
    [("{}['a']", "error"), ("raise SystemExit", "error"), ("np.ones(2**40)", "memory")],
)
def test_files_and_figures_from_before_an_exception_come_back(gate, ending, status):
    source = f"""
import matplotlib.pyplot as plt
df.to_csv("done.csv")
unflushed = open("report.md", "w")
unflushed.write("so far")
plt.plot([1, 2])
plt.show()
plt.title("$\\\\nosuchsymbol$")
plt.figure().text(0, 0, "open")
{ending}
"""
    document, types = run(gate, source, "--profile", "analysis", "--out", "out")
    assert (document["status"], list(types)) == (
        status,
        ["done.csv", "report.md", "figure-1.png", "figure-2.png"],
    )
    assert (gate.folder / "out/report.md").read_text() == "so far"
    assert "file: done.csv" in gate("run", "--profile", "analysis", "snippet.py").stdout
