import os
import re
import shutil
import sysconfig
from pathlib import Path

import pytest
from manifests import DEPLOY, ROOT, ROUTER, WORKERS, output, pod_spec

PROGRAM = os.environ.get("SNIPGATE_PROGRAM", str(ROOT / "build" / "snipgate"))
# The libraries that the worker loads as it starts, by their packages.
LOADED = {
    "libmicrohttpd12": "libmicrohttpd.so.12",
    "libpq5": "libpq.so.5",
    "libcurl4": "libcurl.so.4",
}


@pytest.fixture(scope="session", autouse=True)
def cluster_programs():
    if not os.environ.get("SNIPGATE_TEST_CLUSTER"):
        assert not os.environ.get("CI"), "CI has to test the deployment"
        pytest.skip("SNIPGATE_TEST_CLUSTER is not set")


@pytest.fixture(scope="session")
def loopback_only():
    """The tests listen on fixed ports of every address."""
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    assert not routes, "run this under tests/deploy/with-loopback"


@pytest.fixture(scope="session")
def images(loopback_only, tmp_path_factory):
    """Builds both recipes, with this machine's files in the place of the packages they install."""
    context = tmp_path_factory.mktemp("context")
    folder = f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}"
    programs = ["/usr/bin/tini", "/usr/sbin/nginx"]
    words = (DEPLOY / "worker/Containerfile").read_text().split()
    programs += [f"{folder}/{file}" for package, file in LOADED.items() if package in words]
    libraries = re.findall(r"(/\S+) \(0x", output("ldd", PROGRAM, *programs))
    for path in {*programs, *libraries}:
        copy = context / "root" / path.lstrip("/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
    (context / "root/tmp").mkdir()
    (context / "root/tmp").chmod(0o1777)
    (context / "Containerfile").write_text(f"FROM {os.environ['SNIPGATE_IMAGE']}\nCOPY root /\n")
    (context / "prefix/bin").mkdir(parents=True)
    shutil.copy(PROGRAM, context / "prefix/bin/snipgate")

    build = ["podman", "build", "--quiet", "--pull=never", "--layers=false"]
    output(*build, "--tag=localhost/packages", context)
    build += [
        "--build-context=packages=container-image://localhost/packages",
        f"--build-context=program={context}/prefix",
    ]
    for workload, recipe in ((WORKERS["strict"], "worker"), (ROUTER, "router")):
        name = pod_spec("strict", workload)["containers"][0]["image"]
        output(*build, f"--tag={name}", DEPLOY / recipe)
