"""Runs a Pod's template under Podman, with the restrictions and volumes that it states."""

import http.client
import json
import os
import secrets
import subprocess
from dataclasses import dataclass
from pathlib import Path

import tomllib
from manifests import ROUTER, WORKERS, eventually, mounted_files, output, pod_spec, render, size

CLONE_NEWUSER = 0x10000000

# No two runs of it give the same.
CLOCK = "import time\nresult = str(time.time_ns())\n"

# It lets anything past the check and the guard, so that only the kernel is left.
OPEN_POLICY = """
[imports]
allow = ["json", "posix", "socket", "time"]
[capabilities]
grant = ["read-file", "write-file", "network", "process"]
[literals]
enabled = false
[result]
df = "ignored"
value = "optional"
[output]
error_messages = true
[limits]
wall_seconds = 120
[guard]
trips = []
"""
POLICIES = {
    "open.toml": OPEN_POLICY,
    "held.toml": 'extends = "open.toml"\n[approval]\nrequired = true\n',
}


def seccomp_profile(denied):
    """Podman's default, less the user namespaces that it allows and containerd's does not."""
    profile = json.loads(Path("/usr/share/containers/seccomp.json").read_text())
    for rule in profile["syscalls"]:
        rule["names"] = sorted(set(rule["names"]) - {"clone", "clone3", "unshare", *denied})
    no_user = {"index": 0, "op": "SCMP_CMP_MASKED_EQ", "value": CLONE_NEWUSER, "valueTwo": 0}
    profile["syscalls"].append({"names": ["clone"], "action": "SCMP_ACT_ALLOW", "args": [no_user]})
    return json.dumps(profile)


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        return json.loads(self.text)


def result(answer):
    assert (answer.status, answer.headers["Snipgate-Api"]) == (200, "2"), answer.text
    assert answer.json["status"] == "ok", answer.text
    return answer.json["result"]


class Pod:
    """It shares the tests' network, where `address` is one of loopback's."""

    def __init__(self, folder, variant, spec, address=None, store=None):
        self.folder, self.variant, self.spec, self.address = folder, variant, spec, address
        self.secrets = {"snipgate-store": {"url": store}}
        self.name = f"pod-{secrets.token_hex(4)}"
        [self.container] = self.spec["containers"]
        self.port = self.container["ports"][0]["containerPort"] if address else None
        self.mounts = {each["name"]: each["mountPath"] for each in self.container["volumeMounts"]}
        folder.mkdir()

    def restrictions(self, denied_calls):
        context = self.spec["securityContext"] | self.container["securityContext"]
        user = context.pop("runAsUser")
        assert context.pop("runAsNonRoot") and user != 0
        words = [f"--user={user}:{context.pop('runAsGroup')}", "--passwd=false"]
        if "fsGroup" in context:
            words.append(f"--group-add={context.pop('fsGroup')}")
        if not context.pop("allowPrivilegeEscalation", True):
            words.append("--security-opt=no-new-privileges")
        if context.pop("readOnlyRootFilesystem", False):
            words += ["--read-only", "--read-only-tmpfs=false"]
        for change, names in context.pop("capabilities", {}).items():
            words += [f"--cap-{change}={name}" for name in names]
        assert context.pop("seccompProfile") == {"type": "RuntimeDefault"}
        (self.folder / "seccomp.json").write_text(seccomp_profile(denied_calls))
        words.append(f"--security-opt=seccomp={self.folder}/seccomp.json")
        assert set(context) <= {"fsGroupChangePolicy", "sysctls"}, "not translated for Podman"
        return [*words, f"--memory={size(self.container['resources']['limits']['memory'])}"]

    def variable(self, entry):
        source = entry["valueFrom"]
        if secret := source.get("secretKeyRef"):
            value = self.secrets[secret["name"]][secret["key"]]
        else:
            value = {"status.podIP": self.address}[source["fieldRef"]["fieldPath"]]
        return f"--env={entry['name']}={value}"

    def volume(self, mount, files):
        """As the kubelet prepares it: owned by root, and open to `fsGroup`."""
        name, target = mount["name"], mount["mountPath"]
        source = next((each for each in self.spec["volumes"] if each["name"] == name), {})
        if "emptyDir" in source:
            assert source["emptyDir"]["medium"] == "Memory"
            return f"--tmpfs={target}:size={size(source['emptyDir']['sizeLimit'])},mode=1777"
        if claim := source.get("persistentVolumeClaim"):
            return f"--volume={claim['claimName']}:{target}"
        group = self.spec["securityContext"].get("fsGroup", 0)
        folder = self.folder / name
        folder.mkdir()
        os.chown(folder, 0, group)
        folder.chmod(0o2775)
        if "configMap" in source:
            files = mounted_files(self.variant, source) | files
        for file, text in files.items():
            (folder / file).write_text(text)
            (folder / file).chmod(source.get("secret", {}).get("defaultMode", 0o644))
        return f"--volume={folder}:{target}:{'ro' if mount.get('readOnly') else 'rw'}"

    def launch(self, *words, files=None, denied_calls=()):
        output(
            *("podman", "run", "--detach", f"--name={self.name}", "--pull=never", "--network=host"),
            # Podman's own are higher than some machines let it set.
            *("--ulimit=nofile=4096", "--ulimit=nproc=4096"),
            *("--log-driver=k8s-file", *self.restrictions(denied_calls), *words),
            *map(self.variable, self.container.get("env", [])),
            *(
                self.volume(m, (files or {}).get(m["name"], {}))
                for m in self.container["volumeMounts"]
            ),
            *(self.container["image"], *self.container.get("args", [])),
        )

    def podman(self, verb, *words):
        return output("podman", verb, *words, self.name)

    def start(self, until="readinessProbe"):
        self.podman("start")
        first = Path("/proc", self.podman("inspect", "--format={{.State.Pid}}").strip())
        eventually(lambda: not first.exists() or self.probe(until) == 200, self.log)
        assert first.exists(), self.log()[-2000:]
        return self

    def log(self):
        done = subprocess.run(["podman", "logs", self.name], capture_output=True, text=True)
        return done.stdout + done.stderr

    def probe(self, kind):
        request = self.container[kind]["httpGet"]
        assert request["port"] == self.container["ports"][0]["name"]
        try:
            return self.ask(request["path"]).status
        except OSError:
            return None

    def ask(self, path, token=None, body=None, headers=None):
        headers = {"Content-Type": "application/json"} | (headers or {})
        if token:
            headers["Authorization"] = f"Bearer {token}"
        if isinstance(body, dict):
            body = json.dumps(body)
        connection = http.client.HTTPConnection(self.address, self.port, timeout=150)
        try:
            connection.request("GET" if body is None else "POST", path, body, headers)
            answer = connection.getresponse()
            return Answer(answer.status, answer.headers, answer.read().decode())
        finally:
            connection.close()

    def run(self, token, source, headers=None, **keys):
        return self.ask("/v1/run", token, {"source": source, "profile": "open"} | keys, headers)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.podman("rm", "--force", "--time=0")


def address_of(ordinal):
    return f"127.0.0.{10 + ordinal}"


def make_tokens(*callers):
    """For the holders in the shipped settings, and for these further callers."""
    return {name: secrets.token_hex(16) for name in ("agent", "approver", "monitor", *callers)}


def worker(folder, tokens, *words, warm, ordinal=0, store=None, budgets=None, denied_calls=()):
    """A worker with the shipped settings. Further callers may use the policies above.

    With the URL of a store it is elastic's, and otherwise strict's.
    """
    variant = "elastic" if store else "strict"
    pod = Pod(folder, variant, pod_spec(variant, WORKERS[variant]), address_of(ordinal), store)
    [volume] = (each for each in pod.spec["volumes"] if "configMap" in each)
    text = mounted_files(variant, volume)["serve.toml"]
    shipped = tomllib.loads(text)
    text += '[policies]\nopen = "open.toml"\nheld = "held.toml"\n'
    for name in tokens.keys() - {*shipped["callers"], *shipped["approvers"], *shipped["monitors"]}:
        text += f'[callers.{name}]\ntoken_file = "{pod.mounts["tokens"]}/{name}"\n'
        text += 'profiles = ["open", "held"]\n'
        if name in (budgets or {}):
            text += f"runs_per_day = {budgets[name]}\n"
    pod.launch(
        *(f"--env=SNIPGATE_WARM={warm}", *words),
        files={"settings": {"serve.toml": text} | POLICIES, "tokens": tokens},
        denied_calls=denied_calls,
    )
    return pod


def router(folder, files=None):
    """`files` take the place of its settings."""
    pod = Pod(folder, "strict", pod_spec("strict", ROUTER), "127.0.0.1")
    names = (name for kind, name in render("strict") if kind == "Service")
    ordinals = [int(name.rpartition("-")[2]) for name in names if name[-1].isdigit()]
    hosts = (f"--add-host=snipgate-{each}:{address_of(each)}" for each in ordinals)
    pod.launch(*hosts, files={"settings": files or {}})
    return pod
