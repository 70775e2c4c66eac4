"""The command line of scripts/generate-tables."""

import argparse
import sys
from pathlib import Path

from generator.library import TableError, read_libraries
from generator.merge import merge
from generator.render import render
from generator.runtime import survey_runtime


def generate(policies: Path, pythons: list[str], only: list[str]) -> dict[Path, str]:
    """The text that each file in members/ should have."""
    libraries = read_libraries(policies / "libraries", only)
    surveys = [survey_runtime(python, policies / "libraries", only) for python in pythons]
    return {
        policies / "members" / f"{name}.toml": render(table)
        for name, table in merge(libraries, surveys).items()
        if name in only or not only
    }


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="generate-tables",
        description="List the members of the modules on offer, as the union over the interpreters.",
    )
    parser.add_argument("pythons", metavar="PYTHON", nargs="+", help="an interpreter to survey")
    parser.add_argument(
        "--check", action="store_true", help="write nothing; exit with 1 if a file would change"
    )
    parser.add_argument(
        "--policies",
        metavar="DIR",
        type=Path,
        default=Path(__file__).resolve().parent.parent,
        help="the folder that holds libraries/ and members/",
    )
    parser.add_argument(
        "--only", metavar="NAME", action="append", default=[], help="write this table alone"
    )
    options = parser.parse_args()
    try:
        files = generate(options.policies, options.pythons, options.only)
    except TableError as error:
        print(f"generate-tables: {error}", file=sys.stderr)
        return 2
    stale = [
        path for path, text in files.items() if not path.exists() or path.read_text("utf-8") != text
    ]
    for path in stale:
        if not options.check:
            path.parent.mkdir(exist_ok=True)
            path.write_text(files[path], encoding="utf-8")
        print(f"{path} is out of date" if options.check else f"wrote {path}")
    return 1 if options.check and stale else 0


if __name__ == "__main__":
    sys.exit(main())
