"""Runs clang-tidy on every C++ file of a configured build, one target at a time.

    tidy.py CLANG_TIDY BUILD_FOLDER

Most of clang-tidy's time goes to library headers, so it is given the unity sources. Its static
analyzer follows the files that such a source includes only if "UnifiedSource" is in its name.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def unit_of(source: Path) -> tuple[Path, list[Path]]:
    """The file to hand to clang-tidy, and the project's files that it covers."""
    if source.parent.name != "Unity":
        return source, [source]
    included = re.findall(r'#include "(.+)"', source.read_text())
    unit = source.with_name("UnifiedSource.cpp")
    unit.write_text("".join(f'#include "{path}"  // NOLINT\n' for path in included))
    return unit, [Path(path) for path in included]


def passes(unit: Path, command: str, is_test: bool) -> bool:
    flags = [word for word in shlex.split(command) if re.match(r"-[DI]|-std|-isystem|/", word)]
    flags = [word for word in flags if not Path(word).is_file()]
    # In tests, the analyzer would spend minutes on the paths through GoogleTest's macros.
    checks = ["--checks=-clang-analyzer-*"] if is_test else []
    tool = [sys.argv[1], "--quiet", f"--config-file={ROOT / '.clang-tidy'}", *checks]
    began = time.monotonic()
    done = subprocess.run([*tool, str(unit), "--", *flags], capture_output=True, text=True)
    print(f"{time.monotonic() - began:4.0f} s  {unit.parents[1].name}", flush=True)
    if done.returncode != 0:
        print(done.stdout + done.stderr, flush=True)
    return done.returncode == 0


def main() -> int:
    listed = subprocess.check_output(["git", "ls-files", "*.c", "*.cpp"], cwd=ROOT, text=True)
    ours = {ROOT / name for name in listed.split()}
    missed = set(ours)
    jobs = []
    for entry in json.loads(Path(sys.argv[2], "compile_commands.json").read_text()):
        unit, covered = unit_of(Path(entry["file"]))
        if ours.intersection(covered):
            missed.difference_update(covered)
            jobs.append((unit, entry["command"], covered[0].is_relative_to(ROOT / "tests")))
    for path in sorted(missed):
        print(f"{path} is in no target")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda job: passes(*job), jobs))
    print(
        f"clang-tidy: {len(ours)} files in {len(jobs)} units, {results.count(False)} with findings"
    )
    return int(bool(missed) or not all(results))


if __name__ == "__main__":
    sys.exit(main())
