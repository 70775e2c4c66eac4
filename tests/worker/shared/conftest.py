"""Several workers on one PostgreSQL database."""

import contextlib
import itertools

import pytest
from server import HELD, TOKEN, Client, Worker
from worker.postgres import Postgres

APPROVER = "the-token-of-the-approver"
SETTINGS = """
profiles = ["light", "held"]
policies = {light = "light.toml", held = "held.toml"}
"""


class Member(Worker):
    @property
    def approver(self):
        return Client(self.port, APPROVER)


class Cluster:
    def __init__(self, folder, server):
        self.folder, self.server, self.url = folder, server, server.new_database()
        self.workers, self.numbers = [], itertools.count()

    def add(self, *flags, held=HELD, state=None, **variables):
        """Each has a folder of its own, as on a machine of its own."""
        folder = self.folder / f"worker-{next(self.numbers)}"
        folder.mkdir()
        (folder / "held.toml").write_text(held)
        variables = {"SNIPGATE_TOKEN": TOKEN, "SNIPGATE_APPROVER_TOKEN": APPROVER} | variables
        worker = Member(
            folder, *flags, config=SETTINGS, environment=variables, store=self.url, state=state
        )
        self.workers.append(worker)
        return worker

    def sql(self, script):
        return self.server.sql(f"SET search_path = snipgate; {script}", self.url)

    def close(self):
        for worker in self.workers:
            worker.stop()


@pytest.fixture
def cluster(tmp_path, postgres):
    with contextlib.closing(Cluster(tmp_path, postgres)) as it:
        yield it


@pytest.fixture(scope="session")
def second_postgres():
    with contextlib.closing(Postgres("fsync=off")) as server:
        yield server


@pytest.fixture
def shaky(tmp_path, second_postgres):
    """A cluster whose server a test may stop."""
    with contextlib.closing(Cluster(tmp_path, second_postgres)) as it:
        yield it
    if second_postgres.process.poll() is not None:
        second_postgres.start()


@pytest.fixture(scope="session")
def three(tmp_path_factory, postgres):
    """For the tests that need no settings of their own, and stop no worker."""
    with contextlib.closing(Cluster(tmp_path_factory.mktemp("three"), postgres)) as it:
        yield [it.add("--runs", "2") for _ in range(3)]
