"""The manifests, on a real API server with its controllers. There is no node, so no Pod runs."""

import copy
import json
import os
import re
import secrets
import ssl
import subprocess
import urllib.error
import urllib.parse
import urllib.request
from contextlib import ExitStack

import pytest
from manifests import DEPLOY, ROUTER, WORKERS, eventually, output, pod_spec, render, settings, tool

SERVER = "https://127.0.0.1:6443"
CORE = "/api/v1/namespaces/snipgate"
CONTROLLERS = "deployment,replicaset,statefulset,serviceaccount,horizontalpodautoscaling,disruption"


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.token = secrets.token_hex(16)
        self.certificate = folder / "apiserver.crt"
        self.config = folder / "kubeconfig"
        server = {"server": SERVER, "certificate-authority": str(self.certificate)}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "test", "cluster": server}],
            "users": [{"name": "test", "user": {"token": self.token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        self.config.write_text(json.dumps(config))

    def start(self, stack, name, *words):
        with (self.folder / "log").open("a") as log:
            # Collecting garbage is much of what these do in their short lives.
            lazy = os.environ | {"GOGC": "800"}
            process = subprocess.Popen([tool(name), *words], stdout=log, stderr=log, env=lazy)
        stack.callback(process.wait)
        stack.callback(process.kill)

    def log(self):
        return (self.folder / "log").read_text()[-4000:]

    def ask(self, path, body=None):
        request = urllib.request.Request(
            SERVER + path,
            body and json.dumps(body).encode(),
            {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"},
        )
        context = ssl.create_default_context(cafile=self.certificate)
        direct = urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)
        try:
            with urllib.request.build_opener(*direct).open(request, timeout=60) as answer:
                return answer.status, answer.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    def ready(self):
        try:
            return self.ask("/readyz")[0] == 200
        except OSError:
            return False

    def get(self, path):
        status, text = self.ask(path)
        assert status == 200, text
        return json.loads(text)

    def pods(self, labels):
        selector = urllib.parse.quote(",".join(f"{key}={value}" for key, value in labels.items()))
        found = self.get(f"{CORE}/pods?labelSelector={selector}")["items"]
        return {pod["metadata"]["name"]: pod for pod in found}

    def kubectl(self, *words):
        return output(
            *(tool("kubectl"), f"--kubeconfig={self.config}", f"--cache-dir={self.folder}/cache"),
            *("--warnings-as-errors", *words),
        )

    def apply(self, folder, *words):
        return self.kubectl("apply", "--validate=strict", "--kustomize", folder, *words)


@pytest.fixture(scope="module")
def cluster(loopback_only, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    cluster = Cluster(folder)
    (folder / "users").write_text(f"{cluster.token},test,test,system:masters\n")
    key = folder / "accounts.key"
    output("openssl", "ecparam", "-genkey", "-name", "prime256v1", "-noout", "-out", key)
    store = "http://127.0.0.1:2379"
    with ExitStack() as stack:
        cluster.start(
            *(stack, "etcd", f"--data-dir={folder}/etcd"),
            *(f"--listen-client-urls={store}", f"--advertise-client-urls={store}"),
        )
        cluster.start(
            *(stack, "kube-apiserver", f"--etcd-servers={store}", f"--cert-dir={folder}"),
            *("--bind-address=127.0.0.1", "--advertise-address=127.0.0.1"),
            *("--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24"),
            *(f"--token-auth-file={folder}/users", "--authorization-mode=RBAC"),
            *(f"--service-account-issuer={SERVER}", f"--service-account-key-file={key}"),
            f"--service-account-signing-key-file={key}",
            # So that it is the namespace's level that refuses such a Pod.
            "--allow-privileged",
        )
        eventually(cluster.ready, cluster.log)
        cluster.apply(DEPLOY / "kubernetes/elastic")
        cluster.start(
            *(stack, "kube-controller-manager", f"--kubeconfig={cluster.config}"),
            *(f"--controllers={CONTROLLERS}", "--leader-elect=false", "--secure-port=0"),
            f"--flex-volume-plugin-dir={folder}/plugins",
        )
        yield cluster


@pytest.fixture(scope="module")
def pods(cluster):
    """What the controllers made of each workload, once the autoscaler has had its say."""
    objects = render("elastic")
    wanted = {
        WORKERS: objects["HorizontalPodAutoscaler", "snipgate"]["spec"]["minReplicas"],
        ROUTER: objects[ROUTER]["spec"]["replicas"],
    }

    def made(workload):
        found = cluster.pods(objects[workload]["spec"]["selector"]["matchLabels"])
        return len(found) == wanted[workload] and found

    return {each: eventually(lambda each=each: made(each), cluster.log) for each in wanted}


def test_each_worker_is_admitted_with_a_volume_of_its_own(pods):
    assert set(pods[WORKERS]) == {"snipgate-0", "snipgate-1"}
    for name, pod in pods[WORKERS].items():
        claims = [volume.get("persistentVolumeClaim") for volume in pod["spec"]["volumes"]]
        assert {"claimName": f"state-{name}"} in claims


def test_no_pod_gets_the_clusters_credentials(pods):
    for pod in (pods[WORKERS] | pods[ROUTER]).values():
        assert not [volume for volume in pod["spec"]["volumes"] if "projected" in volume]


@pytest.mark.parametrize("workload", [WORKERS, ROUTER], ids=["worker", "router"])
@pytest.mark.parametrize(
    ("weaker", "complaint"),
    [
        ({"allowPrivilegeEscalation": True}, "allowPrivilegeEscalation != false"),
        ({"capabilities": {}}, "unrestricted capabilities"),
        ({"runAsNonRoot": False}, "runAsNonRoot != true"),
        ({"seccompProfile": {"type": "Unconfined"}}, "seccompProfile"),
    ],
)
def test_a_weakened_pod_is_refused(cluster, pods, workload, weaker, complaint):
    spec = copy.deepcopy(next(iter(pods[workload].values()))["spec"])
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "copy"}, "spec": spec}
    path = f"{CORE}/pods?dryRun=All&fieldValidation=Strict"
    assert cluster.ask(path, pod)[0] == 201

    spec["containers"][0]["securityContext"] |= weaker
    status, text = cluster.ask(path, pod)
    assert status == 403
    assert 'violates PodSecurity "restricted:latest"' in json.loads(text)["message"]
    assert complaint in text


def overlay(folder, **keys):
    for key in ("resources", "components"):
        keys[key] = [os.path.relpath(DEPLOY / "kubernetes" / n, folder) for n in keys.get(key, [])]
    (folder / "kustomization.yaml").write_text(json.dumps(keys))
    return folder


def test_a_misspelt_field_is_refused(cluster, tmp_path):
    patch = [{"op": "add", "path": "/spec/template/spec/securityContext/runAsUsr", "value": 1}]
    patches = [{"target": {"kind": "StatefulSet"}, "patch": json.dumps(patch)}]
    with pytest.raises(AssertionError, match=r"unknown field .*runAsUsr"):
        cluster.apply(overlay(tmp_path, resources=["elastic"], patches=patches), "--dry-run=server")


def test_the_strict_variant_is_accepted_with_the_internet(cluster, tmp_path):
    folder = overlay(tmp_path, resources=["strict"], components=["internet"])
    applied = cluster.apply(folder, "--dry-run=server")
    assert "statefulset.apps/snipgate configured" in applied
    assert "snipgate-internet created" in applied
    assert "autoscal" not in applied


def test_disruption_budgets_find_their_pods(cluster, pods):
    def counts():
        found = cluster.get("/apis/policy/v1/namespaces/snipgate/poddisruptionbudgets")["items"]
        return sorted(budget["status"]["expectedPods"] for budget in found)

    eventually(lambda: counts() == sorted(map(len, pods.values())), counts)


def test_the_policies_let_callers_reach_only_the_router(cluster, pods):
    """Which Pods the rules select. Nothing here enforces them."""
    role = {name: each for each, found in pods.items() for name in found}

    def roles(selector):
        return {role[name] for name in cluster.pods(selector.get("matchLabels", {}))}

    def peers(peer):
        if "podSelector" in peer:
            return roles(peer["podSelector"])
        return {f"{key}={value}" for key, value in peer["namespaceSelector"]["matchLabels"].items()}

    closed, allowed = set(), set()
    path = "/apis/networking.k8s.io/v1/namespaces/snipgate/networkpolicies"
    for policy in (item["spec"] for item in cluster.get(path)["items"]):
        for subject in roles(policy["podSelector"]):
            closed |= {(subject, direction) for direction in policy["policyTypes"]}
            for direction, word in (("ingress", "from"), ("egress", "to")):
                allowed |= {
                    (subject, word, other, port["port"])
                    for rule in policy.get(direction, [])
                    for peer in rule[word]
                    for other in peers(peer)
                    for port in rule["ports"]
                }

    def port(workload):
        return pod_spec("elastic", workload)["containers"][0]["ports"][0]["containerPort"]

    assert closed == {(each, direction) for each in pods for direction in ("Ingress", "Egress")}
    assert allowed == {
        (ROUTER, "from", "snipgate-client=true", port(ROUTER)),
        (ROUTER, "to", "kubernetes.io/metadata.name=kube-system", 53),
        (ROUTER, "to", WORKERS, port(WORKERS)),
        (WORKERS, "from", ROUTER, port(WORKERS)),
    }


def test_each_name_that_the_router_knows_is_one_worker(cluster, pods):
    def selected(name):
        service = cluster.get(f"{CORE}/services/{name}")["spec"]
        assert service["clusterIP"] != "None"
        return set(cluster.pods(service["selector"]))

    assert selected("snipgate") == set(pods[ROUTER])

    most = render("elastic")["HorizontalPodAutoscaler", "snipgate"]["spec"]["maxReplicas"]
    names = set(re.findall(r"server (\S+):8470", settings("elastic", ROUTER)["workers.conf"]))
    assert len(names) == most

    def scale(count):
        cluster.kubectl("scale", "-n", "snipgate", "statefulset/snipgate", f"--replicas={count}")
        labels = render("elastic")[WORKERS]["spec"]["selector"]["matchLabels"]
        eventually(lambda: len(cluster.pods(labels)) == count, cluster.log)

    scale(most)
    assert {name: selected(name) for name in names} == {name: {name} for name in names}
    scale(len(pods[WORKERS]))
    # A worker that comes back finds its state.
    claims = cluster.get(f"{CORE}/persistentvolumeclaims")["items"]
    assert {claim["metadata"]["name"] for claim in claims} == {f"state-{name}" for name in names}
