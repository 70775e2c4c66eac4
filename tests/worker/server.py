"""A real `snipgate serve` on loopback, and a client that validates every response."""

import contextlib
import http.client
import http.server
import json
import os
import socket
import sqlite3
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import openapi

PROGRAM = os.environ.get("SNIPGATE_PROGRAM", str(Path(__file__).parents[2] / "build/snipgate"))
TOKEN = "the-token-of-the-default-caller"
ENVIRONMENT = {key: it for key, it in os.environ.items() if not key.startswith("SNIPGATE_")} | {
    "SNIPGATE_PYTHON": "/usr/bin/python3"
}
# It loads no library, so its interpreter starts at once, and leaves the guarding to the kernel.
LIGHT = """
[imports]
allow = ["os", "random", "time"]
[members]
allow = ["os.remove", "os.rename"]
[guard]
trips = []
[capabilities]
grant = ["read-file", "write-file"]
[literals]
enabled = false
[result]
df = "ignored"
value = "optional"
[output]
max_characters = 1000
error_messages = true
[limits]
wall_seconds = 120
cpu_seconds = 120
"""
TEAM = """
format = 1
profiles = ["light"]
[policies]
light = "light.toml"
held = "held.toml"
[callers.ann]
profiles = ["light", "held"]
[callers.bo]
[callers.daily]
runs_per_day = 2
[callers.hasty]
runs_per_minute = 2
[approvers.ops]
[monitors.graphs]
"""
HELD = LIGHT + "[approval]\nrequired = true\n[text]\ndeny = ['draft']\n"
HELD += "[rules.text-pattern]\nseverity = 'warning'\n"
SLEEP = "import time\ntime.sleep(100)"
# No two runs give the same.
DRAW = "import random\nresult = random.random()"


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def descendants(pid):
    found = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in map(int, listing.read_text().split()):
            found += [child, *descendants(child)]
    return found


def refused(folder, *flags, **variables):
    command = [PROGRAM, "serve", *flags]
    defaults = {"SNIPGATE_STATE": "state", "SNIPGATE_LISTEN": "127.0.0.1:0", "SNIPGATE_WARM": "0"}
    environment = ENVIRONMENT | defaults | variables
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 2, done.stderr
    return done.stderr


def stored_as_version_1(folder):
    (folder / "state").mkdir(parents=True)
    with contextlib.closing(sqlite3.connect(folder / "state/snipgate.db")) as database:
        database.executescript(Path(__file__).with_name("store-version-1.sql").read_text())


@contextlib.contextmanager
def fake_worker(handle):
    """`handle` turns a body, or a path, into (status, headers, body), or None to hang up."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.do_POST()

        def do_DELETE(self):
            self.do_POST()

        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = handle(json.loads(body) if body else self.path)
            if reply:
                status, headers, body = reply
                self.send_response_only(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@dataclass
class Response:
    status: int
    headers: http.client.HTTPMessage
    raw: bytes

    @property
    def body(self):
        is_json = self.headers.get_content_type() == "application/json"
        return json.loads(self.raw) if is_json else self.raw.decode(errors="replace")

    @property
    def error_type(self):
        return self["error"]["type"] if self.status >= 400 else None

    def __getitem__(self, key):
        return self.body[key]


@dataclass
class Client:
    port: int
    token: str | None

    def __call__(self, method, path, body=None, **options):
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        sent = body if isinstance(body, dict) else None
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            data = body if sent is None else json.dumps(sent).encode()
            connection.request(method, path, data, headers | options.get("headers", {}))
            received = connection.getresponse()
            response = Response(received.status, received.headers, received.read())
        finally:
            connection.close()
        openapi.validate(method, path, sent, response)
        return response

    def check(self, source, **fields):
        return self("POST", "/v1/check", {"source": source, **fields})

    def run(self, source, **fields):
        return self("POST", "/v1/run", {"source": source, **fields})

    def result(self, source, **fields):
        response = self.run(source, **fields)
        assert response.status == 200 and response["status"] == "ok", response.raw
        return response["result"]

    def job(self, job_id):
        return self("GET", f"/v1/jobs/{job_id}")

    def cancel(self, job_id):
        return self("POST", f"/v1/jobs/{job_id}/cancel")

    def session(self, name):
        return self("GET", f"/v1/sessions/{name}")

    def ended(self, job_id):
        return eventually(lambda: self.job(job_id)["answer"])

    def occupy(self, job_id, **fields):
        """Starts a run that lasts until it is cancelled."""
        assert self.run(SLEEP, job_id=job_id, wait=False, **fields).status == 202
        eventually(lambda: self.job(job_id)["state"] == "running")


class Worker(Client):
    """`config` is a settings file, in which `light.toml` and `NAME.token` can be named."""

    def __init__(
        self, folder, *flags, config=None, environment=None, wrapper=(), store=None, state=None
    ):
        self.folder, self.state = folder, state or folder / "state"
        self.store_words = ["--store", store] if store else ["--state", self.state]
        (folder / "light.toml").write_text(LIGHT)
        words = ["--policy", "light.toml"]
        if config is not None:
            (folder / "worker.toml").write_text(config)
            words = ["--config", "worker.toml"]
        self.command = [*wrapper, PROGRAM, "serve", "--state", self.state, *words, *flags]
        defaults = {"TOKEN": TOKEN, "LISTEN": "127.0.0.1:0", "RUNS": "1", "WARM": "0"}
        self.environment = ENVIRONMENT | {f"SNIPGATE_{key}": it for key, it in defaults.items()}
        self.environment |= ({"SNIPGATE_STORE": store} if store else {}) | (environment or {})
        self.token = self.environment["SNIPGATE_TOKEN"]
        self.start()

    def start(self):
        with open(self.folder / "log", "wb") as log:
            self.process = subprocess.Popen(
                self.command, cwd=self.folder, env=self.environment, stderr=log
            )
        eventually(lambda: self.process.poll() is not None or self.log("listening"))
        assert self.process.poll() is None, (self.folder / "log").read_text()
        self.url = self.log("listening")[0]["url"]
        self.port = urlsplit(self.url).port

    def stop(self):
        self.process.kill()
        self.process.wait()

    def terminate(self):
        self.process.terminate()
        assert self.process.wait(60) == 0

    def restart(self):
        self.stop()
        self.start()

    def log(self, event):
        lines = (self.folder / "log").read_text().split("\n")[:-1]
        entries = [json.loads(line) for line in lines if not line.startswith("snipgate: ")]
        return [it for it in entries if it["event"] == event]

    def client(self, role, name):
        """For a principal whose token was generated."""
        return Client(self.port, (self.state / f"{role}-{name}.token").read_text().strip())

    def records(self, *words):
        command = [PROGRAM, "records", *self.store_words, "--format", "json", *words]
        return json.loads(subprocess.check_output(command, env=ENVIRONMENT))["records"]

    def sqlite(self):
        return contextlib.closing(
            sqlite3.connect(f"file:{self.state}/snipgate.db?mode=ro", uri=True)
        )

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=60)

    def memory_mib(self, kind="VmHWM"):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition(f"{kind}:")[2].split()[0]) >> 10
