"""`requests` under the `research` profile, against servers that the test starts on 127.0.0.1."""

import contextlib
import gzip
import json
import os
import select
import socket
import ssl
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from urllib.parse import parse_qsl, urlsplit

import pytest

MIB = 1 << 20
CHUNKED = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: gzip, chunked\r\n\r\n0\r\n\r\n"


class Handler(BaseHTTPRequestHandler):
    def reply(self, body=b"", status=200, headers=()):
        self.send_response(status)
        for header in (*headers, ("Content-Length", len(body))):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        seen = {"method": self.command, "path": self.path, "headers": dict(self.headers)}
        self.server.seen.append(seen)
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        zipped = ("Content-Encoding", "gzip")
        match url.path:
            case "/redirect":
                self.reply(b"moved", int(query.get("status", 302)), [("Location", query["to"])])
            case "/loop":
                self.reply(status=302, headers=[("Location", "/loop")])
            case "/missing":
                self.reply(b"nothing here", 404)
            case "/text":
                cookies = [("Set-Cookie", "a=1"), ("Set-Cookie", "b=2")]
                self.reply("Grüße aus Köln, schöne Grüße".encode(), headers=cookies)
            case "/plain":
                self.reply(b"x" * int(query["size"]))
            case "/gzip":
                self.reply(gzip.compress(b"x" * int(query["size"])), headers=[zipped])
            case "/gzip-in-transfer":
                self.wfile.write(CHUNKED)
            case "/headers":
                self.reply(headers=[("X-Filler", "x" * 1000)] * 70)
            case "/not-http":
                self.wfile.write(b"hello, this is not HTTP\r\n")
            case "/cut":
                self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nabc")
            case "/drip":
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
                while True:
                    self.wfile.write(b"x")
                    time.sleep(0.05)
            case _:
                self.reply(json.dumps({**seen, "body": body}).encode())

    def do_GET(self):
        with contextlib.suppress(OSError):
            self.answer()

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def serve():
    servers = []

    def start(tls=None):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.seen = []
        server.domain = f"127.0.0.1:{server.server_port}"
        server.url = f"{'https' if tls else 'http'}://{server.domain}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def listener():
    """It never answers, and `was_reached` tells whether anything connected."""
    with socket.create_server(("127.0.0.1", 0)) as listening:
        yield listening


def port_of(listening):
    return listening.getsockname()[1]


def was_reached(listening):
    return bool(select.select([listening], [], [], 0)[0])


# Gives a status or a failure. Its URL is computed, so that the host judges it and not the check.
ATTEMPT = """
def attempt(url, post=False, **options):
    try:
        url = "".join(reversed(url[::-1]))
        headers, data, timeout = options.get("headers"), options.get("data"), options.get("timeout")
        if post:
            return req.post(url, headers=headers, data=data, timeout=timeout).status_code
        return req.get(url, headers=headers, data=data, timeout=timeout).status_code
    except req.RequestException as problem:
        return repr(problem)
"""


@pytest.fixture
def run(gate):
    def run_snippet(source, domains, settings="", python=sys.executable, **environment):
        policy = f'extends = "research"\n[network]\ndomains = {json.dumps(domains)}\n{settings}\n'
        words = ["--policy", gate.write("policy.toml", policy), "--python", python]
        snippet = gate.write("snippet.py", source)
        return gate.json("run", *words, snippet, env={**os.environ, **environment})[1]

    return run_snippet


def result_of(document):
    assert document["status"] == "ok", document
    assert "guard" in document["protections"]
    return document["result"]


def assert_failed(text, exception, words):
    assert str(text).startswith(exception + "(")
    assert words in text


def test_responses_are_those_of_requests_itself(run, serve, python):
    server = serve()
    source = f"""
import requests
base = "{server.url}"
def told(r):
    echo = r.json()
    kept = ["Content-Type", "Content-Length", "X-Key", "X-Empty", "Cookie", "Host", "User-Agent"]
    echo["headers"] = [echo["headers"].get(name) for name in kept]
    history = [[h.status_code, h.url, h.headers["location"]] for h in r.history]
    return [r.status_code, r.reason, r.ok, r.url, r.request.method, history, echo]
key = {{"X-Key": "k", "X-Empty": ""}}
result = [
    told(requests.get(base + "/é", params={{"q": "a b&ü", "n": [1, 2]}}, headers=key, timeout=5)),
    told(requests.get(base, cookies={{"c": "d"}}, timeout=(2, None))),
    told(requests.post(base, json={{"a": [1, "ü"]}})),
    told(requests.post(base, data={{"a": "b c"}})),
    told(requests.post(base, data=b"a\\0b" * 100000))[-1]["body"] == "a\\0b" * 100000,
    told(requests.post(base)),
    told(requests.get(base + "/redirect?to=/redirect%3Fto%3Dend here", headers=key)),
]
for status in (301, 302, 303, 307, 308):
    result.append(told(requests.post(base + f"/redirect?status={{status}}&to=/end", json=1)))
r = requests.get(base + "/redirect?to=/end", allow_redirects=False)
result.append([r.status_code, r.is_redirect, r.text, r.history])
r = requests.get(base + "/text")
result.append([r.text, r.headers["SET-COOKIE"], r.cookies.get_dict(), r.elapsed.days])
with requests.get(base + "/gzip?size=9", stream=True) as r:
    result.append(b"".join(r.iter_content(4)).decode())
r = requests.get(base + "/missing")
for step in (r.raise_for_status, r.json):
    try:
        step()
    except (requests.HTTPError, requests.JSONDecodeError) as problem:
        result.append(str(problem))
"""
    program = source + "import json\nprint(json.dumps(result))"
    direct = subprocess.run([python, "-c", program], env={}, capture_output=True, check=True)
    brokered = run(source, [server.domain], "max_requests = 30", python)
    assert result_of(brokered) == json.loads(direct.stdout)


def test_each_failure_can_be_caught_and_names_its_rule(run, serve, listener, python):
    server = serve()
    port = server.server_port
    other = f"http://127.0.0.1:{port_of(listener)}"
    size = "`network.max_response_kib` of 1024"
    cases = {
        f"'{other}'": ("ConnectionError", f"Use only these domains: {server.domain}"),
        f"base + '/redirect?to={other}'": ("ConnectionError", "redirected to a URL that is not"),
        f"base + '/redirect?to=ftp://{server.domain}/'": ("ConnectionError", "redirected"),
        f"'http://me:word@{server.domain}'": ("InvalidURL", "no user name"),
        f"'ftp://{server.domain}/'": ("InvalidURL", "http or https"),
        "base, headers={'A b': 'c'}": ("InvalidHeader", "not well formed"),
        "base, data='a'": ("RequestException", "cannot have a body"),
        f"base, True, data='a' * {2 * MIB}": ("RequestException", "1024 KiB in all"),
        f"base + '/plain?size={MIB + 1}'": ("ConnectionError", size),
        f"base + '/gzip?size={MIB + 1}'": ("ConnectionError", size),
        "base + '/gzip-in-transfer'": ("ConnectionError", "cannot be decompressed"),
        "base + '/headers'": ("ConnectionError", "too many headers"),
        "base + '/not-http'": ("ConnectionError", "not well-formed HTTP"),
        "base + '/cut'": ("ConnectionError", "closed it too early"),
        "base + '/drip', timeout=(3, 0.2)": ("ReadTimeout", "`network.read_seconds`"),
        "base + '/loop'": ("TooManyRedirects", "again and again"),
        f"'http://localhost:{port}'": ("ConnectionError", "`network.private_addresses`"),
    }
    calls = [*cases, f"base + '/plain?size={MIB}'", f"base + '/gzip?size={MIB}'"]
    source = f"{ATTEMPT}base = '{server.url}'\nresult = []\n"
    source += "".join(f"result.append(attempt({call}))\n" for call in calls)
    domains = [server.domain, f"localhost:{port}"]
    *failures, plain, zipped = result_of(run(source, domains, "max_requests = 99", python))
    for text, expected in zip(failures, cases.values(), strict=True):
        assert_failed(text, *expected)
    assert (plain, zipped) == (200, 200)
    assert not was_reached(listener)


def test_an_uncaught_failure_tells_a_model_what_to_do(run, serve, python):
    server = serve()
    source = f"for page in range(9):\n    req.get('{server.url}')\n"
    error = run(source, [server.domain], python=python)["error"]
    assert (error["type"], error["line"]) == ("network-requests", 2)
    assert "`network.max_requests` of 3" in error["message"]
    assert error["hint"].startswith("Ask for more in one request")
    assert len(server.seen) == 3


def test_requests_need_not_be_preloaded(gate, serve, python):
    """urllib3 tries to open a socket as it is imported, which here happens in the child."""
    server = serve()
    settings = '[imports]\nallow = ["requests"]\n[capabilities]\ngrant = ["network"]\n'
    policy = gate.policy(f'{settings}[network]\ndomains = ["{server.domain}"]')
    body = f"import requests\ndf['text'] = requests.get('{server.url}/plain?size=2').text"
    _, document = gate.json("run", *policy, "--python", python, gate.snippet(body))
    result_of(document)
    assert document["table"]["csv"] == "a,text\n0,xx\n1,xx\n2,xx\n"


def test_an_uncaught_error_status(run, serve):
    server = serve()
    error = run(f"req.get('{server.url}/missing').raise_for_status()", [server.domain])["error"]
    assert error["type"] == "network-status"
    assert "404" in error["detail"]


def test_redirects_count_and_refusals_do_not(run, serve):
    server = serve()
    source = f"{ATTEMPT}base = '{server.url}'\n"
    source += "result = [attempt(base, True), attempt(base + '/loop'), attempt(base)]"
    post, loop, after = result_of(run(source, [server.domain], 'methods = ["GET"]'))
    assert_failed(post, "ConnectionError", "Use only these methods: GET")
    assert_failed(loop, "ConnectionError", "`network.max_requests`")
    assert after == loop
    assert [seen["path"] for seen in server.seen] == ["/loop"] * 3


def test_a_name_reaches_a_private_address_only_if_the_policy_names_it(run, serve, listener):
    server = serve()
    closed = f"localhost:{port_of(listener)}"
    source = f"{ATTEMPT}result = [attempt('http://{closed}'), "
    source += f"attempt('{server.url}/redirect?to=http://{closed}')]"
    for text in result_of(run(source, [closed, server.domain])):
        assert_failed(text, "ConnectionError", "`network.private_addresses`")
        assert "127.0.0.1" not in text
    assert not was_reached(listener)
    named = f"localhost:{server.server_port}"
    source = f"result = req.get('http://{named}').status_code"
    assert result_of(run(source, [named], 'private_addresses = ["127.0.0.1"]')) == 200


def test_only_the_snippets_own_credentials_go_out_and_only_to_their_origin(
    run, gate, serve, listener
):
    first, second = serve(), serve()
    gate.write(".netrc", "default login host password planted\n")
    proxy = f"http://127.0.0.1:{port_of(listener)}"
    environment = {"http_proxy": proxy, "ALL_PROXY": proxy, "no_proxy": "", "NO_PROXY": ""}
    headers = {"Authorization": "a", "X-Key": "b", "Host": "c", "Upgrade": "d"}
    source = f"req.get('{first.url}/redirect?to={second.url}', headers={headers})"
    result_of(run(source, [first.domain, second.domain], HOME=str(gate.folder), **environment))
    sent, followed = first.seen[0]["headers"], second.seen[0]["headers"]
    assert set(followed) == {"Host", "Accept", "Accept-Encoding", "User-Agent"}
    assert sent == {**followed, "Host": first.domain, "Authorization": "a", "X-Key": "b"}
    assert not was_reached(listener)


def test_the_policys_times_hold_against_a_longer_timeout(run, serve, listener):
    server = serve()
    # A handshake that is never answered is a connection that is never made.
    silent = f"127.0.0.1:{port_of(listener)}"
    source = f"{ATTEMPT}result = [attempt('https://{silent}', timeout=99), "
    source += f"attempt('{server.url}/drip', timeout=99)]"
    settings = "connect_seconds = 1\nread_seconds = 1"
    connect, read = result_of(run(source, [silent, server.domain], settings))
    assert_failed(connect, "ConnectTimeout", "`network.connect_seconds` of 1")
    assert_failed(read, "ReadTimeout", "`network.read_seconds` of 1")


def test_a_certificate_must_be_trusted_and_name_the_host(run, gate, serve):
    key, certificate = gate.folder / "key.pem", gate.folder / "certificate.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    words = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*make.split(), *words], capture_output=True, check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    server = serve(tls)
    misnamed = f"localhost:{server.server_port}"
    source = f"{ATTEMPT}result = [attempt('{server.url}'), attempt('https://{misnamed}')]"
    arguments = source, [server.domain, misnamed], 'private_addresses = ["127.0.0.1"]'
    for text in result_of(run(*arguments)):
        assert_failed(text, "SSLError", "certificate")
    assert not server.seen
    trusted, other_name = result_of(run(*arguments, SNIPGATE_CA_FILE=str(certificate)))
    assert trusted == 200
    assert_failed(other_name, "SSLError", "certificate")
    assert len(server.seen) == 1


def test_only_a_request_needs_libcurl(run, gate, listener):
    gate.write("broken/libcurl.so.4", "not a library")
    broken = {"LD_LIBRARY_PATH": str(gate.folder / "broken")}
    domain = f"127.0.0.1:{port_of(listener)}"
    assert result_of(run("result = req.codes.ok", [domain], **broken)) == 200
    document = run(f"req.get('http://{domain}')", [domain], **broken)
    assert (document["status"], document["error"]["type"]) == ("unavailable", "missing-libcurl")
    assert "libcurl4" in document["error"]["hint"]


def test_a_python_without_requests_is_unavailable(run, gate):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", gate.folder / "v"], check=True)
    packages = next(gate.folder.glob("v/lib/*/site-packages"))
    # An interpreter without these two is passed over.
    for name in ("numpy", "pandas"):
        (packages / name).symlink_to(os.path.dirname(find_spec(name).origin))
    document = run("result = req.codes.ok", [], python=str(gate.folder / "v/bin/python"))
    assert (document["status"], document["error"]["type"]) == ("unavailable", "missing-module")
    assert "`requests`" in document["error"]["message"]
