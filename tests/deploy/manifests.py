"""The files in deploy/, as Kustomize renders them."""

import functools
import json
import os
import subprocess
import time
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[2]
DEPLOY = ROOT / "deploy"
WORKERS = {"strict": ("StatefulSet", "snipgate"), "elastic": ("Deployment", "snipgate")}
IMPORT = DEPLOY / "kubernetes/import-store.yaml"
ROUTER = ("Deployment", "snipgate-router")


def tool(name):
    return Path(os.environ["SNIPGATE_TEST_CLUSTER"], name)


def output(*words, **options):
    done = subprocess.run(words, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def eventually(condition, explain=lambda: ""):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline, explain()
        time.sleep(0.2)
    return value


@functools.cache
def render(variant):
    """Each object, by its kind and name."""
    text = output(tool("kubectl"), "kustomize", DEPLOY / "kubernetes" / variant)
    return {(item["kind"], item["metadata"]["name"]): item for item in yaml.safe_load_all(text)}


@functools.cache
def compose(variant):
    file = DEPLOY / {"strict": "compose.yaml", "elastic": "compose.elastic.yaml"}[variant]
    words = ["--file", file, "--env-file=/dev/null", "config", "--format=json"]
    password = {"SNIPGATE_STORE_PASSWORD": "secret"}
    return json.loads(output(tool("docker-compose"), *words, env=password))


def pod_spec(variant, workload):
    return render(variant)[workload]["spec"]["template"]["spec"]


def mounted_files(variant, volume):
    """The text of each file in a volume that is made from a ConfigMap."""
    source = volume["configMap"]
    data = render(variant)["ConfigMap", source["name"]]["data"]
    if "items" in source:
        return {item["path"]: data[item["key"]] for item in source["items"]}
    return dict(data)


def settings(variant, workload):
    [volume] = (each for each in pod_spec(variant, workload)["volumes"] if "configMap" in each)
    return mounted_files(variant, volume)


def size(quantity):
    return int(quantity[:-2]) << {"Mi": 20, "Gi": 30}[quantity[-2:]]
