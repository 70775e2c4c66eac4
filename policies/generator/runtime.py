"""Starts the survey in another interpreter."""

import json
import os
import subprocess
from pathlib import Path
from typing import cast

from generator.library import TableError
from generator.survey import Survey


def survey_runtime(python: str, libraries: Path, only: list[str]) -> Survey:
    """Surveys what `python` can import; PYTHONPATH counts, and the current folder does not."""
    package_parent = str(Path(__file__).resolve().parent.parent)
    search = os.pathsep.join(filter(None, [package_parent, os.environ.get("PYTHONPATH")]))
    try:
        done = subprocess.run(
            [python, "-B", "-P", "-m", "generator.survey", str(libraries), *only],
            env={**os.environ, "PYTHONPATH": search},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=True,
        )
        return cast(Survey, json.loads(done.stdout))
    except subprocess.CalledProcessError as error:
        raise TableError(f"{python} failed:\n{error.stderr}") from error
    except (OSError, json.JSONDecodeError) as error:
        raise TableError(f"{python} gave no survey: {error}") from error
