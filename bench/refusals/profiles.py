"""The profiles that are measured, written down apart from snipgate's own files."""

from dataclasses import dataclass

COMPUTING = frozenset({"numpy", "pandas", "scipy"})
DRAWING = COMPUTING | {"matplotlib", "mpl_toolkits", "cycler", "seaborn", "sklearn", "statsmodels"}


@dataclass(frozen=True)
class Profile:
    name: str
    libraries: frozenset[str]  # Beyond the pure standard library.
    max_characters: int
    classes: bool = False
    draws: bool = False
    writes: bool = False
    reads: bool = False
    sources: frozenset[str] | None = None  # The part of the corpus that it is meant for.
    settings: str = ""  # TOML that changes the built-in profile for the measurement.


ANALYSIS = Profile(
    "analysis",
    DRAWING | {"io", "pyarrow", "openpyxl", "os", "pathlib", "glob"},
    max_characters=256 * 1024,
    classes=True,
    draws=True,
    writes=True,
    reads=True,
)
PLOT = Profile(
    "plot", DRAWING | {"io"}, max_characters=64 * 1024, classes=True, draws=True, writes=True
)
# Examples type in their data and assign no `df`, which is what these two rules exist to refuse.
DATA = Profile(
    "data",
    COMPUTING,
    max_characters=6000,
    sources=COMPUTING,
    settings='[literals]\nenabled = false\n[result]\ndf = "optional"\n',
)
PROFILES = {profile.name: profile for profile in (ANALYSIS, PLOT, DATA)}
