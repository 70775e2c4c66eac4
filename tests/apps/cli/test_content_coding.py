"""Compressed responses: the broker beside `requests` itself, against a server on 127.0.0.1."""

import contextlib
import gzip
import hashlib
import json
import random
import socketserver
import sys
import threading
import zlib

import pytest
import requests

CAP = 256 << 10
A, B = b"name,amount\n" * 9000, random.Random(1).randbytes(70_000)
NOISE = random.Random(2).randbytes(CAP)
BROKEN, TOO_BIG, CLOSED = "cannot be decompressed", "`network.max_response_kib`", "too early"
gz = gzip.compress


def raw(data):
    packer = zlib.compressobj(wbits=-zlib.MAX_WBITS)
    return packer.compress(data) + packer.flush()


def layers(data, count):
    return layers(gz(data), count - 1) if count else data


def response(body, *codings, status=200, framing=None):
    lines = [f"HTTP/1.1 {status} Status", "Connection: close"]
    lines += [f"Content-Encoding: {it}" for it in codings]
    lines.append(framing or f"Content-Length: {len(body)}")
    return "\r\n".join([*lines, "", ""]).encode() + body


def chunked(body, *codings, size=999, trailer=b""):
    pieces = (body[at : at + size] for at in range(0, len(body), size))
    chunks = b"".join(b"%x\r\n%b\r\n" % (len(it), it) for it in pieces)
    whole = chunks + b"0\r\n" + trailer + b"\r\n"
    return response(whole, *codings, framing="Transfer-Encoding: chunked")


def identity(body, length):
    return response(body, framing=f"Transfer-Encoding: identity\r\nContent-Length: {length}")


OTHER_NAMES = [
    "unknown",
    "identity",
    "none",
    "utf-8",
    "UTF-8",
    "",
    "a b",
    "none, identity",
    "gzip;q=1",
]
# A response and its content, which `requests` gives too.
AS_REQUESTS = {
    **{f"named {it!r}": (response(A, it), A) for it in OTHER_NAMES},
    **{f"gzip as {it!r}": (response(gz(A), it), A) for it in ("gzip", "GZip", " \tgzip")},
    "zlib": (response(zlib.compress(A), "deflate"), A),
    "raw": (response(raw(A + B), "Deflate"), A + B),
    "members": (response(gz(A) + gz(b"") + gz(B), "gzip"), A + B),
    "many members": (response(gz(b"line\n") * 5000, "gzip"), b"line\n" * 5000),
    "list": (response(gz(zlib.compress(A)), "deflate ,GZIP"), A),
    "repeated": (response(raw(gz(A)), "gzip", "deflate"), A),
    "folded": (response(layers(A, 2), "gzip,\r\n gzip"), A),
    "five layers": (response(layers(A, 5), ",".join(["gzip"] * 5)), A),
    "gzip and zeros": (response(gz(A) + bytes(512), "gzip"), A),
    "gzip and text": (response(gz(A) + b"\n<!-- cached -->", "gzip"), A),
    "zlib and a line end": (response(zlib.compress(A) + b"\r\n", "deflate"), A),
    "raw and a checksum": (response(zlib.compress(A)[2:], "deflate"), A),
    "empty": (response(b"", "gzip"), b""),
    "empty deflate": (response(b"", "deflate"), b""),
    "empty content": (response(gz(b""), "gzip"), b""),
    "204": (response(b"", "gzip", status=204), b""),
    "304": (response(b"", "gzip", status=304, framing="Content-Length: 99"), b""),
    "chunked": (chunked(gz(A) + gz(B), "gzip"), A + B),
    "chunked by the byte": (chunked(gz(A) + gz(A), "gzip", size=1), A + A),
    "named in a trailer": (chunked(A, trailer=b"Content-Encoding: gzip\r\n"), A),
    "until closed": (response(gz(A), "gzip", framing="Server: test"), A),
    "identity in transfer": (identity(A, len(A)), A),
    "after an interim one": (b"HTTP/1.1 100 Go\r\nContent-Encoding: gzip\r\n\r\n" + response(A), A),
    "broken redirect": (response(b"moved", "gzip\r\nLocation: /0", status=302), A),
    "larger than its content": (response(layers(NOISE, 2), "gzip, gzip"), NOISE),
}
# `requests` fails on these, or depends on its version and on what is installed.
ALSO_READ = {
    "x-gzip": (response(gz(A), "x-gzip"), A),
    "space after": (response(gz(A), "gzip "), A),
    "zlib as gzip": (response(zlib.compress(A), "gzip"), A),
    "two zlib streams": (response(zlib.compress(A) + zlib.compress(B), "deflate"), A + B),
    "among other names": (response(gz(A), "utf-8, gzip,, identity"), A),
    "br": (response(B, "br"), B),
    "zstd": (response(B, "zstd"), B),
}
REFUSED = {
    **{f"cut at {at}": (response(gz(A)[:at], "gzip"), BROKEN) for at in (1, 10, 99, -8, -1)},
    **{f"second cut at {at}": (response(gz(A) + gz(B)[:at], "gzip"), BROKEN) for at in (1, 2, -9)},
    "cut zlib": (response(zlib.compress(B)[:-99], "deflate"), BROKEN),
    "cut raw": (response(raw(B)[:-1], "deflate"), BROKEN),
    "cut inner layer": (response(gz(gz(A)[:-20]), "gzip, gzip"), BROKEN),
    "cut in transfer": (identity(A, len(A) + 1), CLOSED),
    "cut between members": (response(gz(A) + gz(B), "gzip")[: -len(gz(B))], CLOSED),
    "cut chunks": (chunked(gz(A), "gzip")[:-5], CLOSED),
    "wrong checksum": (response(gz(A) + gz(B)[:-8] + bytes(8), "gzip"), BROKEN),
    "a member after stray bytes": (response(gz(A) + b"\n" + gz(B), "gzip"), BROKEN),
    "two raw streams": (response(raw(A) + raw(A), "deflate"), BROKEN),
    "not compressed": (response(A, "gzip"), BROKEN),
    "six layers": (response(layers(A, 6), *["gzip"] * 6), BROKEN),
    "a byte too many": (response(gz(bytes(CAP + 1)), "gzip"), TOO_BIG),
    "too many in all": (response(gz(A) * 3, "gzip"), TOO_BIG),
    "too many under another name": (response(NOISE + b"x", "none"), TOO_BIG),
    "empty members": (response(gz(b"") * CAP, "gzip"), TOO_BIG),
    # 10 GB of empty members, which hold nothing for a cap on the content to count.
    "multiplied": (response(gz(gz(gz(b"") * 100_000) * 5000, 1), "gzip, gzip, gzip"), TOO_BIG),
    "multiplied inside": (response(gz(gz(b"") * 100_000) * 50, "gzip, gzip"), TOO_BIG),
}
CASES = AS_REQUESTS | ALSO_READ | REFUSED


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        number = int(self.rfile.readline().split()[1][1:])
        while self.rfile.readline().strip():
            pass
        with contextlib.suppress(OSError):
            self.wfile.write(list(CASES.values())[number][0])


@pytest.fixture
def domain():
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"127.0.0.1:{server.server_address[1]}"
        server.shutdown()


def test_requests_itself_gives_that_content(domain):
    with requests.Session() as session:
        session.trust_env = False
        for number, (name, (_, content)) in enumerate(AS_REQUESTS.items()):
            assert session.get(f"http://{domain}/{number}").content == content, name


def test_the_broker_gives_all_of_the_content_or_an_error(gate, domain):
    policy = f"""extends = "research"
imports.allow = ["hashlib"]
[network]
domains = {json.dumps([domain])}
max_requests = 99
max_response_kib = {CAP >> 10}
"""
    source = f"""import hashlib
result = []
for number in range({len(CASES)}):
    try:
        result.append(hashlib.sha256(req.get(f"http://{domain}/{{number}}").content).hexdigest())
    except req.ConnectionError as problem:
        result.append(str(problem))
"""
    words = ["--policy", gate.write("policy.toml", policy), "--python", sys.executable]
    document = gate.json("run", *words, gate.write("snippet.py", source))[1]
    assert document["status"] == "ok", document
    wrong = {}
    for (name, (_, expected)), got in zip(CASES.items(), document["result"], strict=True):
        if (expected if name in REFUSED else hashlib.sha256(expected).hexdigest()) not in got:
            wrong[name] = got
    assert wrong == {}
