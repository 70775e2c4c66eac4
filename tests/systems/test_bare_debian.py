"""The files of a release, as a user without root meets them. tests/systems/debian runs this."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SYSTEM = Path(os.environ["SNIPGATE_TEST_SYSTEM"])
INTERPRETER = os.environ["SNIPGATE_TEST_SYSTEM_PYTHON"]
NAME = f"snipgate-{os.environ['SNIPGATE_TEST_VERSION']}"
WHEEL = f"{NAME}-py3-none-manylinux_2_28_x86_64.whl"
PROGRAM = f"{NAME}-linux-x86_64"
NOBODY = 65534
# On a loopback that only this system has.
SERVE_AND_RUN = """
export SNIPGATE_TOKEN=a-token-for-this-test
: >worker.log
./snipgate serve --listen 127.0.0.1:8470 --state state --tls-cert cert.pem --tls-key key.pem \
  --python "$0" 2>worker.log &
trap "kill $!" EXIT
until grep -q 8470 worker.log; do kill -0 $! && sleep 0.1 || exit; done
echo 'import pandas as pd; df = pd.DataFrame({"n": range(2)})' |
  ./snipgate run --backend remote --worker https://127.0.0.1:8470 --format json - || true
"""


@pytest.fixture
def home(tmp_path):
    sums = (ROOT / "dist/SHA256SUMS").read_text()
    for name, copy in ((WHEEL, WHEEL), (PROGRAM, "snipgate")):
        content = (ROOT / "dist" / name).read_bytes()
        assert f"{hashlib.sha256(content).hexdigest()}  {name}\n" in sums
        shutil.copy(ROOT / "dist" / name, tmp_path / copy)
    os.chown(tmp_path, NOBODY, NOBODY)
    return tmp_path


@pytest.fixture
def inside(home):
    """Runs a command in the system, which has no network."""

    def run(*words, text="", status=0, mounts=()):
        done = subprocess.run(
            [
                *("bwrap", "--ro-bind", SYSTEM, "/", "--dev", "/dev", "--proc", "/proc"),
                *("--perms", "1777", "--tmpfs", "/tmp"),
                *("--bind", home, "/mnt", "--chdir", "/mnt", *mounts),
                *("--unshare-net", "--unshare-pid", "--cap-add", "ALL", "--clearenv"),
                *("--setenv", "HOME", "/mnt", "--setenv", "PATH", "/usr/bin:/bin"),
                *("setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"),
                *("--inh-caps=-all", "--ambient-caps=-all", *words),
            ],
            input=text,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    return run


def test_the_system_is_bare(inside):
    assert inside("sh", "-c", "for it in cc c++ gcc clang; do command -v $it; done; true") == ""
    print(inside("sh", "-c", "cat /etc/debian_version; ldd --version | head -n 1"))


def test_the_program_checks_a_snippet(inside):
    assert "forbidden-import" in inside("./snipgate", "check", "-", text="import os", status=1)
    inside("./snipgate", "check", "-", text="import pandas as pd\ndf = pd.DataFrame()")


def test_the_wheel_installs_and_runs_the_examples_of_the_readme(inside, home):
    inside(INTERPRETER, "-m", "venv", "--system-site-packages", "venv")
    start = time.monotonic()
    inside("venv/bin/pip", "install", "--no-index", f"./{WHEEL}[run]")
    seconds = time.monotonic() - start
    print(f"{inside('venv/bin/python', '-V').strip()}: pip took {seconds:.1f} s")

    examples = re.findall(r"(?ms)^```pycon\n(.*?)^```", (ROOT / "README.md").read_text())
    assert len(examples) >= 2
    (home / "examples.txt").write_text("\n".join(examples))
    assert "Test passed" in inside("venv/bin/python", "-m", "doctest", "-v", "examples.txt")
    inside("venv/bin/snipgate", "doctor", "--python", "venv/bin/python")


def test_the_program_serves_tls_and_trusts_only_the_authorities_of_the_system(inside, home):
    make = (
        "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=worker "
        "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    )
    subprocess.run(make.split(), cwd=home, check=True, capture_output=True)
    os.chown(home / "key.pem", NOBODY, NOBODY)
    (home / "authorities").mkdir()
    shutil.copy(home / "cert.pem", home / "authorities/ca-certificates.crt")

    def run(*mounts):
        return json.loads(inside("bash", "-c", SERVE_AND_RUN, INTERPRETER, mounts=mounts))

    assert "not trusted" in run()["error"]["message"]
    trusted = run("--ro-bind", home / "authorities", "/etc/ssl/certs")
    assert trusted["table"]["csv"] == "n\n0\n1\n"
