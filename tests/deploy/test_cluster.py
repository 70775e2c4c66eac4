"""The manifests, on a real API server with its controllers. There is no node, so no Pod runs."""

import json
import os
import re
import secrets
import ssl
import subprocess
import urllib.error
import urllib.parse
import urllib.request
from collections import Counter
from contextlib import ExitStack

import pytest
import yaml
from manifests import DEPLOY, ROOT, ROUTER, WORKERS, eventually, output, settings, tool

SERVER = "https://127.0.0.1:6443"
CONTROLLERS = (
    "deployment,replicaset,statefulset,job,serviceaccount,horizontalpodautoscaling,disruption,"
    "garbagecollector"
)
MANUAL = (ROOT / "docs/reference/deploying.md").read_text()
NAME = "app.kubernetes.io/name"
# Each variant is in a namespace of its name. These are the Pods that it should have there.
ROLES = {"strict": {"snipgate-worker": 2, "snipgate-router": 2}, "elastic": {"snipgate-worker": 2}}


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

    def items(self, namespace, kind, group="api/v1", query=""):
        found = self.get(f"/{group}/namespaces/{namespace}/{kind}?{query}")["items"]
        return {item["metadata"]["name"]: item for item in found}

    def pods(self, namespace, labels=None, expressions=()):
        terms = [f"{key}={value}" for key, value in (labels or {}).items()]
        terms += [
            f"{each['key']} {each['operator'].lower()} ({','.join(each['values'])})"
            for each in expressions
        ]
        query = urllib.parse.urlencode({"labelSelector": ",".join(terms)})
        return self.items(namespace, "pods", query=query)

    def roles(self, *selection):
        return Counter(pod["metadata"]["labels"][NAME] for pod in self.pods(*selection).values())

    def kubectl(self, *words):
        return output(
            *(tool("kubectl"), f"--kubeconfig={self.config}", f"--cache-dir={self.folder}/cache"),
            *("--warnings-as-errors", *words),
        )

    def apply(self, folder, *words):
        return self.kubectl("apply", "--validate=strict", "--kustomize", folder, *words)


def overlay(folder, **keys):
    for key in ("resources", "components"):
        keys[key] = [os.path.relpath(DEPLOY / "kubernetes" / n, folder) for n in keys.get(key, [])]
    (folder / "kustomization.yaml").write_text(json.dumps(keys))
    return folder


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
        for variant in ROLES:
            place = tmp_path_factory.mktemp(variant)
            cluster.apply(overlay(place, namespace=variant, resources=[variant]))
        cluster.start(
            *(stack, "kube-controller-manager", f"--kubeconfig={cluster.config}"),
            *(f"--controllers={CONTROLLERS}", "--leader-elect=false", "--secure-port=0"),
            *("--horizontal-pod-autoscaler-sync-period=1s", "--kube-api-qps=200"),
            f"--flex-volume-plugin-dir={folder}/plugins",
        )
        yield cluster


@pytest.fixture(scope="module")
def pods(cluster):
    """What the controllers made of each variant, once the autoscaler has had its say."""
    eventually(lambda: {each: cluster.roles(each) for each in ROLES} == ROLES, cluster.log)
    return {variant: cluster.pods(variant) for variant in ROLES}


def claims(pod):
    sources = (volume.get("persistentVolumeClaim") for volume in pod["spec"]["volumes"])
    return [source["claimName"] for source in sources if source]


def test_only_stricts_workers_have_volumes(pods):
    found = {name: claims(pod) for name, pod in (pods["strict"] | pods["elastic"]).items()}
    assert {name: each for name, each in found.items() if each} == {
        name: [f"state-{name}"] for name in ("snipgate-0", "snipgate-1")
    }


def test_no_pod_gets_the_clusters_credentials(pods):
    for pod in (pods["strict"] | pods["elastic"]).values():
        assert not [volume for volume in pod["spec"]["volumes"] if "projected" in volume]


@pytest.mark.parametrize(("variant", "role"), [(v, role) for v in ROLES for role in ROLES[v]])
@pytest.mark.parametrize(
    ("weaker", "complaint"),
    [
        ({"allowPrivilegeEscalation": True}, "allowPrivilegeEscalation != false"),
        ({"capabilities": {}}, "unrestricted capabilities"),
        ({"runAsNonRoot": False}, "runAsNonRoot != true"),
        ({"seccompProfile": {"type": "Unconfined"}}, "seccompProfile"),
    ],
)
def test_a_weakened_pod_is_refused(cluster, pods, variant, role, weaker, complaint):
    spec = cluster.pods(variant, {NAME: role}).popitem()[1]["spec"]
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "copy"}, "spec": spec}
    path = f"/api/v1/namespaces/{variant}/pods?dryRun=All&fieldValidation=Strict"
    assert cluster.ask(path, pod)[0] == 201

    spec["containers"][0]["securityContext"] |= weaker
    status, text = cluster.ask(path, pod)
    assert status == 403
    assert 'violates PodSecurity "restricted:latest"' in json.loads(text)["message"]
    assert complaint in text


def test_a_misspelt_field_is_refused(cluster, tmp_path):
    patch = [{"op": "add", "path": "/spec/template/spec/securityContext/runAsUsr", "value": 1}]
    patches = [{"target": {"kind": "Deployment"}, "patch": json.dumps(patch)}]
    folder = overlay(tmp_path, namespace="elastic", resources=["elastic"], patches=patches)
    with pytest.raises(AssertionError, match=r"unknown field .*runAsUsr"):
        cluster.apply(folder, "--dry-run=server")


@pytest.mark.parametrize("variant", ROLES)
def test_the_manuals_kustomization_is_accepted_with_the_internet(cluster, tmp_path, variant):
    keys = yaml.safe_load("".join(re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)))
    keys |= {"namespace": variant, "resources": [variant], "components": ["internet"]}
    (tmp_path / "serve.toml").write_text("# mine")
    applied = cluster.apply(overlay(tmp_path, **keys), "--dry-run=server", "--output=json")
    found = {(it["kind"], it["metadata"]["name"]): it for it in json.loads(applied)["items"]}

    pod = found[WORKERS[variant]]["spec"]["template"]
    assert pod["spec"]["containers"][0]["image"] == "REGISTRY/snipgate-worker:TAG"
    [name] = (each["configMap"]["name"] for each in pod["spec"]["volumes"] if "configMap" in each)
    assert found["ConfigMap", name]["data"] == {"serve.toml": "# mine"}
    internet = found["NetworkPolicy", "snipgate-internet"]["spec"]
    assert internet["podSelector"] == {"matchLabels": pod["metadata"]["labels"]}
    if variant == "elastic":
        rules = found["NetworkPolicy", "snipgate-store"]["spec"]["egress"]
        assert {port["port"] for rule in rules for port in rule["ports"]} == {6432, 53}


@pytest.mark.parametrize("variant", ROLES)
def test_disruption_budgets_find_their_pods(cluster, pods, variant):
    def counts():
        found = cluster.items(variant, "poddisruptionbudgets", "apis/policy/v1")
        return {name: budget["status"]["expectedPods"] for name, budget in found.items()}

    eventually(lambda: counts() == ROLES[variant], counts)


def allowed_traffic(cluster, namespace):
    """Which Pods the rules select. Nothing here enforces them."""

    def roles(selector):
        return cluster.roles(
            namespace, selector.get("matchLabels"), selector.get("matchExpressions", ())
        )

    def peers(peer):
        [(kind, selector)] = peer.items()
        if kind == "podSelector":
            return roles(selector)
        if kind == "ipBlock":
            return [selector["cidr"]]
        return [f"{k}={v}" for k, v in selector["matchLabels"].items()] if selector else ["cluster"]

    closed, allowed = set(), set()
    policies = cluster.items(namespace, "networkpolicies", "apis/networking.k8s.io/v1")
    for policy in (item["spec"] for item in policies.values()):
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
    assert closed == {(each, way) for each in roles({}) for way in ("Ingress", "Egress")}
    return allowed


DNS = ("to", "kubernetes.io/metadata.name=kube-system", 53)
TO_THE_STORE = {
    DNS,
    *(
        ("to", place, 5432)
        for place in ("cluster", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")
    ),
}
ELASTIC_TRAFFIC = {
    ("snipgate-worker", "from", "snipgate-client=true", 8470),
    ("snipgate-worker", "from", "snipgate-worker", 8470),
    ("snipgate-worker", "to", "snipgate-worker", 8470),
    *(("snipgate-worker", *each) for each in TO_THE_STORE),
}


def test_stricts_policies_let_callers_reach_only_the_router(cluster, pods):
    assert allowed_traffic(cluster, "strict") == {
        ("snipgate-router", "from", "snipgate-client=true", 8080),
        ("snipgate-router", *DNS),
        ("snipgate-router", "to", "snipgate-worker", 8470),
        ("snipgate-worker", "from", "snipgate-router", 8470),
    }


def test_elastics_policies_let_workers_reach_only_each_other_and_the_store(cluster, pods):
    assert allowed_traffic(cluster, "elastic") == ELASTIC_TRAFFIC


def selector(cluster, namespace, service):
    spec = cluster.items(namespace, "services")[service]["spec"]
    assert spec["clusterIP"] != "None"
    assert [(port["port"], port["targetPort"]) for port in spec["ports"]] == [(8470, "http")]
    return spec["selector"]


@pytest.mark.parametrize(
    ("variant", "role"), [("strict", "snipgate-router"), ("elastic", "snipgate-worker")]
)
def test_callers_have_the_same_address_in_both_variants(cluster, pods, variant, role):
    assert cluster.roles(variant, selector(cluster, variant, "snipgate")) == {role: 2}


def test_each_name_that_the_router_knows_is_one_worker(cluster, pods):
    names = set(re.findall(r"server (\S+):8470", settings("strict", ROUTER)["workers.conf"]))
    assert {
        name: set(cluster.pods("strict", selector(cluster, "strict", name))) for name in names
    } == {name: {name} for name in cluster.pods("strict", {NAME: "snipgate-worker"})}


def test_the_manuals_commands_move_strict_to_elastic(cluster, tmp_path):
    cluster.apply(DEPLOY / "kubernetes/strict")
    eventually(lambda: cluster.roles("snipgate") == ROLES["strict"], cluster.log)

    # The manual has the user's folder beside a copy of the project.
    (tmp_path / "snipgate").symlink_to(ROOT)
    (folder := tmp_path / "mine").mkdir()
    [script] = re.findall(r"```sh\n(kubectl -n snipgate delete .*?\ndone\n)", MANUAL, re.DOTALL)
    variables = {
        "PATH": f"{tool('kubectl').parent}:{os.environ['PATH']}",
        "KUBECONFIG": str(cluster.config),
        "KUBECACHEDIR": f"{cluster.folder}/cache",
    }
    overlay(folder, resources=["elastic"])
    output("bash", "-eo", "pipefail", "-c", script, cwd=folder, env=variables)

    wanted = ROLES["elastic"] | {"snipgate-import": 2}
    eventually(lambda: cluster.roles("snipgate") == wanted, lambda: cluster.roles("snipgate"))
    jobs = cluster.pods("snipgate", {NAME: "snipgate-import"}).values()
    assert sorted(map(claims, jobs)) == [["state-snipgate-0"], ["state-snipgate-1"]]
    assert allowed_traffic(cluster, "snipgate") == ELASTIC_TRAFFIC | {
        ("snipgate-import", *each) for each in TO_THE_STORE
    }
    assert set(cluster.items("snipgate", "services")) == {"snipgate"}
    assert cluster.roles("snipgate", selector(cluster, "snipgate", "snipgate")) == ROLES["elastic"]
