"""The completion scripts, in the real shells."""

import os
import subprocess
from pathlib import Path

import pytest

CASES = [
    ("pol", {"policy"}),
    ("policy p", {"prompt"}),
    ("check --form", {"--format"}),
    ("check --format sa", {"sarif"}),
    ("corpus run --format h", {"html"}),
    ("run --profile re", {"research"}),
    ("policy diff data pl", {"plot", "plan.toml"}),
    ("explain private-", {"private-attribute"}),
    ("corpus run --class raw", {"raw-memory"}),
    ("check --no-marks pla", {"plan.toml"}),
    ("check --jobs pla", set()),
    ("completions z", {"zsh"}),
]


@pytest.fixture
def shell(gate):
    gate.write("plan.toml", "")
    folder = Path(gate.program).parent
    environment = {"PATH": f"{folder}:{os.environ['PATH']}", "HOME": str(gate.folder)}
    return {"cwd": gate.folder, "env": {**environment, "TERM": "dumb"}}


@pytest.mark.parametrize(("typed", "offered"), CASES)
def test_bash(shell, typed, offered):
    script = f"""source <(snipgate completions bash)
        COMP_WORDS=(snipgate {typed}); COMP_CWORD={len(typed.split())}
        $(complete -p snipgate | cut -d' ' -f3); echo "${{COMPREPLY[@]}}" """
    assert (
        set(subprocess.check_output(["bash", "-c", script], text=True, **shell).split()) == offered
    )


@pytest.mark.parametrize(("typed", "offered"), CASES)
def test_fish(shell, typed, offered):
    script = f"snipgate completions fish | source; complete -C 'snipgate {typed}'"
    output = subprocess.check_output(["fish", "--no-config", "-c", script], text=True, **shell)
    words = {line.split("\t")[0] for line in output.splitlines()}
    assert {word for word in words if word.startswith(typed.split()[-1])} == offered


def test_zsh(shell, gate, terminal):
    """It completes only on a terminal, so each line is typed, completed and written to a file."""
    unique = [(typed, *offered) for typed, offered in CASES if len(offered) == 1]
    keys = "autoload compinit; compinit -uD; source <(snipgate completions zsh)\n"
    keys += "".join(f"snipgate {typed}\t\x01echo >>lines \n" for typed, _ in unique)
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], terminal)
    terminal.type(f"{keys}exit\n")
    words = ["zsh", "-fi", "-o", "emacs"]
    subprocess.run(words, start_new_session=True, timeout=60, **streams, **shell)
    lines = (gate.folder / "lines").read_text().splitlines()
    assert [line.split()[-1] for line in lines] == [word for _, word in unique]


def test_another_shell_is_refused(gate):
    done = gate("completions", "csh")
    assert (done.returncode, "bash" in done.stderr) == (2, True)
