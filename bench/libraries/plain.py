"""Plain Python's side: runs each line of its input, a snippet as JSON, and prints its `result`."""

import json
import sys

if __name__ == "__main__":
    for line in sys.stdin:
        names: dict[str, object] = {}
        exec(json.loads(line), names)
        print(json.dumps(names["result"]), flush=True)
