"""Checks Python that a model wrote, and runs it in a sandbox.

import snipgate
report = snipgate.check(code)
result = snipgate.run(code, inputs={"sales": frame})
"""

from ._answer import Answer
from ._checking import Finding, Policy, Report, check
from ._errors import Error, InputError, NoCodeError, PolicyError, UnavailableError
from ._files import TableFile
from ._native import version as _version
from ._pool import Run
from ._replies import extract
from ._result import Artifact, Failure, Result
from ._sandbox import Sandbox, run, run_async
from ._tool import Tool

__version__ = _version()
__all__ = [
    "Answer",
    "Artifact",
    "Error",
    "Failure",
    "Finding",
    "InputError",
    "NoCodeError",
    "Policy",
    "PolicyError",
    "Report",
    "Result",
    "Run",
    "Sandbox",
    "TableFile",
    "Tool",
    "UnavailableError",
    "check",
    "extract",
    "run",
    "run_async",
]
