import pytest

pytest.register_assert_rewrite("openapi", "server")

from server import HELD, TEAM, Worker  # noqa: E402


@pytest.fixture
def serve(tmp_path):
    started = []

    def start(*flags, **options):
        started.append(Worker(tmp_path, *flags, **options))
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
def worker(tmp_path_factory):
    """With the light policy, for the tests that need no settings of their own."""
    shared = Worker(
        tmp_path_factory.mktemp("light"), "--runs", "2", "--workspaces", "100", "--sessions", "100"
    )
    yield shared
    shared.stop()


@pytest.fixture(scope="session")
def plain(tmp_path_factory):
    """With the built-in profiles."""
    shared = Worker(tmp_path_factory.mktemp("plain"), config="")
    yield shared
    shared.stop()
