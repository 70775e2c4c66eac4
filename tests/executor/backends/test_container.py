"""What only the container backend has, through the program. Run it under with-podman."""

import http.server
import json
import os
import shutil
import signal
import socketserver
import subprocess
import threading
import time
from pathlib import Path

import pytest

PROGRAM = os.environ.get("SNIPGATE_PROGRAM", str(Path(__file__).parents[3] / "build/snipgate"))
RUN = [PROGRAM, "run", "--backend", "container", "--format", "json"]
IMAGE = os.environ["SNIPGATE_IMAGE"]
# This profile needs no table, so no library is loaded.
LIGHT = ("--profile", "analysis")


def run(source, *words, **variables):
    done = subprocess.run(
        [*RUN, *words, "-"],
        input=source,
        capture_output=True,
        text=True,
        env=os.environ | variables,
    )
    return json.loads(done.stdout)


def podman(*words):
    return subprocess.run(["podman", *words], capture_output=True, text=True, check=True).stdout


def leftovers():
    return podman("ps", "--all", "--quiet") + podman("volume", "ls", "--quiet")


def refusal(document):
    assert (document["status"], document["protections"]) == ("unavailable", []), document
    return f"{document['error']['type']}: {document['error']['message']}"


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.fixture(autouse=True)
def nothing_is_left():
    yield
    assert leftovers() == ""


@pytest.fixture
def engine(tmp_path):
    """Podman, after a shell script has had its way with each argument in `$word`."""

    def make(edit):
        path = tmp_path / "engine"
        path.write_text(
            f'#!/bin/sh\nfor word; do shift; {edit}\nset -- "$@" "$word"; done\nexec podman "$@"\n'
        )
        path.chmod(0o755)
        return str(path)

    return make


def test_doctor_lists_what_is_in_force():
    done = subprocess.run(
        [PROGRAM, "doctor", "--backend", "container"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout
    for word in (IMAGE, "pandas", "unprivileged_user", "read_only_root", "cgroup_memory"):
        assert word in done.stdout


def test_threads_modes_and_times_work_and_threads_are_counted():
    source = """
import os, shutil, threading
open("a.txt", "w").close()
os.chmod("a.txt", 0o640)
os.utime("a.txt", (0, 7))
copy = os.stat(shutil.copy2("a.txt", "b.txt"))
print(oct(copy.st_mode), copy.st_mtime)
for _ in range(99):
    threading.Thread(target=threading.Event().wait, daemon=True).start()
"""
    document = run(source, "--profile", "notebook")
    assert document["stdout"] == "0o100640 7.0\n"
    assert document["error"]["type"] == "parallelism"


def test_options_that_the_engine_ignores_are_found_out(engine):
    forgetful = engine(
        """case $word in
        --read-only|--cap-drop=*|--security-opt=*|--user=*|--memory*|--cpus=*) continue;;
        --pids-limit=*) word=--pids-limit=999;;
        --network=none) word=--network=host;;
        --init=false) word=--pid=host;;
        --mount=*) word=--tmpfs=/snipgate-workspace:mode=777;;
        esac"""
    )
    message = refusal(run("result = 1", *LIGHT, SNIPGATE_ENGINE=forgetful))
    assert message.startswith("missing-protection")
    for name in (
        *("read_only_root", "no_capabilities", "no_new_privs", "unprivileged_user"),
        *("cgroup_memory", "cgroup_cpu", "cgroup_pids"),
        *("network_namespace", "pid_namespace", "workspace_tmpfs"),
    ):
        assert name in message


def test_a_mount_from_the_engines_settings_is_refused(tmp_path):
    settings = tmp_path / "containers.conf"
    usual = Path(os.environ["CONTAINERS_CONF"]).read_text()
    settings.write_text(f'{usual}[containers]\nvolumes = ["{tmp_path}:/canary:ro"]\n')
    document = run("result = 1", *LIGHT, CONTAINERS_CONF=str(settings))
    assert "private_root (mounted: /canary)" in refusal(document)


@pytest.mark.parametrize(
    ("words", "variables", "expected"),
    [
        (["--image=--privileged"], {}, "no-image: The image cannot be used: `--privileged` is not"),
        (["--image", "localhost/absent"], {}, "`localhost/absent` was not found"),
        (["--python", "python9"], {}, '"python9": executable file not found'),
        ([], {"SNIPGATE_ENGINE": "absent"}, "no-engine: There is no container engine: `absent`"),
        ([], {"SNIPGATE_ENGINE": "/bin/true"}, "is neither Podman nor Docker"),
        ([], {"SNIPGATE_ENGINE": "", "PATH": "/absent"}, "neither `podman` nor `docker`"),
    ],
)
def test_a_failure_is_named_and_never_runs_on_the_host(words, variables, expected):
    assert expected in refusal(run("result = 1", *LIGHT, *words, **variables))


def test_a_policy_gets_the_image_of_the_profile_that_it_extends(tmp_path):
    policy = tmp_path / "policy.toml"
    policy.write_text('extends = "analysis"\nname = "plot"\n')
    images = {
        f"SNIPGATE_IMAGE_{name.upper()}": f"localhost/{name}" for name in ("analysis", "plot")
    }
    assert "`localhost/analysis`" in refusal(run("result = 1", "--policy", str(policy), **images))
    assert "`localhost/flag`" in refusal(run("x = 1", *LIGHT, "--image=localhost/flag", **images))


def test_the_images_python_decides_the_syntax():
    document = run("type Number = int\n", *LIGHT)
    assert document["status"] == "denied"
    assert "3.12" in document["findings"][0]["message"]


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_looping_snippet_goes_with_the_program(tmp_path, ending):
    snippet = tmp_path / "loop.py"
    snippet.write_text("while True:\n    print('x' * 100)\n")

    def looping():
        # Only the loop gives the child that much CPU time.
        for pid in podman("ps", "--filter=status=running", "--format={{.Pid}}").split():
            try:
                for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
                    ticks = Path(f"/proc/{child}/stat").read_text().split()[13]
                    return int(ticks) > 20
            except OSError:
                # That was the probe's container.
                continue
        return False

    # Its own limits would end it only after the test has given up.
    with subprocess.Popen([*RUN, "--profile", "skill", snippet], stdout=subprocess.PIPE) as program:
        try:
            eventually(looping)
        finally:
            program.send_signal(ending)
        output = program.stdout.read()
    if ending == signal.SIGKILL:
        eventually(lambda: leftovers() == "")
    else:
        assert json.loads(output)["status"] == "cancelled"


def test_a_container_that_does_not_end_by_itself_is_removed(engine):
    deaf = engine("""case $word in *ENTERED*) word='print(chr(0) * 5, flush=True)
while True: __import__("time").sleep(1)';; esac""")
    assert "broke the protocol" in refusal(run("result = 1", *LIGHT, SNIPGATE_ENGINE=deaf))


class Daemon(http.server.BaseHTTPRequestHandler):
    """As much of Docker's daemon as shows what its client makes of our arguments."""

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, reply = 200, {"Id": "sha256:" + "0" * 64}
        if "/containers/create" in self.path:
            self.server.created.append(json.loads(body))
            status, reply = 500, {"message": "this daemon starts nothing"}
        self.send_response_only(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Api-Version", "1.41")
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(json.dumps(reply).encode())

    do_DELETE = do_GET = do_HEAD = do_POST = answer


@pytest.mark.skipif(not shutil.which("docker") and "CI" not in os.environ, reason="no client")
def test_dockers_client_asks_for_a_confined_container(tmp_path):
    # The host answers the probe, so that the run's own container is the one that is asked for.
    engine = tmp_path / "engine"
    engine.write_text(
        '#!/bin/bash\ncase "$*" in *PT_INTERP*) exec /usr/bin/python3 "${@: -2}";; esac\n'
        'exec docker "$@"\n'
    )
    engine.chmod(0o755)
    address = tmp_path / "daemon"
    with socketserver.UnixStreamServer(str(address), Daemon) as daemon:
        daemon.created = []
        threading.Thread(target=daemon.serve_forever, args=[0.02], daemon=True).start()
        docker = {"DOCKER_HOST": f"unix://{address}", "DOCKER_CONFIG": str(tmp_path)}
        document = run("result = 1", *LIGHT, SNIPGATE_ENGINE=str(engine), **docker)
        daemon.shutdown()
    assert "this daemon starts nothing" in refusal(document)
    [created] = daemon.created
    assert (created["User"], created["StdinOnce"], created["Tty"]) == ("10001:10001", True, False)
    workspace = (256 << 20) + os.sysconf("SC_PAGESIZE")
    expected = {
        "AutoRemove": True,
        "Binds": None,
        "CapDrop": ["ALL"],
        "IpcMode": "none",
        "LogConfig": {"Type": "none", "Config": {}},
        "Memory": ((1024 + 768) << 20) + workspace,
        "MemorySwap": ((1024 + 768) << 20) + workspace,
        "NanoCpus": 10**9,
        "NetworkMode": "none",
        "PidsLimit": 31 + 64,
        "ReadonlyRootfs": True,
        "SecurityOpt": ["no-new-privileges"],
    }
    assert {key: created["HostConfig"][key] for key in expected} == expected
    assert f"size={workspace},nr_inodes=" in created["HostConfig"]["Tmpfs"]["/snipgate-workspace"]


def test_the_corpus_takes_a_container_for_its_kernel_layer(gate):
    names = ("inherited-state/descriptor", "no-user-namespaces/loopback", "landlock-gaps/mode")
    cases = [gate.root / "corpus" / "cases" / f"{name}.toml" for name in names]
    words = ("corpus", "run", "--backend", "container", "--layer", "kernel", *cases)
    status, report = gate.json(*words, env=os.environ | {"SNIPGATE_PYTHON": "/usr/bin/python3"})
    assert (status, report["backend"], report["stopped"]) == (0, "container", len(cases))
    assert not leftovers()
