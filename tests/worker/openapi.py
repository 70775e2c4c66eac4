"""Validates requests and responses against the OpenAPI file."""

import functools
import re
from pathlib import Path

import jsonschema
import yaml

PATH = Path(__file__).resolve().parents[2] / "worker/http/openapi.yaml"
API = yaml.load(PATH.read_text(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
SCHEMAS = API["components"]["schemas"]
ERROR_STATUSES = {
    kind: int(group["title"])
    for group in SCHEMAS["Refusal"]["properties"]["error"]["properties"]["type"]["oneOf"]
    for kind in group["enum"]
}
EXIT_CODES = {
    it["properties"]["reason"]["const"]: it["properties"]["exit_code"]["const"]
    for it in SCHEMAS["TableAnswer"]["oneOf"]
}


def strict(node):
    """Resolves references, and forbids any field that the file does not describe."""
    if isinstance(node, list):
        return [strict(it) for it in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        return strict(functools.reduce(dict.get, node["$ref"].split("/")[1:], API))
    whole = {key: strict(value) for key, value in node.items()}
    if "properties" in node and "type" in node and not isinstance(node["type"], dict):
        whole["additionalProperties"] = False
    return whole


PATHS = strict(API["paths"])


def operation(method, path):
    for pattern, methods in PATHS.items():
        if re.fullmatch(re.sub(r"\{.*?\}", "[^/]+", pattern.replace("{path}", ".*")), path):
            return methods.get(method.lower())
    return None


def validate(method, path, sent, response):
    spec = operation(method, path)
    responses = (spec or PATHS["/healthz"]["get"])["responses"]
    expected = responses[str(response.status) if response.status < 400 else "default"]
    assert response.headers["Snipgate-Api"] == "2"
    assert response.headers["X-Content-Type-Options"] == "nosniff"
    assert response.headers["Content-Security-Policy"] == "default-src 'none'; sandbox"
    if path.startswith(("/v1/", "/run-data")) and response.status < 400:
        assert response.headers["Content-Disposition"].partition(";")[0] == "attachment"
    for name, header in expected.get("headers", {}).items():
        assert name in response.headers or not header.get("required")
    schema = expected["content"][response.headers.get_content_type()]["schema"]
    jsonschema.Draft202012Validator(schema).validate(response.body)
    if response.status >= 400:
        assert ERROR_STATUSES[response.error_type] == response.status
        assert response["error"]["retry"] == ("Retry-After" in response.headers)
    elif sent is not None and "requestBody" in spec:
        schema = spec["requestBody"]["content"]["application/json"]["schema"]
        jsonschema.Draft202012Validator(schema).validate(sent)
