"""Reading a user's text file line by line, with errors that name the file and the line."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from pentodb.errors import InputError

STDIN = "-"
MAX_LINE = 100_000


def display_name(file: str) -> str:
    return "standard input" if file == STDIN else file


def at_line(file: str, number: int, problem: object) -> InputError:
    return InputError(f"{display_name(file)}, line {number}: {problem}")


@contextmanager
def _open(file: str) -> Iterator[TextIO]:
    if file == STDIN:
        stdin = io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8-sig")
        try:
            yield stdin
        finally:
            stdin.detach()
    elif file.lower().endswith(".gz"):
        import gzip
        import zlib

        try:
            with gzip.open(file, "rt", encoding="utf-8-sig") as unpacked:
                yield unpacked
        except (EOFError, zlib.error) as error:
            raise InputError(f"{file} is cut off or damaged: {error}") from None
    else:
        with open(file, encoding="utf-8-sig") as text:
            yield text


def numbered_lines(file: str) -> Iterator[tuple[int, str]]:
    """The lines of a UTF-8 file, of a gzipped one (by its suffix), or of stdin."""
    try:
        with _open(file) as text:
            for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
                if len(line) > MAX_LINE:
                    raise at_line(file, number, f"it has over {MAX_LINE} characters")
                yield number, line
    except UnicodeDecodeError:
        raise InputError(f"{display_name(file)} is not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise InputError(f"cannot read {display_name(file)}: {error.strerror or error}") from None
