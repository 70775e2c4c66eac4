"""Holds requests and answers against the OpenAPI file."""

import functools
import re
from pathlib import Path

import jsonschema
import yaml

PATH = Path(__file__).resolve().parents[2] / "worker/http/openapi.yaml"
API = yaml.load(PATH.read_text(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
SCHEMAS = API["components"]["schemas"]
REFUSALS = {
    kind: int(group["title"])
    for group in SCHEMAS["Refusal"]["properties"]["error"]["properties"]["type"]["oneOf"]
    for kind in group["enum"]
}
EXIT_CODES = {
    it["properties"]["reason"]["const"]: it["properties"]["exit_code"]["const"]
    for it in SCHEMAS["TableAnswer"]["oneOf"]
}


def closed(node):
    """Without references, and refusing any field that the file does not describe."""
    if isinstance(node, list):
        return [closed(it) for it in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        return closed(functools.reduce(dict.get, node["$ref"].split("/")[1:], API))
    whole = {key: closed(value) for key, value in node.items()}
    if "properties" in node and "type" in node and not isinstance(node["type"], dict):
        whole["additionalProperties"] = False
    return whole


PATHS = closed(API["paths"])


def operation(method, path):
    for pattern, methods in PATHS.items():
        if re.fullmatch(re.sub(r"\{.*\}", "[^/]+", pattern), path):
            return methods.get(method.lower())
    return None


def hold(method, path, sent, answer):
    described = operation(method, path)
    responses = (described or PATHS["/healthz"]["get"])["responses"]
    response = responses[str(answer.status) if answer.status < 400 else "default"]
    assert answer.headers["Snipgate-Api"] == "1"
    assert answer.headers["X-Content-Type-Options"] == "nosniff"
    assert answer.headers["Content-Security-Policy"] == "default-src 'none'; sandbox"
    if path.startswith(("/v1/", "/run-data")) and answer.status < 400:
        assert answer.headers["Content-Disposition"] == "attachment"
    for name, header in response.get("headers", {}).items():
        assert name in answer.headers or not header.get("required")
    schema = response["content"][answer.headers.get_content_type()]["schema"]
    jsonschema.Draft202012Validator(schema).validate(answer.body)
    if answer.status >= 400:
        assert REFUSALS[answer.refusal] == answer.status
        assert answer["error"]["retry"] == ("Retry-After" in answer.headers)
    elif sent is not None and "requestBody" in described:
        schema = described["requestBody"]["content"]["application/json"]["schema"]
        jsonschema.Draft202012Validator(schema).validate(sent)
