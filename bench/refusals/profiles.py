"""The profiles that are measured, written down apart from snipgate's own files."""

from dataclasses import dataclass

from .corpus import ANALYSIS_SOURCES, NOTEBOOK_LIBRARIES, SOURCES

COMPUTING = frozenset({"numpy", "pandas", "scipy"})
DRAWING = COMPUTING | {
    *("matplotlib", "mpl_toolkits", "cycler", "seaborn", "sklearn", "statsmodels"),
    *("io", "IPython.display", "IPython.core.display"),
}


@dataclass(frozen=True)
class Target:
    """The largest share of the ordinary examples in some sources that may be wrongly refused."""

    label: str
    sources: tuple[str, ...]
    most: float


@dataclass(frozen=True)
class Profile:
    name: str
    libraries: frozenset[str]  # Beyond the pure standard library.
    max_characters: int | None = None
    classes: bool = False
    draws: bool = False
    writes: bool = False
    reads: bool = False
    # It leaves the rest to the kernel, and withholds only what can never work in the sandbox.
    lenient: bool = False
    predefined: frozenset[str] = frozenset()
    sources: tuple[str, ...] = ANALYSIS_SOURCES  # The part of the corpus that it is meant for.
    # Without the transcripts, which are so plain that they would hide a miss.
    targets: tuple[Target, ...] = (Target("library examples", ANALYSIS_SOURCES, 0.005),)
    settings: str = ""  # TOML that changes the built-in profile for the measurement.


ANALYSIS = Profile(
    "analysis",
    DRAWING
    | {"pyarrow", "openpyxl", "dateutil", "os", "pathlib", "glob", "sys", "traceback", "logging"},
    max_characters=256 * 1024,
    classes=True,
    draws=True,
    writes=True,
    reads=True,
    sources=(*ANALYSIS_SOURCES, "daco"),
)
NOTEBOOK = Profile(
    "notebook",
    ANALYSIS.libraries | {*NOTEBOOK_LIBRARIES, "joblib"},
    lenient=True,
    predefined=frozenset({"pd", "np", "plt", "display"}),
    sources=SOURCES,
    targets=(
        Target("all sources", SOURCES, 0.002),
        Target("notebook libraries", NOTEBOOK_LIBRARIES, 0.002),
        Target("transcripts", ("daco",), 0.002),
    ),
)
PLOT = Profile("plot", DRAWING, max_characters=64 * 1024, classes=True, draws=True, writes=True)
# Examples type in their data and assign no `df`, which is what these two rules exist to refuse.
DATA = Profile(
    "data",
    COMPUTING,
    max_characters=6000,
    sources=tuple(COMPUTING),
    settings='[literals]\nenabled = false\n[result]\ndf = "optional"\n',
)
PROFILES = {profile.name: profile for profile in (NOTEBOOK, ANALYSIS, PLOT, DATA)}
