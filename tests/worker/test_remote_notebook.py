"""`snipgate run NOTEBOOK.ipynb` on the remote backend."""

import json

from server import ENVIRONMENT, LIGHT, TOKEN


def test_a_remote_notebook_equals_a_local_one(gate, worker):
    sources = [
        "text = open('data/a.txt').read() * n",
        "open('b.txt', 'w').write(text)\ntext",
        "1 / 0",
        "text",
    ]
    cells = [{"cell_type": "code", "source": it} for it in sources]
    gate.write("data/a.txt", "é")
    words = ["run", "--policy", gate.write("light.toml", LIGHT), "--file", "data", "--value", "n=2"]
    words += ["--out", "out", gate.write("book.ipynb", json.dumps({"cells": cells}))]
    environment = ENVIRONMENT | {"SNIPGATE_WORKER": worker.url, "SNIPGATE_TOKEN": TOKEN}
    status, far = gate.json(*words, "--backend", "remote", env=environment)
    assert (status, (gate.folder / "out/b.txt").read_text()) == (4, "éé")
    assert [it["status"] for it in far["cells"]] == ["ok", "ok", "error", "not_run"]
    _, near = gate.json(*words, env=environment)
    for cell in far["cells"][:3] + near["cells"][:3]:
        del cell["timings"], cell["peak_memory_bytes"]
    assert far == near
