"""The builtins that the `site` module would add, which the interpreter starts without."""

import sys
from typing import Any


def show_help(subject: object = None) -> None:
    import pydoc

    print(pydoc.plain(pydoc.render_doc(subject, "Help on %s:")))


def install(builtins: dict[str, Any]) -> None:
    builtins.update(exit=sys.exit, quit=sys.exit, help=show_help)
