"""Numbers and restrictions that more than one file states."""

import re
from urllib.parse import urlsplit

import pytest
import tomllib
from manifests import DEPLOY, ROUTER, WORKERS, compose, pod_spec, render, settings, size


@pytest.fixture(scope="module")
def worker():
    return tomllib.loads(settings("strict", WORKERS["strict"])["serve.toml"])


def servers(pattern):
    return re.findall(pattern, settings("strict", ROUTER)["workers.conf"], re.MULTILINE)


def test_the_router_lists_the_replicas():
    ordinals = [str(n) for n in range(render("strict")[WORKERS["strict"]]["spec"]["replicas"])]
    assert servers(r"^  server snipgate-(\d+):") == ordinals
    assert servers(r"^  server snipgate-(\d+):8470 max_fails=0;") == ordinals
    assert servers(r"^upstream worker-(\d+) { server snipgate-\1:") == ordinals


@pytest.mark.parametrize("file", ["nginx.conf", "balancer.conf"])
def test_nginx_allows_for_the_workers_limits(worker, file):
    text = (DEPLOY / "router" / file).read_text()
    assert f"client_max_body_size {worker['max_body_mib']}m;" in text
    longest = max(
        tomllib.loads(profile.read_text()).get("limits", {}).get("wall_seconds", 0)
        for profile in (DEPLOY.parent / "policies/profiles").glob("*.toml")
    )
    patience = int(re.search(r"proxy_read_timeout (\d+)s;", text)[1])
    assert patience > longest * (1 + worker["queue"] / worker["runs"])
    assert worker["drain_seconds"] > longest


@pytest.mark.parametrize("variant", WORKERS)
def test_a_drain_fits_in_the_grace_period(worker, variant):
    for workload in render(variant).keys() & {WORKERS[variant], ROUTER}:
        pod = pod_spec(variant, workload)
        hooks = pod["containers"][0].get("lifecycle")
        pause = hooks["preStop"]["sleep"]["seconds"] if hooks else 0
        assert pod["terminationGracePeriodSeconds"] > pause + worker["drain_seconds"]


@pytest.mark.parametrize(
    ("variant", "name", "model"),
    [
        ("strict", "snipgate-0", ("strict", WORKERS["strict"])),
        ("strict", "snipgate-1", ("strict", WORKERS["strict"])),
        ("strict", "router", ("strict", ROUTER)),
        ("elastic", "worker", ("elastic", WORKERS["elastic"])),
        ("elastic", "balancer", ("strict", ROUTER)),
    ],
)
def test_compose_runs_what_kubernetes_runs(variant, name, model):
    service, pod = compose(variant)["services"][name], pod_spec(*model)
    [container] = pod["containers"]
    context = pod["securityContext"] | container["securityContext"]
    assert (service["image"], service["command"]) == (container["image"], container.get("args"))
    assert service["user"] == f"{context['runAsUser']}:{context['runAsGroup']}"
    assert service["read_only"] == context["readOnlyRootFilesystem"]
    assert service["cap_drop"] == context["capabilities"]["drop"]
    assert service["security_opt"] == ["no-new-privileges:true"]
    assert int(service["mem_limit"]) == size(container["resources"]["limits"]["memory"])
    minutes, seconds = divmod(pod["terminationGracePeriodSeconds"], 60)
    assert service["stop_grace_period"] == f"{minutes}m{seconds}s"

    [folder] = (m["mountPath"] for m in container["volumeMounts"] if m["name"] == "settings")
    files = settings(*model)
    if name == "balancer":
        files = {"nginx.conf": (DEPLOY / "router/balancer.conf").read_text()}
    sources = compose(variant)["configs"]
    assert {
        config["target"]: (DEPLOY / sources[config["source"]]["file"]).read_text()
        for config in service["configs"]
    } == {f"{folder}/{file}": text for file, text in files.items()}
    in_memory = {volume["name"] for volume in pod["volumes"] if "emptyDir" in volume}
    assert {mount.partition(":")[0] for mount in service["tmpfs"]} == {
        mount["mountPath"] for mount in container["volumeMounts"] if mount["name"] in in_memory
    }


@pytest.mark.parametrize(("variant", "nginx"), [("strict", "router"), ("elastic", "balancer")])
def test_compose_publishes_only_nginx(worker, variant, nginx):
    services = dict(compose(variant)["services"])
    assert [port["host_ip"] for port in services.pop(nginx)["ports"]] == ["127.0.0.1"]
    assert compose(variant)["networks"]["workers"]["internal"]
    token_files = {
        holder["token_file"]
        for role in ("callers", "approvers", "monitors")
        for holder in worker[role].values()
    }
    for name, service in services.items():
        assert "ports" not in service
        assert list(service["networks"]) == ["workers"]
        mounted = {secret["target"] for secret in service.get("secrets", [])}
        assert mounted == (set() if name == "store" else token_files)


def test_strict_compose_gives_each_worker_an_address_and_a_volume():
    workers = dict(compose("strict")["services"])
    hosts = workers.pop("router")["extra_hosts"]
    for name, service in workers.items():
        assert f"{name}={service['networks']['workers']['ipv4_address']}" in hosts
    assert len({service["volumes"][0]["source"] for service in workers.values()}) == len(workers)


def test_elastic_compose_has_workers_that_scale_and_their_database():
    services = compose("elastic")["services"]
    worker = services["worker"]
    assert (worker["scale"], worker["networks"]) == (2, {"workers": None})
    assert "volumes" not in worker
    url = urlsplit(worker["environment"]["SNIPGATE_STORE"])
    # The image names its database after the user.
    assert url.path == f"/{url.username}"
    assert services[url.hostname]["environment"] == {
        "POSTGRES_USER": url.username,
        "POSTGRES_PASSWORD": url.password,
    }
