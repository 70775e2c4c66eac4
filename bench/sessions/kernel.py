"""Runs cells in an unconfined Jupyter kernel, with its default settings."""

import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from speed.measure import BenchError

# Runs a cell, and gives the text of each value that it shows.
RunCell = Callable[[str], list[str]]


@contextmanager
def kernel() -> Iterator[RunCell]:
    try:
        import_module("ipykernel")
        start_new_kernel = import_module("jupyter_client.manager").start_new_kernel
    except ImportError as error:
        raise BenchError(f"install ipykernel and jupyter_client: {error}") from error
    manager, client = start_new_kernel(stderr=subprocess.DEVNULL)

    def run_cell(code: str) -> list[str]:
        messages: list[Any] = []
        reply = client.execute_interactive(code, output_hook=messages.append, timeout=300)
        if reply["content"]["status"] != "ok":
            raise BenchError(f"a cell failed in the kernel: {reply['content']}")
        values = [it for it in messages if it["msg_type"] == "execute_result"]
        return [it["content"]["data"]["text/plain"] for it in values]

    try:
        yield run_cell
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
