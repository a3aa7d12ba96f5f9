"""Checks that every request passes before it is routed."""

import ipaddress
import re
import socket
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pentodb.web.limits import QUERY_BYTES, Refusal

_RESPONSE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_HOST_HEADER = re.compile(r"(?:\[(?P<ipv6>[^\]]+)\]|(?P<name>[^:]+))(?::[0-9]*)?")


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name == "localhost"


def is_our_host(header: str, bound: str) -> bool:
    """Whether a Host header names this server, and not a site whose DNS was pointed at it."""
    match = _HOST_HEADER.fullmatch(header.lower())
    if not match:
        return False
    name = match["ipv6"] or match["name"]
    if is_loopback(name) or name == bound.lower():
        return True
    if is_loopback(bound):
        return False
    machine = socket.gethostname().lower()
    return _address(name) is not None or name in (machine, f"{machine}.local")


def _check_caller(headers: Headers, searches: bool) -> None:
    """A search costs time and writes to the database, so another site's page may not start one."""
    # Browsers send Sec-Fetch-Site only to loopback and HTTPS, so a LAN address needs the rest.
    if "sec-fetch-site" in headers:
        foreign = headers["sec-fetch-site"] in ("cross-site", "same-site")
    elif headers.get("x-requested-with") == "pentodb":
        foreign = False  # browsers do not let another site's page send us this header
    elif page := headers.get("origin", headers.get("referer")):
        foreign = page.lower().split("/")[2:3] != [headers["host"].lower()]
    elif searches and _is_browser(headers):
        # A page can withhold its Referer, and then looks just like a typed address.
        raise Refusal(403, "other sites could have sent this search; use the explorer or a program")
    else:
        foreign = False
    if foreign:
        raise Refusal(403, "pages of other sites may not search; lookups need --allow-origin")


def _is_browser(headers: Headers) -> bool:
    # PowerShell's User-Agent starts with Mozilla too, but it sends no Accept-Language.
    return headers.get("user-agent", "").startswith("Mozilla/") and "accept-language" in headers


@dataclass
class Guards:
    """Refuses a request that fails a check, and adds `headers` to each response.

    `searching` holds the paths that start a search. Pages of the `origins` may call the `lookups`.
    """

    app: ASGIApp
    host: str
    searching: Collection[str]
    lookups: Collection[str]
    origins: Collection[str]
    headers: Mapping[str, str]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer: ASGIApp = self._answer
        if self._is_shared(scope):
            answer = CORSMiddleware(answer, self.origins, allow_headers=["*"])
        await answer(scope, receive, send)

    def _is_shared(self, scope: Scope) -> bool:
        return scope["path"] in self.lookups and Headers(scope=scope).get("origin") in self.origins

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in {**_RESPONSE_HEADERS, **self.headers}.items():
                    headers.setdefault(name, value)
            await send(message)

        app = self.app
        try:
            self._check(scope)
        except Refusal as refusal:
            app = JSONResponse(refusal.to_dict(), refusal.status)
        await app(scope, receive, send_with_headers)

    def _check(self, scope: Scope) -> None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if not is_our_host(host, self.host):
            raise Refusal(400, f"this server is not {host[:80]!r}; give that name to --host")
        if (size := len(scope["query_string"])) > QUERY_BYTES:
            raise Refusal(414, f"the query has {size} bytes; the limit is {QUERY_BYTES}")
        if headers.get("content-length", "0") != "0" or "transfer-encoding" in headers:
            raise Refusal(413, "requests have no body here; put the position in the URL's query")
        if scope["path"].startswith("/api/") and not self._is_shared(scope):
            _check_caller(headers, scope["path"] in self.searching)
