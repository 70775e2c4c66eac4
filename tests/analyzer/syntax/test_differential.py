"""snipgate reads programs as each runtime's `compile` and `ast` do."""

from __future__ import annotations

import json
import os
import subprocess
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pytest

RUNTIMES = os.environ.get("SNIPGATE_TEST_RUNTIMES", "/usr/bin/python3").split(":")
RUNTIMES += filter(None, [os.environ.get("SNIPGATE_TEST_NEWEST")])
JOBS = [("library",), ("embedded", "mutations", "generated")]
RANDOM_PROGRAMS = 6500

Reports = dict[tuple[str, str], Future[Any]]


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def run_comparison(runtime: str, arguments: list[str]) -> Any:
    script = str(Path(__file__).with_name("compare.py"))
    return json.loads(
        output_of(runtime, "-B", script, os.environ["SNIPGATE_DUMP_TREE"], *arguments)
    )


@pytest.fixture(scope="module")
def reports() -> Iterator[Reports]:
    # Some builds ship no test suite, so each runtime also gets the language tests of the others.
    query = "import sysconfig; print(sysconfig.get_path('stdlib'))"
    options = [f"--suite={output_of(runtime, '-c', query).strip()}" for runtime in RUNTIMES]
    options.append(f"--count={RANDOM_PROGRAMS}")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        started: Reports = {}
        for names in JOBS:
            for runtime in RUNTIMES:
                job = pool.submit(run_comparison, runtime, [*names, *options])
                started.update({(runtime, name): job for name in names})
        yield started


# Generated programs often have several errors, so which comes first is not measured.
@pytest.mark.parametrize(
    ("name", "least_valid", "least_invalid", "line_agreement"),
    [
        ("library", 500, 0, 1.0),
        ("embedded", 2000, 2000, 0.995),
        ("mutations", 1000, 1000, 0.99),
        ("generated", 1000, 1000, 0.0),
    ],
)
@pytest.mark.parametrize("runtime", RUNTIMES)
def test_agrees_with_cpython(
    reports: Reports,
    runtime: str,
    name: str,
    least_valid: int,
    least_invalid: int,
    line_agreement: float,
) -> None:
    report = reports[runtime, name].result()[name]
    print(runtime, name, {key: value for key, value in report.items() if type(value) is not list})
    assert report["disagreements"] == []
    too_few = "too few programs: is CPython's test suite (libpython3.11-testsuite) installed?"
    assert report["valid"] >= least_valid, too_few
    assert report.get("invalid", 0) >= least_invalid, too_few
    needed = line_agreement * report.get("lines compared", 0)
    assert report.get("lines equal", 0) >= needed, report["other lines"][:20]
