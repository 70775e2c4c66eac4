"""Input files as people save them."""

import csv
import datetime
import gzip
import io
import json
import random
import re
import zipfile

import openpyxl
import pytest
from conftest import ROOT, RUNTIMES

ROWS = [["id", "name", "amount"], [1, "Zoë Müller", 1234.5], [2, "José", -3.25]]
CLEAN = "id,name,amount\n1,Zoë Müller,1234.5\n2,José,-3.25\n"
BODY = CLEAN.partition("\n")[2]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
COLUMNS = {name: [record[name] for record in RECORDS] for name in ROWS[0]}
TYPES = {"id": "integer", "name": "string", "amount": "number"}
# More rows than the reader looks at before it chooses how to read the rest.
MANY = 250


def workbook(*sheets, merged=(), form=None):
    """`form` is the number format of the first column."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for number, rows in enumerate(sheets, 1):
        sheet = book.create_sheet(f"Q{number}")
        for row in rows:
            sheet.append(row)
        for span in merged:
            sheet.merge_cells(span)
        for cell in sheet["A"][1:] if form else ():
            cell.number_format = form
    book.save(content := io.BytesIO())
    return content.getvalue()


def with_saved(value, is_stale):
    """A workbook whose one formula has this value. A library that computes none marks it stale."""
    source = zipfile.ZipFile(io.BytesIO(workbook([["a", "b"], ["=B2*0", 1]])))
    with zipfile.ZipFile(content := io.BytesIO(), "w") as file:
        for name in source.namelist():
            part = re.sub(rb"<v></v>|<v ?/>", b"<v>%d</v>" % value, source.read(name))
            file.writestr(name, part if is_stale else part.replace(b'fullCalcOnLoad="1"', b""))
    return content.getvalue()


def archive(name):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as file:
        file.writestr(name, CLEAN)
    return content.getvalue()


# A file's name, its content, and words of each notice. All hold the table of ROWS.
SAVED = [
    ("clean.csv", CLEAN),
    ("bom.csv", CLEAN.encode("utf-8-sig")),
    ("windows.csv", CLEAN.replace("\n", "\r\n")),
    ("doubled.csv", CLEAN.replace("\n", "\r\r\n")),
    ("mac.csv", CLEAN.replace("\n", "\r")),
    ("tabs.tsv", CLEAN.replace(",", "\t")),
    ("63", CLEAN.replace(",", "|"), "at `|`"),
    ("hint.csv", "sep=;\n" + CLEAN.replace(",", ";")),
    ("quoted.csv", re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN)),
    ("german.csv", GERMAN.replace("1234", "1.234"), "semicolons", "decimal comma"),
    ("grouped.csv", CLEAN.replace("1234.5", '"1,234.5"'), "thousands"),
    ("padded.csv", CLEAN.replace(",", " , ").replace("\n", " \n")),
    ("trailing.csv", CLEAN.replace("5\n", "5,,\n")),
    ("gaps.csv", "\n,id,name,amount\n,1,Zoë Müller,1234.5\n,,,\n\n,2,José,-3.25", "rows were left"),
    ("title.csv", "Sales;;\n;;\n" + GERMAN, "semicolons", "from row 3", "decimal comma"),
    ("close.csv", "Sales,,\n" + CLEAN, "from row 2"),
    ("details.csv", "Account,17\nYear,2031\n\n" + CLEAN, "from row 4"),
    ("notes.csv", f"# Made by a, b, c\n{CLEAN}\nSource: us\n", "from row 2", "from line 6 on"),
    ("fenced.csv", f"```csv\n{CLEAN}```\n"),
    ("wrong.json", CLEAN),
    ("wrong.xlsx", json.dumps(RECORDS)),
    ("records.json", json.dumps(RECORDS, ensure_ascii=False).encode("utf-8-sig")),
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
]

STAYS = "would not keep row"
EITHER = "the option `decimal` settles it"
# The same, with the last five values of the first column after the content.
DOUBTFUL = [
    # Codes that look like numbers, and digits that a float lacks.
    ("zip.csv", "a,b\n01234,1\n99999,2\nNA,3\n", ["01234", "99999", "NA"], STAYS, "mean a missing"),
    ("icd.csv", "a,b\n008.45,1\n250.00,2\n", ["008.45", "250.00"], STAYS),
    ("part.csv", "a,b\n12E3,1\n13E999,2\n", ["12E3", "13E999"], STAYS),
    ("power.csv", "a,b\n1e5,1\n1.5E-3,2\n", [1e5, 0.0015]),
    ("huge.csv", "a,b\n1.5e999,1\n", ["1.5e999"], STAYS),
    ("prefix.csv", "a,b\n+49,1\n+1,2\n", ["+49", "+1"], STAYS),
    ("change.csv", "a,b\n+49,1\n-1,2\n", [49, -1]),
    ("version.csv", "a,b\n1.9,1\n1.10,2\n", ["1.9", "1.10"], STAYS),
    ("minor.csv", "a,b\n1.2,1\n1.19,2\n1.20,2\n", ["1.2", "1.19", "1.20"], STAYS),
    ("price.csv", "a,b\n1.5,1\n2.20,2\n2.2,3\n10.10,4\n", [1.5, 2.2, 2.2, 10.1]),
    ("long.csv", "a,b\n12345678901234567,1\n,2\n", ["12345678901234567", None], STAYS),
    ("whole.csv", "a,b\n9007199254740993,1\n", [9007199254740993]),
    ("cents.csv", "a,b\n99999999999999.99,1\n", ["99999999999999.99"], STAYS),
    ("printed.csv", "a,b\n0.30000000000000004,1\n", [0.1 + 0.2]),
    ("late.csv", "a,b\n" + "1,2\n" * MANY + "07,2\n", [*"1111", "07"], f"{STAYS} {MANY + 1}"),
    ("later.csv", "a,b\n" + "1.1,2\n" * MANY + "1.10,2\n", ["1.1"] * 4 + ["1.10"], STAYS),
    # Marks.
    ("list.csv", 'a,b\n"1,2",1\n5,3\n', ["1,2", "5"], EITHER),
    ("lists.csv", 'a,b\n"101,102",0.5\n', ["101,102"], EITHER),
    ("rivals.csv", "a;b\n1,2;0.5\n", ["1,2"], "semicolons", EITHER, EITHER),
    ("proved.csv", 'a,b\n"2,5","1.234,5"\n', [2.5], "decimal comma"),
    ("phone.csv", "a,b\n55 123 456,0.5\n", ["55 123 456"], EITHER),
    ("host.csv", "a;b\n10.100.200.100;0,5\n", ["10.100.200.100"], "semic", STAYS, "decimal comma"),
    ("point.csv", "a;b\n1.234;x\n", ["1.234"], "semicolons", EITHER),
    ("shown.csv", "a;b\n1.234;0.5\n", [1.234], "semicolons"),
    ("group.csv", "a;b\n1.234;0,5\n", [1234], "semicolons", "decimal comma"),
    ("comma.csv", 'a,b\n"1,234",x\n', ["1,234"], EITHER),
    # Text.
    ("namibia.csv", "a,b\nNA,1\n,2\nN/A,3\nDE,3\n", ["NA", None, "N/A", "DE"], "mean a missing"),
    ("absent.csv", "a,b\nNA,1\n1.5,2\n", [None, 1.5]),
    ("spaces.csv", 'a,b\n" a",1\na ,2\n', [" a", "a "], "keeps spaces"),
    ("layout.csv", 'a, b\n" a" , 1\nb , 2\n', [" a", "b"], "keeps spaces"),
    ("accents.csv", "a,b\ne\u0301,1\n", ["e\u0301"], "NFC"),
    ("breaks.csv", 'a,b\n"x\r\n\ry",\n', ["x\r\n\ry"]),
    ("speech.tsv", 'a\tb\n"Hi" she said\t1\n5" pipe\t2\n', ['"Hi" she said', '5" pipe']),
    ("dirty.csv", "a\n1\n2\nabout 3\n", ["1", "2", "about 3"], "row 3 of the table"),
    ("dates.csv", "a\n01/02/2031\n", ["01/02/2031"], "the day first"),
    # Rows and names.
    ("unnamed.csv", ",,v\na,x,1\nb,y,2\n", ["a", "b"], "no name"),
    ("pending.csv", ",,v\na,x,open\nb,y,2\n", ["a", "b"], "no name"),
    ("spaced.csv", ",,v\n\na,x,n\nb,y,m\n", ["a", "b"], "rows were left", "no name"),
    ("unknown.csv", "k,\na,unknown\nb,5\nc,7\n", [*"abc"], "row 1 of the table", "no name"),
    ("year.csv", "k,\na,2019\nb,5\nc,7\n", [*"abc"], "no name"),
    ("words.csv", "k,\na,x\nb,y\n", ["a", "b"], "the option `header`"),
    ("hash.csv", "# of rooms,b\n3,x\n", [3]),
    ("years.csv", "a,2030,2031\nx,1,2\n", ["x"], "holds numbers"),
    ("counts.csv", "a,0,1\nx,3,4\n", ["x"], "holds numbers"),
    ("tags.csv", "tags\na|b|c\nd|e|f\n", ["a|b|c", "d|e|f"], "one column"),
    ("staff.csv", "Our staff\na,b,c\nd,e,f\n", ["d"], "from row 2"),
    ("people.xlsx", workbook([["Our staff"], [*"abc"], [*"def"]]), ["d"], "from row 2"),
    ("genres.csv", "film genres\na|b|c\nd\ne|f\n", ["a|b|c", "d", "e|f"], "one column"),
    ("single.csv", 'a\n1\n""\n3\n', [1, None, 3]),
    ("total.csv", "a,b\nx,1\nTotal,1\n", ["x", "Total"], "like a total"),
    ("twice.csv", "a,a\n1,2\n", [1], "repeats a name"),
    # Formats with types of their own.
    ("long.json", '[{"a": 9007199254740993}, {"a": null}]', [9007199254740993, None]),
    ("cents.json", '[{"a": 99999999999999.99}]', ["Decimal('99999999999999.99')"], "`Decimal`"),
    ("quoted.json", '[{"a": "1.5"}]', ["1.5"], "as text"),
    ("words.json", '[["a", "b"], ["c", null]]', ["a", "c"]),
    ("gap.json", '[["x", "n/a"], ["y", 2]]', ["x", "y"], "several types"),
    ("keyed.json", '{"5": {"a": 1, "b": "x"}, "7": {"a": 2, "b": "y"}}', [1, 2]),
    ("parts.xlsx", workbook([["a"], ["1.10"], ["1.1"]]), ["1.10", "1.1"], "as text"),
    ("some.xlsx", workbook([["a"], ["1,5"], [2]]), ["1,5", 2], "several types"),
    ("absent.xlsx", workbook([["a"], ["N/A"], [2]]), [None, 2]),
    ("zip.xlsx", workbook([["a"], [1234]], form="00000"), ["01234"], "as text"),
    ("hours.xlsx", workbook([["a"], [1.5]], form="[h]:mm"), ["Timedelta('1 days 12:00:00')"]),
    (
        "days.xlsx",
        workbook([["a"], [datetime.date(2031, 1, 2)]]),
        ["Timestamp('2031-01-02 00:00:00')"],
    ),
    ("error.xlsx", workbook([["a", "b"], ["#DIV/0!", 1], [2, 1]]), [None, 2], "spreadsheet error"),
    (
        "label.xlsx",
        workbook([["a", "b"], ["x", 1], [None, 2]], merged=["A2:A3"]),
        [*"xx"],
        "merged",
    ),
    ("sum.xlsx", workbook([["a", "b"], [7, 1], [None, 2]], merged=["A2:A3"]), [7, None], "merged"),
    ("zero.xlsx", with_saved(0, is_stale=False), [0]),
    ("seven.xlsx", with_saved(7, is_stale=True), [7]),
]

# A file's content, and the options that make it the table of ROWS.
NEEDS_OPTIONS = [
    (CLEAN.encode("cp1250"), "--encoding", "cp1250"),
    (CLEAN.encode("utf-16"), "--encoding", "utf-16"),
    (CLEAN.encode("utf-8-sig"), "--encoding", "utf-8"),
    (json.dumps(RECORDS, ensure_ascii=False).encode("cp1252"), "--encoding", "cp1252"),
    (CLEAN.replace(",", ":"), "--separator", ":"),
    (CLEAN.replace(",", "\t"), "--separator", "tab"),
    (CLEAN.replace("1234.5", '"1234,5"').replace("-3.25", '"-3,25"'), "--decimal", ","),
    ('a,"b,c\n\n' + CLEAN, "--header", "3"),
    (workbook([["a", "b", "c"], *ROWS]), "--header", "2"),
    (workbook([["a", "b"], [1, 2]], ROWS), "--sheet", "Q2"),
]

# A file's content, words of the message, and options.
REFUSED = [
    (b" \n", "holds no table"),
    (gzip.compress(CLEAN.encode()), "an archive"),
    (archive("sales.csv"), "an archive"),
    (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500), "old .xls"),
    (workbook(ROWS)[:-100], "cut short or damaged"),
    (workbook([["a", "b"], [1, "=A2*2"]]), "formula in row 2"),
    (with_saved(0, is_stale=True), "formula in row 2"),
    ("<!DOCTYPE html><p>Sign in", "HTML or XML"),
    (CLEAN.encode("cp1252"), "line 2 is not UTF-8, and the option `encoding`"),
    (CLEAN.encode("utf-8-sig") + "3,René,1\n".encode("cp1252"), "line 4 is not UTF-8"),
    ("a,b\n".encode("utf-16-le"), "line 1 holds a NUL"),
    ("a,b\n1,2,5\n3,4,5\n", "line 2 has more fields than the header's 2"),
    ("name\nSmith, John, Jr\nDoe, Jane, Dr\n", "line 2 has more fields"),
    ("Title\n\na,b,c\n1,2\n3,4,5\n6,7,8\n", "line 4 has fewer fields"),
    ("a,b,c,d\n1,2,3,4\n\nx,5\n", "line 4 has fewer fields"),
    (CLEAN[:-8], "line 3 has fewer fields"),
    ('a,b\n1,"x\n2,y\n3,"z"\n', "quote on line 2"),
    (BODY, "row 1 looks like data"),
    ("a;b,c\n1;2,3\n", "more than one mark"),
    ('[{"a": 1},\n{"a": 2 3}]', "JSON at line 2, column 9"),
    ('[{"a": 1, "a": 2}]', "same key twice"),
    (CLEAN, "line 2 is not in the encoding `ascii`", "--encoding", "ascii"),
    (CLEAN, "`klingon`, which is no text encoding", "--encoding", "klingon"),
    (CLEAN, "`sheet` does not apply", "--sheet", "Q1"),
    (json.dumps(RECORDS), "`text_columns` does not apply", "--text-column", "id"),
    (workbook(ROWS), "`Q9`, which is none of its sheets", "--sheet", "Q9"),
    (CLEAN, "`zip`, which is none of", "--text-column", "id", "--text-column", "zip"),
    (CLEAN, "names row 9", "--header", "9"),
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


def assert_clean_tables(gate, python, files, *words):
    source = f"""import pandas as pd
clean = pd.DataFrame({COLUMNS!r})
df = pd.DataFrame({{"same": [it.equals(clean) for it in {variables(files)}]}})
"""
    status, document = run(gate, python, source, files, "--profile", "data", "--out", "out", *words)
    assert status == 0, document
    same = (gate.folder / "out/out.csv").read_text().split()[1:]
    assert [file[0] for file, it in zip(files, same, strict=True) if it != "True"] == []
    return document


def test_saved_files_give_the_clean_table(gate, python):
    document = assert_clean_tables(gate, python, SAVED)
    assert_notices(document, SAVED, 2)
    assert not any("Sales" in notice for notice in document["notices"])


def test_options_give_the_clean_table(gate, python):
    files = [(f"{n}.csv", content) for n, (content, *_) in enumerate(NEEDS_OPTIONS)]
    words = [it for n, (_, key, value) in enumerate(NEEDS_OPTIONS) for it in (key, f"v{n}={value}")]
    assert assert_clean_tables(gate, python, files, *words)["notices"] == []


def test_an_option_without_a_name_is_for_every_input(gate, python):
    files = [("a.csv", BODY), ("b.xlsx", workbook(ROWS[1:])), ("c.csv", "column_1\n1\n2\n")]
    words = ["--header", "v2=1", "--header", "none", "--text-column", "column_1"]
    source = f"result = [list(it['column_1']) for it in {variables(files)}]"
    _, document = run(gate, python, source, files, "--profile", "analysis", *words)
    assert document["result"] == [["1", "2"]] * 3


PLAIN = """import pandas as pd
def plain(value):
    if pd.isna(value):
        return None
    return value if isinstance(value, (str, int, float)) else repr(value)
"""


def test_doubtful_values_are_kept_and_named(gate, python):
    source = f"{PLAIN}result = [list(map(plain, it.iloc[-5:, 0])) for it in {variables(DOUBTFUL)}]"
    status, document = run(gate, python, source, DOUBTFUL, "--profile", "analysis")
    assert status == 0, document
    names = [file[0] for file in DOUBTFUL]
    assert dict(zip(names, document["result"], strict=True)) == {it[0]: it[2] for it in DOUBTFUL}
    assert_notices(document, DOUBTFUL, 3)


def test_generated_tables_arrive_equal(gate, python):
    """Whatever `csv` writes, each cell is the same text or the same number."""
    rng = random.Random(13)
    makers = [
        lambda: rng.randint(-(10 ** rng.randint(1, 15)), 10 ** rng.randint(1, 15)),
        lambda: rng.uniform(-1, 1) * 10 ** rng.randint(-9, 12),
        lambda: round(rng.uniform(0, 1), rng.randint(1, 6)),
        lambda: "x" + "".join(rng.choices('a é",;\t|\n\r#', k=rng.randint(0, 5))),
        lambda: f"0{rng.randint(0, 999)}",
    ]
    tables, files = [], []
    for number in range(30):
        chosen, height = rng.choices(makers, k=3), rng.choice([1, 4, MANY])
        rows = [
            [n, *(None if rng.random() < 0.1 else it() for it in chosen)] for n in range(height)
        ]
        separator, quoting = rng.choice(",\t|"), rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        writer = csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting)
        writer.writerows([list("nabc"), *rows])
        tables.append(rows)
        files.append((f"{number}.csv", text.getvalue().encode()))
    rows = "[list(map(plain, row)) for row in it.astype(object).to_numpy()]"
    source = f"{PLAIN}result = [{rows} for it in {variables(files)}]"
    _, document = run(gate, python, source, files, "--profile", "analysis")
    assert document["result"] == tables


def test_json_that_is_no_table_is_a_plain_value(gate):
    value = {"db": {"host": "x"}, "limits": [1, 2]}
    words = ["--profile", "analysis", "--value", 'rows=[{"a": 1}]']
    source = "result = [v0, rows, isinstance(v0, dict), isinstance(rows, list)]"
    _, document = run(gate, RUNTIMES[0], source, [("c.json", json.dumps(value))], *words)
    assert document["result"] == [value, [{"a": 1}], True, True]


def test_a_value_loses_no_digit_and_no_key(gate):
    words = ["--profile", "analysis", "--value"]
    _, document = run(gate, RUNTIMES[0], "result = str(n)", [], *words, "n=99999999999999.99")
    assert document["result"] == "99999999999999.99"
    status, document = run(gate, RUNTIMES[0], "result = n", [], *words, 'n={"a": 1, "a": 2}')
    assert (status, "same key twice" in document["error"]["message"]) == (2, True)


@pytest.mark.parametrize("case", REFUSED, ids=range(len(REFUSED)))
def test_refusal_names_its_cause(gate, case):
    content, cause, *options = case
    status, document = run(gate, RUNTIMES[0], "df = v0", [("sales.csv", content)], *options)
    assert (status, document["status"], document["error"]["type"]) == (2, "error", "bad-input")
    assert document["error"]["message"].startswith("The input `v0` cannot be read: ")
    assert cause in document["error"]["message"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--header", "0"], "counted from 1, or `none`"),
        (["--decimal", ";"], "must be `.` or `,`"),
        (["--separator", "::"], "one punctuation mark"),
        (["--sheet", "sales="], "`sheet` is empty"),
        (["--encoding", "costs=cp1252"], "none called `costs`"),
    ],
)
def test_a_bad_option_names_its_cause(gate, words, cause):
    done = gate("run", "--input", f"sales={gate.write('a.csv', CLEAN)}", *words, gate.snippet())
    assert (done.returncode, done.stdout, cause in done.stderr) == (2, "", True)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--input", "a=huge"], "half of the run's memory limit"),
        (["--value", "a=@huge"], "half of the run's memory limit"),
        (["--profile", "analysis", "--file", "huge"], "the workspace's cap"),
    ],
)
def test_an_oversize_file_is_refused_unread(gate, words, cause):
    # All of it is a hole, and it is too large for anything to load.
    with (gate.folder / "huge").open("wb") as file:
        file.truncate(1 << 40)
    done = gate("run", *words, gate.snippet())
    assert (done.returncode, "cannot use huge" in done.stderr, cause in done.stderr) == (
        2,
        True,
        True,
    )


def test_an_oversize_pipe_is_refused(gate):
    words = [*gate.policy("[limits]\nmemory_mib = 64"), "--input", "a=-", gate.snippet()]
    done = gate("run", *words, input="1\n" * (17 << 20))
    assert (done.returncode, "over 32 MiB" in done.stderr) == (2, True)


def test_text_of_the_file_follows_the_policy(gate):
    files = [("a.csv", "a,b\n1,2\ncanary\x1b[31m,2,3" + "x" * 500 + "\n")]
    _, closed = run(gate, RUNTIMES[0], "df = v0", files, "--profile", "data")
    assert "canary" not in json.dumps(closed)
    _, shown = run(gate, RUNTIMES[0], "df = v0", files, "--profile", "analysis")
    assert re.search(r"\(`canary,2,3x{20,60}\.\.\.`\)", shown["error"]["message"])


def test_many_notices_of_a_kind_are_cut_short(gate):
    _, document = run(gate, RUNTIMES[0], "df = v0", [("a.csv", "a,b,c,d,e,f,g\n" + "01," * 7)])
    assert ["stays text" in it for it in document["notices"]] == [True] * 5 + [False]


def test_time_passed_while_reading_names_the_input(gate):
    files = [("a.csv", "a;b\n" + "1,5;2,5\n" * 1_000_000)]
    _, document = run(gate, RUNTIMES[0], "df = v0", files, "--timeout", "0.1")
    assert document["status"] == "timeout"
    assert document["error"]["message"].startswith("Reading the input `v0` did not finish")


def test_host_has_words_for_every_code():
    readers = "".join(p.read_text() for p in (ROOT / "executor/harness/reading").glob("*.py"))
    used = set(re.findall(r'(?:notice|ReadError)\(\s*"([\w-]+)"', readers))
    host = (ROOT / "executor/protocol/input_report.cpp").read_text()
    worded = set(re.findall(r'\{(?:\.code = )?"([\w-]+)",\s+[".]', host))
    assert len(used) > 30
    assert used <= worded
