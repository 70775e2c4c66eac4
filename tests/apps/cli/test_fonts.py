"""Charts use the machine's fonts. These need one for Chinese, such as fonts-wqy-microhei."""

import shutil
from pathlib import Path

import pytest

import snipgate

DRAW = """
import io
import matplotlib.pyplot as plt
def draw(text, format="png", **font):
    figure = plt.figure(figsize=(1, 0.5))
    figure.text(0.1, 0.3, text, **font)
    picture = io.BytesIO()
    figure.savefig(picture, format=format)
    plt.close(figure)
    return picture.getvalue()
"""
NO_FONT = "No installed font has"


@pytest.fixture
def session(python):
    with snipgate.Session("analysis", python=python) as it:
        assert it.run(DRAW).ok
        yield it


def test_labels_are_drawn_whichever_font_is_named(session):
    latin = session.run("latin = draw('Sales')")
    for settings, font in [
        ("pass", ""),
        ("plt.rcParams['font.sans-serif'] = ['SimHei']", ""),
        ("plt.rcParams['font.family'] = 'Microsoft YaHei'", "weight='bold'"),
        ("plt.style.use('classic')", "fontname='SimSun'"),
        ("plt.rcdefaults()", "fontproperties='SimHei'"),
        (
            "from matplotlib.font_manager import FontProperties, fontManager",
            "font=FontProperties(fname='a.ttf')",
        ),
        (
            "fontManager.addfont('/usr/share/fonts/absent/a.ttc')",
            "font=FontProperties(fname='/usr/share/fonts/absent/a.ttc')",
        ),
    ]:
        # Two boxes would look the same.
        done = session.run(f"""{settings}
pairs = [("北", "南"), ("あ", "い"), ("한", "글"), ("$x$北", "$x$南")]
result = [draw(a, {font}) != draw(b, {font}) for a, b in pairs]""")
        assert (done.result, done.stderr) == ([True] * 4, ""), (settings, done.error)
    done = session.run("""
result = [b"/Type3" in draw("北", "pdf"), b"DejaVu" not in draw("北", "svg"),
          draw("Sales") == latin, draw("Sales", family="DejaVu Serif") != latin]""")
    assert (done.result, latin.stderr + done.stderr) == ([True] * 4, "")


def test_a_font_of_the_system_can_be_named_by_its_path(session):
    font = next(Path("/usr/share/fonts").rglob("DejaVuSerif.ttf"))
    done = session.run(f"""
from matplotlib.font_manager import FontProperties
result = FontProperties(fname="{font}").get_name()""")
    assert done.result == "DejaVu Serif", done.feedback()


def test_many_fonts_do_not_use_up_the_descriptors(session):
    done = session.run("""
from matplotlib.font_manager import get_font_names
figure = plt.figure(figsize=(1, 1))
for name in sorted(get_font_names())[:20]:
    for text in "北", "$x$北":
        figure.text(0, 0, text, family=name)""")
    assert (done.ok, len(done.figures)) == (True, 1), done.error


def test_one_line_says_that_no_font_has_a_character(session):
    # Unicode has assigned neither.
    for source in r"draw('\u0378'), draw('\u0379', 'pdf')", r"draw('$x$ \u0378')":
        done = session.run(f"import warnings\nwarnings.simplefilter('ignore')\npictures = {source}")
        (line,) = done.stderr.splitlines()
        assert line.startswith(NO_FONT) and "U+0378" in line


def test_a_users_fonts_are_found_and_nothing_else_of_the_home(gate, monkeypatch):
    home, font = gate.folder / "home", next(Path("/usr/share/fonts").rglob("DejaVuSerif.ttf"))
    secrets = [home / "secret.txt", home / "project/secret.txt", home / "project/disguised.ttf"]
    for path in *secrets, home / ".local/share/fonts/deep/broken.ttf":
        gate.write(path, "canary")
    shutil.copy(font, home / "project/behind-a-link.ttf")
    (home / ".fonts").symlink_to(home / "project")
    (home / ".local/share/fonts/link.ttf").symlink_to(secrets[0])
    secrets += [home / ".fonts/secret.txt", home / ".local/share/fonts/link.ttf"]
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("XDG_CACHE_HOME", str(gate.folder / "cache"))
    # The kernel alone.
    policy = gate.write("p.toml", 'extends = "analysis"\nguard.trips = []')
    source = f"""
from matplotlib.font_manager import fontManager
print(sorted(it.fname.rpartition("/")[2] for it in fontManager.ttflist if "/home/" in it.fname))
for path in {[str(it).split("/") for it in secrets]}:
    try:
        print(open("/".join(path)).read())
    except OSError:
        pass
"""

    def printed():
        words = "run", "--policy", policy, "--python", "/usr/bin/python3"
        return gate.json(*words, gate.write("fonts.py", source))[1]["stdout"]

    assert printed() == "['behind-a-link.ttf']\n"
    shutil.copy(font, home / ".local/share/fonts/deep/added.ttf")
    (home / "project/behind-a-link.ttf").unlink()
    assert printed() == "['added.ttf']\n"
