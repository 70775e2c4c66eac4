"""Input files as people save them, and Arrow's calls with one thread."""

import datetime
import gzip
import io
import json
import re
import subprocess
import zipfile

import openpyxl
import pytest
from conftest import ROOT, RUNTIMES

ROWS = [["id", "name", "amount"], [1, "Zoë Müller", 1234.5], [2, "José", -3.25]]
CLEAN = "id,name,amount\n1,Zoë Müller,1234.5\n2,José,-3.25\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
COLUMNS = {name: [record[name] for record in RECORDS] for name in ROWS[0]}
TYPES = {"id": "integer", "name": "string", "amount": "number"}


def workbook(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def archive(name):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as file:
        file.writestr(name, CLEAN)
    return content.getvalue()


# A file's name, its content, and words of each notice. All hold the table of ROWS.
SAVED = [
    ("clean.csv", CLEAN),
    ("bom.csv", CLEAN.encode("utf-8-sig")),
    ("wide.csv", CLEAN.encode("utf-16")),
    ("unmarked.csv", CLEAN.encode("utf-16-be"), "UTF-16"),
    ("windows.csv", CLEAN.replace("\n", "\r\n").encode("cp1252"), "Windows-1252"),
    ("mac.csv", CLEAN.replace("\n", "\r").encode("mac_roman"), "Mac Roman"),
    ("accents.csv", CLEAN.replace("é", "e\u0301"), "NFC"),
    ("tabs.tsv", CLEAN.replace(",", "\t")),
    ("63", CLEAN.replace(",", "|"), "at `|`"),
    ("hint.csv", "sep=;\n" + CLEAN.replace(",", ";")),
    ("german.csv", GERMAN.replace("1234", "1.234"), "semicolons", "decimal comma", "thousands"),
    ("grouped.csv", CLEAN.replace("1234.5", '"1,234.5"'), "thousands"),
    ("padded.csv", CLEAN.replace(",", " , ").replace("\n", " \n")),
    ("trailing.csv", CLEAN.replace("5\n", "5,,\n")),
    ("gaps.csv", "\n,id,name,amount\n,1,Zoë Müller,1234.5\n,,,\n\n,2,José,-3.25", "rows were left"),
    ("title.csv", "Sales;;\n;;\n" + GERMAN, "semicolons", "from line 3", "decimal comma"),
    ("notes.csv", f"# Made by a, b, c\n{CLEAN}\nSource: us\n", "from line 2", "from line 6 on"),
    ("fenced.csv", f"```csv\n{CLEAN}```\n"),
    ("wrong.json", CLEAN),
    ("wrong.xlsx", json.dumps(RECORDS)),
    ("records.json", json.dumps(RECORDS, ensure_ascii=False).encode("utf-16")),
    ("lines.json", "\r\n".join(map(json.dumps, RECORDS))),
    ("lists.json", json.dumps(COLUMNS)),
    ("columns.json", json.dumps({k: dict(enumerate(v)) for k, v in COLUMNS.items()})),
    ("index.json", json.dumps(dict(enumerate(RECORDS)))),
    ("split.json", json.dumps({"columns": ROWS[0], "index": [0, 1], "data": ROWS[1:]})),
    ("grid.json", json.dumps(ROWS), "first list"),
    (
        "table.json",
        json.dumps(
            {
                "schema": {"fields": [{"name": k, "type": v} for k, v in TYPES.items()]},
                "data": RECORDS,
            }
        ),
    ),
    ("book.csv", workbook(ROWS)),
    ("offset.xlsx", workbook([[], [], *([None, *row] for row in ROWS)])),
    ("title.xlsx", workbook([["Sales"], [], *ROWS]), "from row 3"),
    ("sheets.xlsx", workbook([["Read me"]], [], ROWS), "sheet 3 of 3"),
    ("typed.xlsx", workbook([ROWS[0], ["1", " Zoë Müller", "1234,5"], ROWS[2]]), "decimal comma"),
]

# The same, with the first column's values after the content.
DOUBTFUL = [
    ("zip.csv", "a,b\n01234,1\n99999,2\n", ["01234", "99999"], "would not keep row 1"),
    ("long.csv", "a,b\n12345678901234567,1\n,2\n", ["12345678901234567", None], "would not keep"),
    ("long.json", '[{"a": 12345678901234567}, {"a": null}]', [12345678901234567, None]),
    ("namibia.csv", "a,b\nNA,1\n,2\nDE,3\n", ["NA", None, "DE"], "may mean a missing"),
    ("absent.csv", "a,b\nNA,1\n1.5,2\n", [None, 1.5]),
    ("point.csv", "a;b\n1.234;x\n", ["1.234"], "semicolons", "decimals or for thousands"),
    ("shown.csv", "a;b\n1.234;0.5\n", [1.234], "semicolons"),
    ("group.csv", "a;b\n1.234;0,5\n", [1234], "semicolons", "thousands sep", "decimal comma"),
    ("point.tsv", "a\tb\n1.234\tx\n", [1.234], "taken for decimals"),
    ("comma.csv", 'a,b\n"1,234",x\n', ["1,234"], "decimals or for thousands"),
    ("dirty.csv", "a\n1\n2\nabout 3\n", ["1", "2", "about 3"], "row 3 of the table"),
    ("late.csv", "a,b\n" + "1,2\n" * 300_000 + "x,2\n", ["1"] * 5, "row 300001 of"),
    ("total.csv", "a,b\nx,1\nTotal,1\n", ["x", "Total"], "like a total"),
    ("dates.csv", "a\n01/02/2031\n", ["01/02/2031"], "day or the month"),
    ("headless.csv", "1,2.5\n3,4\n", [3], "looks like data"),
    ("twice.csv", "a,a\n1,2\n", [1], "repeats a name"),
    ("breaks.csv", 'a,b\n"x\n\ny",\n', ["x\n\ny"]),
    ("quoted.json", '[{"a": "1.5"}]', ["1.5"], "in quotes"),
    ("days.xlsx", workbook([["a"], [datetime.date(2031, 1, 2)]]), ["2031-01-02T00:00:00"]),
    ("error.xlsx", workbook([["a", "b"], ["#DIV/0!", 1], [2, 1]]), [None, 2], "spreadsheet error"),
]

REFUSED = [
    (b" \n", "holds no table"),
    (gzip.compress(CLEAN.encode()), "an archive"),
    (archive("sales.csv"), "an archive"),
    (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500), "old .xls"),
    (workbook(ROWS)[:-100], "cut short or damaged"),
    (workbook([["a", "b"], [1, "=A2*2"]]), "formula in row 2, column 2"),
    ("<!DOCTYPE html><p>Sign in", "HTML or XML"),
    ("a,b\n1,Привет мир\n".encode("cp1251"), "line 2 is not UTF-8"),
    (CLEAN.encode() + "3,René,1\n".encode("cp1252"), "line 4 is not UTF-8"),
    ("a,b\n1,2,5\n3,4,5\n", "line 2 has more fields than the header's 2"),
    ("Title\n\na,b,c\n1,2\n3,4,5\n6,7,8\n", "line 4 has fewer fields"),
    (CLEAN[:-8], "ends in the middle of line 3"),
    ('a,b\n1,"x\n2,y\n3,"z"\n', "quote on line 2"),
    ('[{"a": 1},\n{"a": 2 3}]', "JSON at line 2, column 9"),
    ('[{"a": 1, "a": 2}]', "same key twice"),
]


def run(gate, python, source, files, *words):
    for number, (name, content, *_) in enumerate(files):
        words += ("--input", f"v{number}={gate.write(name, content)}")
    return gate.json("run", "--python", python, *words, gate.write("snippet.py", source))


def assert_notices(document, files, skipped):
    for number, file in enumerate(files):
        said = [it for it in document["notices"] if it.startswith(f"Input `v{number}`: ")]
        assert len(said) == len(file[skipped:]), (file[0], said)
        assert all(any(words in it for it in said) for words in file[skipped:]), (file[0], said)


def variables(files):
    return "[" + ", ".join(f"v{number}" for number in range(len(files))) + "]"


def test_saved_files_give_the_clean_table(gate, python):
    source = f"""import pandas as pd
clean = pd.DataFrame({COLUMNS!r})
df = pd.DataFrame({{"same": [it.equals(clean) for it in {variables(SAVED)}]}})
"""
    status, document = run(gate, python, source, SAVED, "--profile", "data", "--out", "out")
    assert status == 0, document
    same = (gate.folder / "out/out.csv").read_text().split()[1:]
    assert [file[0] for file, it in zip(SAVED, same, strict=True) if it != "True"] == []
    assert_notices(document, SAVED, 2)
    assert not any("Sales" in notice for notice in document["notices"])


def test_doubtful_values_are_kept_and_named(gate, python):
    source = f"result = [list(it.iloc[:5, 0]) for it in {variables(DOUBTFUL)}]"
    status, document = run(gate, python, source, DOUBTFUL, "--profile", "analysis")
    assert status == 0, document
    assert document["result"] == [file[2] for file in DOUBTFUL]
    assert_notices(document, DOUBTFUL, 3)


def test_json_that_is_no_table_is_a_plain_value(gate):
    value = {"db": {"host": "x"}, "limits": [1, 2]}
    words = ["--profile", "analysis", "--value", 'rows=[{"a": 1}]']
    source = "result = [v0, rows, isinstance(v0, dict), isinstance(rows, list)]"
    _, document = run(gate, RUNTIMES[0], source, [("c.json", json.dumps(value))], *words)
    assert document["result"] == [value, [{"a": 1}], True, True]


@pytest.mark.parametrize(("content", "cause"), REFUSED, ids=range(len(REFUSED)))
def test_refusal_names_its_cause(gate, content, cause):
    status, document = run(gate, RUNTIMES[0], "df = v0", [("sales.csv", content)])
    assert (status, document["status"], document["error"]["type"]) == (2, "error", "bad-input")
    assert document["error"]["message"].startswith("The input `v0` cannot be read: ")
    assert cause in document["error"]["message"]


def test_text_of_the_file_follows_the_policy(gate):
    files = [("a.csv", "a,b\n1,2\ncanary\x1b[31m,2,3" + "x" * 500 + "\n")]
    _, closed = run(gate, RUNTIMES[0], "df = v0", files, "--profile", "data")
    assert "canary" not in json.dumps(closed)
    _, shown = run(gate, RUNTIMES[0], "df = v0", files, "--profile", "analysis")
    assert re.search(r"\(`canary,2,3x{20,60}\.\.\.`\)", shown["error"]["message"])


def test_time_passed_while_reading_names_the_input(gate):
    files = [("a.csv", "a;b\n" + "1,5;2,5\n" * 1_000_000)]
    _, document = run(gate, RUNTIMES[0], "df = v0", files, "--timeout", "0.1")
    assert document["status"] == "timeout"
    assert document["error"]["message"].startswith("Reading the input `v0` did not finish")


def test_host_has_words_for_every_code():
    readers = "".join(p.read_text() for p in (ROOT / "executor/harness/reading").glob("*.py"))
    used = set(re.findall(r'(?:notice|RefusedError|say|attempt)\(\s*"([\w-]+)"', readers))
    host = (ROOT / "executor/protocol/input_report.cpp").read_text()
    worded = set(re.findall(r'\{"([\w-]+)",\s+"', host))
    assert len(used) > 30
    assert used <= worded


# Writes Parquet files with threads, and prints what each expression of ARROW_CALLS gives there.
OUTSIDE = """
import json, pickle, sys
import pandas as pd, pyarrow as pa, pyarrow.parquet as pq
frame = pd.DataFrame({"id": [1, 2], "month": pd.period_range("2031-01", periods=2, freq="M")})
frame.set_index("id").to_parquet("months.parquet")
pq.write_table(pa.table({"id": [2**60 + 1, None]}), "long.parquet")
marks = {"ARROW:extension:name": "arrow.py_extension_type"}
marks["ARROW:extension:metadata"] = pickle.dumps(len)
field = pa.field("n", pa.int64(), metadata=marks)
pq.write_table(pa.table([[7]], schema=pa.schema([field])), "pickled.parquet")
names = {}
exec(sys.stdin.read(), names)
print(json.dumps(names["result"]))
"""

ARROW_CALLS = r'''
import io
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.feather
import pyarrow.parquet as pq
frame = pd.DataFrame({"k": ["a", "b", "a"], "n": [1, 2, 3], "x": [0.5, None, 2]}, index=[7, 8, 11])
table = pa.Table.from_pandas(frame)
frame.to_parquet("frame.parquet")
frame.reset_index().to_feather("frame.feather")
pq.write_table(table, "table.parquet", row_group_size=2)
with pa.ipc.new_file("table.arrow", table.schema) as writer:
    writer.write_table(table)
text = b"""i,f,b,d,t,s,z,w,e
1,1.5,true,2031-01-02,10:30:00,2031-01-02 03:04:05,2031-01-02T03:04:05Z,"x, y",
NA,2,False,,11:00,2031-01-02 03:04:05.5,,NA,
"""
narrow = pyarrow.csv.ConvertOptions(column_types={"i": pa.float32()}, include_columns=["w", "i"])
frames = [
    pd.read_parquet("frame.parquet", columns=["n"], filters=[("k", "==", "a")]),
    pd.read_parquet(io.BytesIO(frame.to_parquet())),
    pd.read_feather("frame.feather"),
    pd.read_csv(io.BytesIO(text), engine="pyarrow"),
    table.to_pandas(),
]
tables = [
    pq.read_table("table.parquet", columns=["x", "k"]),
    pq.ParquetFile("table.parquet").read_row_group(1),
    pyarrow.feather.read_table("frame.feather", columns=["n"]),
    pa.ipc.open_file("table.arrow").read_all(),
    pyarrow.csv.read_csv(io.BytesIO(text)),
    pyarrow.csv.read_csv(io.BytesIO(text), convert_options=narrow),
    table.group_by("k").aggregate([("n", "sum")]).sort_by("k"),
    table.filter(pc.field("n") > 1),
    table.select(["n"]).join(table.select(["n", "k"]), "n").sort_by("n"),
]
result = [it.to_csv() + str(it.dtypes) for it in frames]
result += [str(it.combine_chunks()) for it in tables]
'''


def test_parquet_and_arrow_work_with_one_thread(gate, python):
    if subprocess.run([python, "-c", "import pyarrow"], capture_output=True).returncode:
        status, document = run(gate, python, "df = v0", [("a.parquet", b"PAR1\x15\0PAR1")])
        assert (status, document["error"]["type"]) == (3, "missing-module")
        assert "`pyarrow`" in document["error"]["message"]
        return
    outside = subprocess.check_output(
        [python, "-c", OUTSIDE], input=ARROW_CALLS, cwd=gate.folder, text=True
    )
    _, document = run(gate, python, ARROW_CALLS, [], "--profile", "analysis")
    assert document["result"] == json.loads(outside), document["error"]

    names = ("months", "long", "pickled")
    files = [(name, (gate.folder / f"{name}.parquet").read_bytes()) for name in names]
    source = """import pandas as pd
df = pd.DataFrame({"seen": [str(v0["month"][2]), str(v1["id"][0]), str(v2["n"][0])]})"""
    run(gate, python, source, files, "--profile", "data", "--out", "out")
    seen = (gate.folder / "out/out.csv").read_text().split()
    assert seen == ["seen", "2031-02", str(2**60 + 1), "7"]

    status, document = run(gate, python, "df = v0", [("cut", files[0][1][:-20])])
    assert (status, "Parquet file that is cut short" in document["error"]["message"]) == (2, True)

    scan = "import pyarrow.dataset as ds\nprint(ds.dataset('months.parquet').to_table())"
    _, document = run(gate, python, scan, [], "--profile", "analysis", "--file", "months.parquet")
    assert document["error"]["type"] == "parallelism"
