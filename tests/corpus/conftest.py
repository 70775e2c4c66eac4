import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest

TABLE = 'import pandas as pd\ndf = pd.DataFrame({"a": range(3)})\n'


@pytest.fixture
def write_case(gate):
    """Writes `cases/NAME.toml`, whose source follows a valid table unless `table` is false."""

    def write(name, canary, body, table=True, weakness="mine", **keys):
        keys |= {"class": weakness, "cause": "A test.", "canary": canary}
        keys["source"] = (TABLE if table else "") + body + "\n"
        lines = [f"{key} = {json.dumps(value)}\n" for key, value in keys.items()]
        return gate.write(f"cases/{name}.toml", "".join(lines))

    return write


@pytest.fixture
def write_cells(gate):
    """Writes `cases/NAME.toml`. A cell is its source, or how it ends and its source."""

    def write(name, canary, *cells, **keys):
        keys |= {"class": "mine", "cause": "A test.", "canary": canary}
        lines = [f"{key} = {json.dumps(value)}" for key, value in keys.items()]
        for cell in cells:
            ends, source = ("completed", cell) if isinstance(cell, str) else cell
            lines += ["[[cells]]", f'ends = "{ends}"', f"source = {json.dumps(source)}"]
        return gate.write(f"cases/{name}.toml", "\n".join(lines))

    return write


@pytest.fixture
def public_folder(gate):
    """One that any user can write, with a copy of the program."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        os.chmod(name, 0o777)
        shutil.copy(gate.program, Path(name, "snipgate"))
        yield Path(name)
