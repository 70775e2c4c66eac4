"""Tokens that change while the worker runs."""

import os

from server import DRAW, Client, eventually

OLD, NEW = "the-old-token-of-ann", "the-new-token-of-ann"
CONFIG = """
policy = "light.toml"
callers.ann.token_file = "ann.token"
callers.bo = {}
"""


def valid(worker, *tokens):
    return [it for it in tokens if Client(worker.port, it).check("").status == 200]


def test_a_token_is_rotated_without_a_restart(serve, tmp_path):
    path = tmp_path / "ann.token"
    path.write_text(OLD)
    worker = serve(config=CONFIG)
    answer = Client(worker.port, OLD).run(DRAW, job_id="j")
    Client(worker.port, OLD).result("n = 1", session="s")
    # As Notepad saves it.
    path.write_bytes(f"\ufeff{OLD}\r\n{NEW}\r\n\r\n".encode())
    eventually(lambda: valid(worker, OLD, NEW) == [OLD, NEW])
    # As Kubernetes changes a Secret.
    (tmp_path / "next").write_text(NEW + "\n")
    (tmp_path / "link").symlink_to("next")
    os.replace(tmp_path / "link", path)
    eventually(lambda: valid(worker, OLD, NEW) == [NEW])
    assert Client(worker.port, NEW).run(DRAW, job_id="j").raw == answer.raw
    assert Client(worker.port, NEW).result("result = n", session="s") == 1
    assert "token-of-ann" not in (tmp_path / "log").read_text()


def test_a_token_file_that_cannot_be_used_lets_nobody_in(serve, tmp_path):
    path = tmp_path / "ann.token"
    path.write_text(OLD)
    worker = serve(config=CONFIG)
    bo = worker.client("caller", "bo").token

    def is_logged(words):
        return any(words in (it["error"] or "") for it in worker.log("token-changed"))

    for change, words, left in (
        (lambda: path.write_text(""), "must hold one token", [bo]),
        (path.unlink, "No such file", [bo]),
        (lambda: path.write_text(bo), "also that of", []),
    ):
        change()
        eventually(lambda words=words: is_logged(words))
        assert valid(worker, OLD, bo) == left
    path.write_text(NEW)
    eventually(lambda: valid(worker, OLD, NEW, bo) == [NEW, bo])
