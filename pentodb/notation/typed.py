"""Splitting typed text into moves, which may yet prove illegal."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from pentodb.errors import InputError
from pentodb.game.board import CELL, cell_point
from pentodb.game.pieces import Piece, identify
from pentodb.notation.grouping import WORD_BREAK, by_size, by_spacing

START = "start"


class Written:
    """One move as it was given: a piece's name if any, and its cells. Or a word that is no move."""

    def __init__(
        self, name: str, cells: Sequence[str], *, unread: str = "", drawn: bool = False
    ) -> None:
        self.name, self.cells, self.unread, self.drawn = name, cells, unread, drawn

    def __str__(self) -> str:
        return (f"{self.name}:" if self.name else "") + "".join(self.cells[:12])


def typed_moves(text: str, pieces: Sequence[Piece]) -> Iterator[Written]:
    """The moves in `text`. After a faulty one, the rest may be split wrongly."""
    pattern = _token_pattern(tuple(piece.name for piece in pieces))
    parts = WORD_BREAK.split(f" {text}")
    words = [(gap, word) for gap, word in zip(parts[1::2], parts[2::2], strict=True) if word]
    if words and words[0][1].lower().strip("\"',.") == START:
        del words[0]
    name, gap, found = "", "", False
    cells: list[str] = []
    gaps: list[str] = []
    for space, word in words:
        gap += space
        if (tokens := _tokens(word, pattern)) is None:
            # The word belongs to the move that it interrupts, else to the next.
            size = min(len(piece.shape) for piece in pieces)
            if whole := len(cells) - len(cells) % size:
                yield from _moves(name, cells[:whole], gaps[:whole], pieces)
            yield Written("", (), unread=word)
            return
        for kind, token in tokens:
            if kind == "filler":
                gap += token
            elif kind == "cell":
                cells.append(token.lower())
                gaps.append(gap)
                gap, found = "", True
            else:
                yield from _moves(name, cells, gaps, pieces)
                name, cells, gaps = token.rstrip(":=").upper() if kind == "name" else "", [], []
    yield from _moves(name, cells, gaps, pieces)
    if words and not found:
        shown = " ".join(word for _, word in words)[:40]
        raise InputError(f"{shown!r} holds no move; the empty board is {START!r}")


def stray_numbers(text: str, pieces: Sequence[Piece], plies: int) -> list[str]:
    """Each run of numbers that `typed_moves` skips, though they number none of `plies` moves."""
    pattern = _token_pattern(tuple(piece.name for piece in pieces))
    runs: list[list[str]] = [[]]
    for word in WORD_BREAK.split(text)[::2]:
        for kind, token in _tokens(word, pattern) or ():
            run = runs[-1]
            if kind == "number":
                run.append(token)
            elif kind != "filler" and run:
                if not run[-1].isdigit() or int(run[-1]) <= plies:  # it numbers this move
                    run.pop()
                runs.append([])
    return [" ".join(run) for run in runs if run]


@cache
def _token_pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    """A name of several characters needs its colon, or it would look like a cell or a number."""
    long_names = "".join(f"{re.escape(name)}[:=]|" for name in names if len(name) > 1)
    return re.compile(
        rf"(?P<name>{long_names}[a-z](?![0-9])[:=]?)|(?P<cell>{CELL.pattern})"
        r"|(?P<number>[0-9]{1,3}[.):]*)"
        r"""|(?P<filler>[,:.\-–()\[\]"'`“”‘’?!]+)|(?P<unknown>.)""",
        re.IGNORECASE | re.ASCII,
    )


def _tokens(word: str, pattern: re.Pattern[str]) -> list[tuple[str, str]] | None:
    """Each token's kind and text, or None if the word cannot be read."""
    tokens, previous = [], ""
    for match in pattern.finditer(word):
        kind = match.lastgroup or ""
        if kind == "unknown" or kind == previous == "name":
            return None
        tokens.append((kind, match[0]))
        previous = kind
    return tokens


def _moves(
    name: str, cells: list[str], gaps: list[str], pieces: Sequence[Piece]
) -> Iterator[Written]:
    """Splits cells with no name or number between them into moves. `name` is the first one's."""
    sizes = {len(piece.shape) for piece in pieces}
    if not cells:
        lengths = [0] if name else []
    elif len(sizes) == 1:
        [size] = sizes

        def is_piece(start: int) -> bool:
            return bool(identify(map(cell_point, cells[start : start + size]), pieces))

        lengths = by_size(gaps, size, is_piece)
    elif any(piece.name == name and len(piece.shape) == len(cells) for piece in pieces):
        lengths = [len(cells)]
    else:
        lengths = by_spacing(gaps, 1 in sizes)
    start = 0
    for length in lengths:
        yield Written("" if start else name, cells[start : start + length])
        start += length
