"""One run of `snipgate corpus fuzz` on the built-in cases."""

from __future__ import annotations

import json
import subprocess
from pathlib import Path

from .guided import cpu_seconds_of_children
from .report import Report


def fuzz(program: Path, folder: Path, inputs: int, seed: int) -> Report:
    command = [str(program), "corpus", "fuzz", "--format=json", f"--out={folder}"]
    command += [f"--runs={inputs}", f"--seed={seed}"]
    before = cpu_seconds_of_children()
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if done.returncode not in (0, 1):
        raise SystemExit(2)
    found = json.loads(done.stdout)
    remark = f"{found['cases']} cases, {found['bypasses']:,} bypasses"
    remark += f", {found['cut_into_cells']:,} cut into cells"
    report = Report(found["tried"], cpu_seconds_of_children() - before, remark)
    report.failures += [
        f"{it['case']} is {it['verdict']} after {', '.join(it['rewrites'])}: {it['file']}"
        for it in found["survivors"]
    ]
    return report
