"""Figures, the font cache, and ordinary use of the libraries of `plot` and `analysis`."""

import struct

import pytest


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def run(gate, python, shared_cache, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(shared_cache))

    def run(source, *rules):
        rules = rules or ("--profile", "plot")
        name = gate.write("chart.py", source)
        return gate.json("run", name, "--python", python, "--out", "out", *rules)[1]

    return run


def names(report):
    assert report["status"] == "ok", report
    return [artifact["name"] for artifact in report["artifacts"]]


def test_each_picture_comes_back_once_and_in_order(gate, run):
    report = run("""
import io
import matplotlib.pyplot as plt
def draw(width):
    figure = plt.figure(figsize=(width, 1), dpi=50)
    figure.text(0.1, 0.5, r"$x^2$", weight="bold")
    return figure
draw(1); plt.show(); plt.show()
plt.figure(figsize=(2, 1), dpi=50); plt.plot([1, 2]); plt.show(block=False); plt.close()
draw(3).show(); plt.pause(600); plt.show()
draw(9); plt.close()
plt.figure(); plt.subplots(); plt.show()
draw(9); plt.savefig("before.jpg"); plt.show()
draw(9); plt.show(); plt.savefig("after.svg")
draw(4); plt.savefig("changed.png"); plt.figtext(0.5, 0.5, "more"); plt.show()
draw(5); plt.savefig("paper.pdf"); plt.savefig(io.BytesIO())
draw(6); plt.savefig("figure-2.png"); plt.figtext(0.5, 0.5, "more")
""")
    numbered = [f"figure-{n}.png" for n in (1, 3, 4, 5, 6, 7)]
    saved = ["after.svg", "before.jpg", "changed.png", "figure-2.png", "paper.pdf"]
    assert sorted(names(report)) == sorted(numbered + saved)
    heads = [(gate.folder / "out" / name).read_bytes()[16:20] for name in numbered]
    assert [struct.unpack(">I", head)[0] for head in heads] == [50, 100, 150, 200, 250, 300]
    assert "<path" in (gate.folder / "out" / "after.svg").read_text()
    assert report["stderr"] == ""


def test_figures_count_against_the_caps(gate, run):
    policy = gate.write("few.toml", 'extends = "plot"\n[artifacts]\nmax_count = 2\n')
    source = "import matplotlib.pyplot as plt\nfor n in range(3): plt.figure().text(0, 0, n)"
    report = run(source, "--policy", policy)
    assert (report["status"], report["error"]["type"]) == ("output_rejected", "artifact-count")


def test_pandas_imports_matplotlib_and_openpyxl_late(gate, run):
    report = run(gate.prelude + 'df.plot()\ndf.to_excel("table.xlsx")\n')
    assert sorted(names(report)) == ["figure-1.png", "table.xlsx"]


def test_the_font_list_is_made_once(run, tmp_path, monkeypatch):
    source = "from matplotlib import font_manager\nprint(len(font_manager.get_font_names()))"
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    fonts = run(source)["stdout"]
    assert int(fonts) > 10
    (file,) = (tmp_path / "cache" / "snipgate").iterdir()
    made, content = file.stat(), file.read_bytes()
    assert run(source)["stdout"] == fonts
    assert (file.stat().st_ino, file.stat().st_mtime_ns) == (made.st_ino, made.st_mtime_ns)

    file.write_bytes(content.replace(b'"DejaVu Serif"', b'"DejaVu Sans" '))
    assert run(source)["stdout"] == fonts
    assert b'"DejaVu Serif"' in file.read_bytes()

    # No folder can be made beneath a file.
    monkeypatch.setenv("XDG_CACHE_HOME", str(file))
    assert run(source)["stdout"] == fonts


def test_ordinary_analysis_meets_no_protection(run):
    report = run(
        """
import copy, csv, dataclasses, enum, glob, os
from pathlib import Path
import numpy as np, pandas as pd, seaborn as sns
import statsmodels.api as sm, statsmodels.formula.api as smf
from sklearn import datasets
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_score

X, y = datasets.load_iris(return_X_y=True)
datasets.load_diabetes(as_frame=True)
model = copy.deepcopy(clone(KMeans(3, n_init=1)).fit(X))
scores = cross_val_score(RandomForestClassifier(3, n_jobs=2), X, y, cv=2, n_jobs=-1)
table = sm.datasets.longley.load_pandas().data
fit = smf.ols("TOTEMP ~ np.log(GNP) + C(YEAR > 1955)", table).fit()
sns.set_theme()
sns.histplot(X[:, 0], kde=True)
np.log(np.zeros(1))

class Kind(enum.Enum):
    SHEET = 1
@dataclasses.dataclass
class Output:
    path: Path
    kind: Kind = Kind.SHEET

os.makedirs("made/deep")
sheet = Output(Path("made") / "table.xlsx")
table.to_excel(sheet.path, index=False)
Path("made/deep/draft").touch()
with open(Path("made/deep/draft").rename("rows.csv"), "w", newline="") as file:
    csv.writer(file).writerow(["a"])
Path("made/deep").rmdir()
try:
    Path("rows.csv").copy("copy.csv").unlink()
except AttributeError:
    pass  # It came with Python 3.14.
result = [
    len(model.cluster_centers_), len(scores), len(fit.params),
    len(pd.read_excel(sheet.path.resolve())),
    sorted(glob.glob("**/*.*", recursive=True)), os.path.getsize("rows.csv"), os.path.exists("no"),
]
""",
        *("--profile", "analysis"),
    )
    assert sorted(names(report)) == ["figure-1.png", "made/table.xlsx", "rows.csv"]
    assert report["result"] == [3, 2, 3, 16, ["made/table.xlsx", "rows.csv"], 3, False]
    assert "RuntimeWarning: divide by zero" in report["stderr"]


def test_an_error_names_its_class_and_the_versions(run):
    report = run(
        "from sklearn.preprocessing import StandardScaler\nStandardScaler().transform([[1]])"
    )
    assert (report["error"]["type"], report["error"]["line"]) == ("NotFittedError", 2)
    assert ", sklearn 1." in report["error"]["hint"]
    assert "requests" not in report["error"]["hint"]
