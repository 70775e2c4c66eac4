"""The false-refusal benchmark on transcripts in DACO's format, written for the purpose."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from refusals.corpus import HELD_OUT, TUNING, part_of
from refusals.daco import daco_source
from refusals.measure import outcomes_of_turns
from refusals.profiles import ANALYSIS

FAILURE = "Traceback (most recent call last):\nZeroDivisionError"
WRONG = "import math\nn = math.in_no_table"


def conversation(table, number, *turns):
    messages = [{"role": "human", "content": "```python\nnot a turn\n```"}]
    for code in turns:
        messages.append({"role": "assistant", "content": f"A step.\n```python\n{code}\n```\n"})
        messages.append({"role": "human", "content": FAILURE if "1 / 0" in code else "Output"})
    messages.append({"role": "assistant", "content": "A report."})
    return {"table_id": table, "data_id": f"{table}||{number}", "messages": messages}


def checkout(gate, *conversations):
    gate.write("code/utils.py", "1 / 0\nSTARTING_CODE = 'import pandas\\nfirst = get_database()'\n")
    gate.write("data/test.json", json.dumps(conversations))
    return gate.folder


def kinds(gate, *conversations):
    source = daco_source(checkout(gate, *conversations))
    outcomes = outcomes_of_turns(Path(gate.program), ANALYSIS, source)
    return [it.kind if it.findings or it.uses else "allowed" for it in outcomes]


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        (["n = pandas.Series([db, first])", "print(n)"], ["allowed", "allowed"]),
        ([WRONG, "m = n", "print(m)", "print(1)"], ["wrong", "wrong", "wrong", "allowed"]),
        (["import socket\nn = 1", "m = n", "print(m)"], ["right", "right", "right"]),
        (["n = 1\n1 / 0", "print(n)"], ["allowed", "right"]),
        (["import os", "print(1)\nos.system('true')"], ["allowed", "right"]),
    ],
)
def test_a_turn_is_judged_with_those_before_it(gate, turns, expected):
    assert kinds(gate, conversation("t", 0, *turns)) == expected


def test_conversations_share_nothing(gate):
    both = conversation("t", 0, "n = 1"), conversation("t", 1, "print(n)")
    assert kinds(gate, *both) == ["allowed", "right"]


def bench(gate, *words):
    command = [gate.root / "bench" / "false-refusals", sys.executable, "--program", gate.program]
    return subprocess.run([*command, "--source", "daco", *words], capture_output=True, text=True)


def test_command_splits_by_table_and_gates_notebook(gate):
    tables = {part_of(f"daco.t{number}"): f"t{number}" for number in range(20)}
    folder = checkout(
        gate,
        *(conversation(tables[HELD_OUT], number, "n = db", "print(n)") for number in range(5)),
        conversation(tables[TUNING], 0, "import socket", "print 1"),
    )
    done = bench(gate, "--daco", folder)
    assert done.returncode == 0, done.stderr
    assert "notebook, held-out part, transcripts: 0/10 (0.00%) meets the 0.2% target" in done.stdout
    assert "notebook, held-out part, notebook libraries: not measured" in done.stdout
    assert f"daco.{tables[TUNING]}|0|1: right (analysis, tuning" in done.stdout


def test_command_names_a_folder_that_is_no_checkout(gate):
    for words, message in (([], "needs --daco"), (["--daco", gate.folder], "is not a checkout")):
        done = bench(gate, *words)
        assert (done.returncode, message in done.stderr) == (2, True)
