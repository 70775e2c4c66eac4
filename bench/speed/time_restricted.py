"""time_restricted.py ROUNDS FILE...: RestrictedPython's time to compile, best round a file."""

import json
import sys
import time
from importlib import import_module, metadata
from pathlib import Path


def main(rounds: int, paths: list[str]) -> None:
    compile_restricted = import_module("RestrictedPython").compile_restricted_exec

    def seconds(text: str) -> float:
        start = time.thread_time()
        compile_restricted(text)
        return time.thread_time() - start

    texts = [Path(path).read_text(encoding="utf-8") for path in paths]
    runs = [[seconds(text) for text in texts] for _ in range(rounds)]
    total = sum(map(min, zip(*runs, strict=True)))
    print(json.dumps({f"RestrictedPython {metadata.version('RestrictedPython')}": total}))


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
