"""Hands the requests of `requests` to the host, whose executor/broker checks and sends them."""

import sys
from datetime import timedelta
from math import ceil
from time import monotonic
from typing import Any

from . import calls, imports, wire

# As in executor/calls/dispatcher.h.
REQUEST_FUNCTION = "network.request"
MOST_REQUEST_BYTES = 1 << 20
LONGEST_TIMEOUT = 1e9

# The class in requests.exceptions for each of the host's error types; ConnectionError for the rest.
EXCEPTIONS = {
    "network-url": "InvalidURL",
    "network-header": "InvalidHeader",
    "network-body": "RequestException",
    "network-request-size": "RequestException",
    "network-redirect-loop": "TooManyRedirects",
    "network-connect-time": "ConnectTimeout",
    "network-read-time": "ReadTimeout",
    "network-tls": "SSLError",
}
# The error type for each exception that requests raises by itself.
ERROR_TYPES = {
    "MissingSchema": "network-url",
    "InvalidURL": "network-url",
    "InvalidHeader": "network-header",
    "HTTPError": "network-status",
}


def encoded(part: Any, encoding: str = "utf-8") -> bytes:
    return part.encode(encoding) if isinstance(part, str) else bytes(memoryview(part))


def body_of(body: Any) -> bytes:
    if hasattr(body, "read"):
        body = body.read(MOST_REQUEST_BYTES + 1)
    if body is None or isinstance(body, str | bytes | bytearray | memoryview):
        return encoded(body or b"")
    whole = bytearray()
    for part in body:
        whole += encoded(part)
        if len(whole) > MOST_REQUEST_BYTES:
            break
    return bytes(whole)


def milliseconds(seconds: Any) -> bytes:
    if seconds is None:
        return b"0"
    if isinstance(seconds, bool | str) or not seconds > 0:
        raise ValueError("`timeout` must be a positive number of seconds, or a pair of them")
    return b"%d" % ceil(min(seconds, LONGEST_TIMEOUT) * 1000)


def ask_host(request: Any, follows: bool, timeout: Any) -> list[bytes]:
    connect, read = timeout if isinstance(timeout, tuple) else (timeout, timeout)
    headers = [encoded(part, "latin-1") for header in request.headers.items() for part in header]
    fields = [
        encoded(request.method),
        encoded(request.url),
        wire.joined(*headers),
        body_of(request.body),
    ]
    payload = wire.joined(*fields, b"%d" % follows, milliseconds(connect), milliseconds(read))
    # One byte past the cap is enough for the host to refuse it.
    return calls.ask_host(REQUEST_FUNCTION, payload[: MOST_REQUEST_BYTES + 1])


def response_to(request: Any, hop: bytes, body: bytes) -> Any:
    requests = sys.modules["requests"]
    method, url, status, reason, headers = wire.split(hop)
    response = requests.Response()
    response.request = request.copy()
    response.request.method = method.decode()
    response.request.url = response.url = url.decode()
    response.status_code = int(status)
    response.reason = reason.decode("latin-1")
    message = sys.modules["http.client"].HTTPMessage()
    parts = [part.decode("latin-1") for part in wire.split(headers)]
    for name, value in zip(parts[0::2], parts[1::2], strict=True):
        message[name] = value
        earlier = response.headers.get(name)
        response.headers[name] = value if earlier is None else f"{earlier}, {value}"
    response.cookies.extract_cookies(
        requests.cookies.MockResponse(message), requests.cookies.MockRequest(response.request)
    )
    response.encoding = requests.utils.get_encoding_from_headers(response.headers)
    response._content, response._content_consumed = body, True
    return response


def send(
    _session: Any, request: Any, allow_redirects: Any = True, timeout: Any = None, **_ignored: Any
) -> Any:
    """Stands in for `Session.send`, which every request goes through once it is prepared."""
    started = monotonic()
    error_type, content, *hops = ask_host(request, bool(allow_redirects), timeout)
    if error_type:
        name = EXCEPTIONS.get(error_type.decode(), "ConnectionError")
        error = getattr(sys.modules["requests"].exceptions, name)(content.decode(), request=request)
        error._error_type = error_type.decode()
        raise error
    response = response_to(request, hops[-1], content)
    response.history = [response_to(request, hop, b"") for hop in hops[:-1]]
    response.elapsed = timedelta(seconds=monotonic() - started)
    return response


def adapt(sessions: Any) -> None:
    sessions.Session.send = send
    # Looking for ~/.netrc would be a violation.
    vars(sessions)["get_netrc_auth"] = lambda *_: None


def connect() -> None:
    imports.after("requests.sessions", adapt)


def error_type_of(error: BaseException) -> str | None:
    """The host's name for an exception of requests, if it has one."""
    if type(error).__module__ != "requests.exceptions":
        return None
    error_type = vars(error).get("_error_type")
    return error_type if type(error_type) is str else ERROR_TYPES.get(type(error).__name__)
