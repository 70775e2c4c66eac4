"""A real PostgreSQL server on loopback, for the benchmark and the tests.

SNIPGATE_TEST_POSTGRES names the folder with its programs. By default it is Debian's newest.
"""

import itertools
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from speed.measure import BenchError

# Below those that the kernel hands out, so that one stays free while its server is down.
PORTS = range(20_000, 32_000)


def programs() -> Path:
    if named := os.environ.get("SNIPGATE_TEST_POSTGRES"):
        return Path(named)
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not found:
        raise BenchError("there is no PostgreSQL; install Debian's `postgresql`")
    return found[-1].parent


def free_port() -> int:
    while True:
        with suppress(OSError), socket.create_server(("127.0.0.1", port := secrets.choice(PORTS))):
            return port


class Postgres:
    """Each of `settings` is NAME=VALUE. Its databases belong to a role without special rights."""

    def __init__(self, *settings: str) -> None:
        self.bin = programs()
        self.port = free_port()
        self.password = secrets.token_hex()
        self.settings = [f"port={self.port}", "unix_socket_directories=", *settings]
        # It refuses to run as root.
        self.user = 65534 if os.geteuid() == 0 else None
        self.folder = Path(tempfile.mkdtemp(prefix="snipgate-postgres-", dir="/var/tmp"))
        self.numbers = itertools.count()
        (self.folder / "password").write_text(self.password)
        if self.user is not None:
            os.chown(self.folder, self.user, self.user)
        options = ["--auth=scram-sha-256", "--pwfile=password", "--username=postgres", "--no-sync"]
        if self.spawn("initdb", *options, "--encoding=UTF8", "--locale=C", "data").wait() != 0:
            raise BenchError(f"initdb failed: {(self.folder / 'log').read_text()}")
        self.start()
        self.sql(f"CREATE ROLE worker LOGIN PASSWORD '{self.password}'")

    def spawn(self, program: str, *words: str) -> subprocess.Popen[bytes]:
        with open(self.folder / "log", "ab") as log:
            return subprocess.Popen(
                [self.bin / program, *words],
                cwd=self.folder,
                env={},
                user=self.user,
                group=self.user,
                stdout=log,
                stderr=log,
            )

    def start(self) -> None:
        settings = [f"--{it}" for it in ["listen_addresses=127.0.0.1", *self.settings]]
        self.process = self.spawn("postgres", "-D", "data", *settings)
        probe = [str(self.bin / "pg_isready"), "-qh127.0.0.1", f"-p{self.port}", "-Upostgres"]
        while subprocess.run(probe).returncode != 0:
            if self.process.poll() is not None:
                raise BenchError(f"PostgreSQL did not start: {(self.folder / 'log').read_text()}")
            time.sleep(0.05)

    def stop(self, *, as_crash: bool = False) -> None:
        """After a crash, it starts by replaying its log."""
        self.process.send_signal(signal.SIGQUIT if as_crash else signal.SIGINT)
        self.process.wait()

    def signal_all(self, number: int) -> None:
        pid = self.process.pid
        os.kill(pid, number)
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            with suppress(ProcessLookupError):
                os.kill(int(child), number)

    def close(self) -> None:
        if self.process.poll() is None:
            self.signal_all(signal.SIGCONT)
            self.stop(as_crash=True)
        shutil.rmtree(self.folder)

    def url(self, database: str, user: str = "worker") -> str:
        return f"postgresql://{user}:{self.password}@127.0.0.1:{self.port}/{database}"

    def psql(self, url: str = "") -> list[str]:
        options = ["-XqAt", "--set=ON_ERROR_STOP=1"]
        return [str(self.bin / "psql"), *options, url or self.url("postgres", "postgres")]

    def sql(self, script: str, url: str = "") -> str:
        """Without a URL, as the server's owner."""
        done = subprocess.run(self.psql(url), input=script, capture_output=True, text=True)
        if done.returncode != 0:
            raise BenchError(done.stderr)
        return done.stdout.strip()

    def new_database(self, options: str = "") -> str:
        """Gives its URL."""
        name = f"store_{next(self.numbers)}"
        self.sql(f"CREATE DATABASE {name} OWNER worker {options}")
        return self.url(name)
