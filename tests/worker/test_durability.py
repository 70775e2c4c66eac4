"""What reaches the disk, and when, while other processes read the store."""

import contextlib
import re
from pathlib import Path

import pytest
from server import eventually

# It is recorded, and needs no sandbox.
DENIED = "import sys"


@pytest.fixture
def traced(serve, tmp_path):
    """Starts a worker whose writes and syncs are listed in the file `trace`."""
    # With -D the worker stays the test's child, and the tracer ends with it.
    wrapper = ["strace", "-Dfy", "-o", tmp_path / "trace", "-e", "trace=pwrite64,fsync,fdatasync"]
    return lambda *flags: serve(*flags, wrapper=wrapper)


def log_is_synced(worker):
    calls = re.findall(r"(\w+)\(\d+<[^>]*/snipgate.db-wal>", (worker.folder / "trace").read_text())
    return calls[-1] != "pwrite64"


@contextlib.contextmanager
def reading(worker):
    """Holds one view of the store, as a backup does."""
    with worker.sqlite() as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM records")
        yield reader


def test_an_open_reader_does_not_keep_records_from_the_disk(traced):
    worker = traced()
    with reading(worker) as reader:
        for _ in range(3):
            assert worker.run(DENIED).status == 200
            eventually(lambda: log_is_synced(worker))
        assert reader.execute("SELECT count(*) FROM records").fetchone() == (0,)


def test_a_worker_that_stops_syncs_first(traced):
    worker = traced("--sync-seconds", "3600")
    with reading(worker):
        assert worker.run(DENIED).status == 200
        worker.process.terminate()
        assert worker.process.wait(60) == 0
        eventually(lambda: log_is_synced(worker))


def test_the_worker_has_one_connection_so_no_checkpoint_races_a_commit(serve):
    worker = serve()
    files = []
    for descriptor in Path(f"/proc/{worker.process.pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            files.append(descriptor.readlink().name)
    assert files.count("snipgate.db") == 1


def test_a_backup_of_a_store_in_use_is_whole(serve, tmp_path):
    worker = serve()
    for _ in range(20):
        worker.run(DENIED)
    with reading(worker) as reader:
        worker.run(DENIED)
        reader.rollback()
        reader.execute("VACUUM INTO ?", [str(tmp_path / "copy")])
    records = worker.records()
    worker.stop()
    for path in worker.state.glob("snipgate.db*"):
        path.unlink()
    (tmp_path / "copy").rename(worker.state / "snipgate.db")
    worker.start()
    assert len(records) == 21 and worker.records() == records
