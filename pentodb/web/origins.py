"""The sites whose pages may call the lookups, named as a browser names them."""

from collections.abc import Iterable
from urllib.parse import urlsplit

from pentodb import InputError

_DEFAULT_PORTS = {"http": 80, "https": 443}


def read_origins(given: str | Iterable[str]) -> frozenset[str]:
    return frozenset(map(_origin, [given] if isinstance(given, str) else given))


def _origin(text: str) -> str:
    try:
        parts = urlsplit(text.strip())
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
        if parts.scheme not in _DEFAULT_PORTS or not host or set(host) & set("*, "):
            raise ValueError
    except ValueError:
        raise InputError(
            f"{text[:80]!r} is not an origin; name one site, such as http://localhost:5173"
        ) from None
    origin = f"{parts.scheme}://{f'[{host}]' if ':' in host else host}"
    if port not in (None, _DEFAULT_PORTS[parts.scheme]):
        origin += f":{port}"
    if parts.path not in ("", "/") or parts.query:
        raise InputError(
            f"a browser can allow only a whole site, not one page of it: give {origin}"
        )
    return origin
