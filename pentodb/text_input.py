"""The one way to read a user's text file, with errors that name the file and the line."""

import io
import sys
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TextIO

from pentodb.errors import InputError

STDIN = "-"
MAX_LINE = 100_000
_XZ_MAGIC = b"\xfd"  # no UTF-8 text begins with it


def display_name(file: str) -> str:
    return "standard input" if file == STDIN else file


def quoted(text: str) -> str:
    """The start of a user's text, on one line, for a message."""
    return repr(" ".join(text.split())[:40])


def at_line(file: str, number: int, problem: object) -> InputError:
    return InputError(f"{display_name(file)}, line {number}: {problem}")


@contextmanager
def open_bytes(file: str) -> Iterator[Any]:
    """A file, one compressed as its suffix says (.gz or .xz), or stdin."""
    import gzip
    import lzma
    import zlib

    name = display_name(file)
    try:
        with ExitStack() as stack:
            opener: Any = gzip.open if file.lower().endswith(".gz") else open
            raw: Any = (
                sys.stdin.buffer if file == STDIN else stack.enter_context(opener(file, "rb"))
            )
            # An earlier release wrote plain text under such a name, which must still be read.
            if file.lower().endswith(".xz") and raw.peek(1).startswith(_XZ_MAGIC):
                raw = stack.enter_context(lzma.open(raw))
            yield raw
    except (EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{name} is cut off or damaged: {error}") from None
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror or error}") from None


@contextmanager
def _open_text(file: str) -> Iterator[TextIO]:
    with open_bytes(file) as raw:
        text = io.TextIOWrapper(raw, encoding="utf-8-sig")
        try:
            yield text
        except UnicodeDecodeError:
            raise InputError(f"{display_name(file)} is not UTF-8 text; save it as UTF-8") from None
        finally:
            text.detach()


def read_text(file: str, most: int) -> str:
    """Up to `most` characters."""
    with _open_text(file) as text:
        return text.read(most)


def numbered_lines(file: str) -> Generator[tuple[int, str], None, None]:
    with _open_text(file) as text:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
            if len(line) > MAX_LINE:
                raise at_line(file, number, f"it has over {MAX_LINE} characters")
            yield number, line
