"""Keeps compiled code between runs. A file that is stale, damaged or foreign is never used."""

import marshal
import os
import sys
from functools import cache
from pathlib import Path
from typing import Any

from xxhash import xxh3_128_digest, xxh3_128_hexdigest

from pentodb.files import replacing

_CHECKSUM = 16


def read(name: str, key: str) -> dict[str, Any] | None:
    """`key` says what the code is for, and by what it was compiled."""
    try:
        content = _path(name, key).read_bytes()
        if content[:_CHECKSUM] == xxh3_128_digest(key.encode() + content[_CHECKSUM:]):
            built = marshal.loads(content[_CHECKSUM:])
            if built["digest"] == digest(built["sources"]):
                return built
    except OSError:
        pass
    return None


def write(name: str, key: str, built: dict[str, Any]) -> None:
    """`built` names its `sources`, and holds the `digest` that they had when they were read."""
    path, content = _path(name, key), marshal.dumps(built)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_bytes(xxh3_128_digest(key.encode() + content) + content)
    except OSError:
        say_once(f"Cannot write to {path.parent}; set PENTODB_CACHE to keep compiled code.")


@cache
def say_once(message: str) -> None:
    print(message, file=sys.stderr)


def _path(name: str, key: str) -> Path:
    if not (folder := os.environ.get("PENTODB_CACHE")):
        import platformdirs

        folder = platformdirs.user_cache_dir("pentodb")
    return Path(folder, f"{name}-{xxh3_128_hexdigest(key.encode())[:16]}.bin")


def digest(sources: list[str]) -> bytes:
    return xxh3_128_digest(b"".join(Path(source).read_bytes() for source in sources))
