"""With SNIPGATE_TEST_STORE=postgres, only the store's contract is tested, and on PostgreSQL."""

import contextlib
import os

import pytest
from worker.postgres import Postgres

pytest.register_assert_rewrite("openapi", "server")

from server import HELD, TEAM, Worker  # noqa: E402

ON_POSTGRES = os.environ.get("SNIPGATE_TEST_STORE") == "postgres"
# The files whose tests must pass on either store.
CONTRACT = {"api", "approval", "callers", "records", "sessions", "workspaces"}


def pytest_collection_modifyitems(items):
    if ON_POSTGRES:
        items[:] = [
            it
            for it in items
            if it.path.stem.removeprefix("test_") in CONTRACT
            and not it.get_closest_marker("sqlite_only")
        ]


@pytest.fixture(scope="session")
def postgres():
    # No test stops the machine, and what a process has written outlasts its crash.
    with contextlib.closing(Postgres("fsync=off")) as server:
        yield server


@pytest.fixture(scope="session")
def new_store(request):
    """Gives the URL of an empty database, or None for SQLite."""
    return request.getfixturevalue("postgres").new_database if ON_POSTGRES else lambda: None


@pytest.fixture
def store(new_store):
    return new_store()


@pytest.fixture
def serve(tmp_path, store):
    started = []

    def start(*flags, **options):
        started.append(Worker(tmp_path, *flags, store=store, **options))
        return started[-1]

    yield start
    for it in started:
        it.stop()


@pytest.fixture
def team(serve, tmp_path):
    """Starts a worker with named callers, an approver and a monitor."""
    (tmp_path / "held.toml").write_text(HELD)
    return lambda *flags, **options: serve(*flags, config=TEAM, **options)


@pytest.fixture(scope="session")
def worker(tmp_path_factory, new_store):
    """With the light policy, for the tests that need no settings of their own."""
    flags = ("--runs", "2", "--workspaces", "100", "--sessions", "100")
    shared = Worker(tmp_path_factory.mktemp("light"), *flags, store=new_store())
    yield shared
    shared.stop()


@pytest.fixture(scope="session")
def plain(tmp_path_factory, new_store):
    """With the built-in profiles."""
    shared = Worker(tmp_path_factory.mktemp("plain"), config="", store=new_store())
    yield shared
    shared.stop()
