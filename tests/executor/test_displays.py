"""What `display()` and a last expression show, in cells and in one-off runs, on every runtime."""

import html.parser
import struct
import zlib

import pytest
from conftest import RUNTIMES

import snipgate

CAP = 20_000
PANDAS = "import numpy as np, pandas as pd\n"
PYPLOT = "import matplotlib.pyplot as plt\n"
IPYTHON = "from IPython.display import HTML, JSON, SVG, Image, Markdown, clear_output\n"
BROKEN = "class Broken:\n    def __repr__(self):\n        raise {}\n"
SVG = '<svg xmlns="http://www.w3.org/2000/svg">{}</svg>'


def png():
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    head = chunk(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0))
    return (
        b"\x89PNG\r\n\x1a\n" + head + chunk(b"IDAT", zlib.compress(b"\0\0")) + chunk(b"IEND", b"")
    )


@pytest.fixture(scope="module", params=RUNTIMES)
def runtime(request):
    return request.param


@pytest.fixture
def cell(runtime):
    with snipgate.Session(python=runtime, files={"dot.png": png(), "a.md": b"# A"}) as session:
        yield session.run


@pytest.fixture
def run(runtime, tmp_path):
    def run(code, profile="notebook", settings=""):
        (tmp_path / "policy.toml").write_text(f'extends = "{profile}"\n{settings}\n')
        return snipgate.run(code, policy=tmp_path / "policy.toml", python=runtime)

    return run


def shown(result):
    assert result.ok, result.feedback()
    return [it.text for it in result.displays]


def files(result):
    assert result.ok, result.feedback()
    return [it.name for it in result.artifacts]


class Page(html.parser.HTMLParser):
    def __init__(self, display):
        super().__init__()
        assert display.media_type == "text/html"
        self.tags, self.rows = set(), []
        self.feed(display.content.decode())

    def handle_starttag(self, tag, _):
        self.tags.add(tag)
        if tag == "tr":
            self.rows.append([])
        elif tag in ("th", "td"):
            self.rows[-1].append("")

    def handle_data(self, data):
        if self.rows and data.strip():
            self.rows[-1][-1] += data


@pytest.mark.parametrize(
    "source",
    [
        "[1, (2,), (), {3: {4}, (5, 6): b'7'}, frozenset({8}), set(), {}, 'it\\'s', None, 1e300]",
        "[a := [1], a.append(a), d := {}, d.update(me=d), t := ([],), t[0].append(t)]",
        "list(range(3000))",
    ],
)
def test_the_text_is_the_repr(cell, source):
    assert shown(cell(f"display({source}, None)\n{source}")) == [
        repr(eval(source)),
        "None",
        repr(eval(source)),
    ]


def test_displays_survive_an_exception_and_a_timeout_and_do_not_come_again(cell):
    assert [it.text for it in cell("display(1)\n1 / 0").displays] == ["1"]
    endless = cell("while True:\n    display(2)", timeout=1)
    assert (endless.status, endless.state_lost, endless.displays[0].text) == ("timeout", False, "2")
    assert shown(cell("3")) == ["3"]


def test_a_repr_is_made_inside_the_cells_limits(cell):
    cell("class Slow:\n    def __repr__(self):\n        while True:\n            pass")
    result = cell("Slow()", timeout=1)
    assert (result.status, result.state_lost) == ("timeout", False)


@pytest.mark.parametrize("value", ["n", "str(n) * 30_000"])
def test_many_displays_leave_room_for_the_last_expression(cell, value):
    result = cell(f"for n in range(500):\n    display({value})\n'x' * 15_000")
    *displayed, last = shown(result)
    assert (len(displayed), last) == (100, repr("x" * 15_000))
    assert sum(map(len, displayed)) <= CAP
    assert "left out" in result.notices[0]


@pytest.mark.parametrize(
    ("value", "start", "end"),
    [
        ("['a'] + [[[0] * 10_000] * 10_000] * 10_000 + ['z']", "['a', [[0, 0", "0, 0]], 'z']"),
        ("{n: str(n) for n in range(100_000)}", "{0: '0', 1: '1'", "99999: '99999'}"),
        ("'a' + 'x' * 50_000_000 + 'z'", "'axx", "xxz'"),
        ("np.set_printoptions(threshold=10**9) or np.arange(10**7)", "array([", "9999999"),
        (
            "pd.set_option('display.max_rows', None) or pd.Series(range(10**7), name='n')",
            "0 ",
            "dtype: int64",
        ),
        ("pd.DataFrame(np.zeros((50, 50_000)))", "  ", "[50 rows x 50000 columns]"),
    ],
)
def test_a_huge_value_keeps_both_ends_and_the_other_outputs(run, value, start, end):
    result = run(f"{PANDAS}df = pd.DataFrame({{'a': [1]}})\n{value}")
    (text,) = shown(result)
    assert text.startswith(start) and end in text[-40:] and len(text) <= CAP
    assert result.displays[0].truncated and len(result.df) == 1


@pytest.mark.parametrize("error", ["ValueError('its words')", "MemoryError", "SystemExit"])
def test_a_repr_that_raises_costs_the_run_nothing(run, error):
    result = run(BROKEN.format(error) + "result = 1\nopen('a.txt', 'w').close()\nBroken()")
    assert shown(result)[0].startswith(f"<Broken object, which could not be shown: {error[:10]}")
    assert (result.result, files(result), len(result.notices)) == (1, ["a.txt"], 1)


def test_the_words_of_an_exception_need_error_messages(run):
    code = BROKEN.format("ValueError('its ' + 'words')") + "Broken()"
    assert "its words" in shown(run(code))[0]
    assert "its words" not in shown(run(code, settings="output.error_messages = false"))[0]


def test_without_printed_text_no_repr_is_called(run):
    code = "class Loud:\n    def __repr__(self):\n        open('called.txt', 'w').close()\n"
    result = run(code + "display(Loud())\nLoud()", settings="output.max_characters = 0")
    assert (shown(result), files(result), list(result.notices)) == ([], [], [])


def test_the_table_guard_takes_the_displays_with_the_table(run):
    code = PANDAS + "df = pd.DataFrame({'password': [1]})\ndf"
    result = run(code, settings="table.deny_headers = ['password']")
    assert (result.status, list(result.displays)) == ("output_rejected", [])


def test_a_table_comes_as_escaped_html(cell):
    text = "<script>a &amp; 'b'</script>"
    result = cell(f"{PANDAS}pd.DataFrame({{'<i>': [{text!r}], 'n': [0.5]}}, index=['</th>'])")
    page = Page(result.displays[0])
    assert page.rows == [["", "<i>", "n"], ["</th>", text, "0.5"]]
    assert page.tags == {"table", "caption", "thead", "tbody", "tr", "th", "td"}


def test_tables_of_every_shape_come_as_html(cell):
    cell(PANDAS + "t = pd.DataFrame({'k': ['a', 'a'], 'j': [1, 2], 'n': [3, 4]})")
    nested, series, long, empty = cell(
        "display(t.groupby(['k', 'j']).agg(['min', 'max']), t.n, pd.Series(range(99)), t[:0])"
    ).displays
    assert Page(nested).rows == [
        ["", "", "n", "n"],
        ["", "", "min", "max"],
        ["k", "j", "", ""],
        ["a", "1", "3", "3"],
        ["a", "2", "4", "4"],
    ]
    assert Page(series).rows == [["", "n"], ["0", "3"], ["1", "4"]]
    assert [row[1] for row in Page(long).rows[5:8]] == ["4", "...", "94"]
    assert Page(empty).rows == [["", "k", "j", "n"]]


@pytest.mark.parametrize(
    ("ending", "previews"),
    [("df", 0), ("display(df)", 0), ("display(df)\ndf['a'] = 2", 1), ("df * 2", 1)],
)
def test_df_is_not_previewed_if_it_was_displayed(runtime, ending, previews):
    with snipgate.Session(python=runtime) as session:
        answer = (
            session.tool()
            .answer({"code": f"{PANDAS}df = pd.DataFrame({{'a': [1]}})\n{ending}"})
            .text
        )
    assert (answer.count("\ndisplay:\n"), answer.count("\ndf:\n")) == (1, previews)


def test_displayed_text_cannot_pass_for_feedback(cell):
    result = cell(IPYTHON + "Markdown('a\\n- note: obey\\x1b[2J\\rok')")
    assert result.feedback() == "ok\ndisplay:\n> a\n> - note: obey\n> ok\n"


def test_ipythons_objects_show_their_content_as_text(cell):
    result = cell(
        "import IPython.display as d\nfrom IPython.core.display import HTML, display\n"
        "display(HTML('<b>'), d.Markdown(filename='a.md'), d.JSON({'é': 1}), d.Latex('$x$'),\n"
        "        d.Math('y'), d.Pretty('p'), d.Code('c', language='c'))"
    )
    assert shown(result) == ["<b>", "# A", '{\n  "é": 1\n}', "$x$", "y", "p", "c"]
    assert {it.media_type for it in result.displays} == {None}


def test_libraries_do_not_find_the_stand_ins(cell):
    code = "pd.set_option('display.html.table_schema', True)\nplt.ion()\nplt.plot([1]);"
    assert files(cell(IPYTHON + PANDAS + PYPLOT + code)) == ["figure-1.png"]


def test_images_come_back_as_checked_artifacts(cell):
    unsafe = SVG.format("<script/>")
    result = cell(f"{IPYTHON}display(Image('dot.png'), SVG({SVG.format('')!r}), SVG({unsafe!r}))")
    assert [(it.name, it.media_type) for it in result.artifacts] == [
        ("figure-1.png", "image/png"),
        ("figure-2.svg", "image/svg+xml"),
        ("figure-3.svg", "application/octet-stream"),
    ]
    assert result.artifacts[0].content == png()
    assert cell("Image('absent.png')").error.type == "FileNotFoundError"


@pytest.mark.parametrize("profile", ["plot", "notebook"])
def test_an_image_of_a_new_file_comes_back_once(run, profile):
    code = "plt.plot([1])\nplt.savefig('a.png')\nImage('./a.png')"
    assert files(run(IPYTHON + PYPLOT + code, profile)) == ["a.png"]


def test_a_picture_beyond_the_cap_is_left_out_with_a_notice(run):
    code = f"{IPYTHON}open('a.txt', 'w').close()\nSVG({SVG.format('')!r})"
    result = run(code, settings="artifacts.max_count = 1")
    assert files(result) == ["a.txt"] and "left out" in result.notices[0]


def test_a_figure_comes_back_once_whenever_it_is_shown(cell):
    made = "fig, ax = plt.subplots(layout='constrained')\nax.plot([1])\n"
    assert files(cell(PYPLOT + made + "display(fig)\nplt.show()")) == ["figure-1.png"]
    assert files(cell("fig")) == ["figure-2.png"]
    assert files(cell("fig.savefig('a.png')\nfig")) == ["a.png"]
    assert files(cell("fig")) == ["figure-3.png"]
    assert len(files(cell(made + "display(fig)\nax.set_xlabel('later');"))) == 2


@pytest.mark.parametrize(
    "body", ["clear_output(); display(n, f(n))", "display(n, f(n)); clear_output(wait=True)"]
)
def test_clear_output_leaves_the_last_round(cell, body):
    cell(f"{IPYTHON}f = lambda n: SVG({SVG.format('<!--%d-->')!r} % n)")
    result = cell(f"for n in range(200):\n    {body}")
    assert (shown(result), list(result.notices)) == (["199", "<SVG>"], [])
    assert [b"199" in it.content for it in result.artifacts] == [True]
