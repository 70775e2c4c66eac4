"""Checks Python that a model wrote, and runs it in a sandbox.

import snipgate
report = snipgate.check(code)
result = snipgate.run(code, inputs={"sales": frame})
with snipgate.Session() as session:
    session.run(first_cell)
"""

from ._answer import Answer
from ._checking import Finding, Policy, Report, check
from ._errors import Error, InputError, NoCodeError, PolicyError, UnavailableError
from ._files import TableFile
from ._native import version as _version
from ._replies import extract
from ._result import Artifact, Call, Display, Failure, Result
from ._run import Run
from ._sandbox import Sandbox, run, run_async
from ._session import Session
from ._tool import Tool

__version__ = _version()
__all__ = [
    "Answer",
    "Artifact",
    "Call",
    "Display",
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
    "Session",
    "TableFile",
    "Tool",
    "UnavailableError",
    "check",
    "extract",
    "run",
    "run_async",
]
