"""Cuts typed text into tokens, and those into moves, which may yet prove illegal."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from pentodb.errors import InputError
from pentodb.game.board import CELL
from pentodb.game.move import START
from pentodb.game.pieces import Piece
from pentodb.text_input import quoted

_CELLS = rf"(?:{CELL.pattern})++(?![0-9]|[a-z](?![:=]))"


class Written(NamedTuple):
    """One move as it was given: a piece's name if any, and its cells."""

    name: str
    cells: Sequence[str]
    drawn: bool = False

    def __str__(self) -> str:
        return (f"{self.name}:" if self.name else "") + "".join(self.cells[:12])


class _Gap(NamedTuple):
    """What stands before a cell. The wider of two gaps compares as the greater."""

    line_break: bool = False
    divider: bool = False
    space: bool = False
    signs: int = 0


_Run = list[tuple[_Gap, str]]  # cells with no name or number between them


@cache
def _tokens(names: tuple[str, ...]) -> re.Pattern[str]:
    """A name of several characters needs its colon, or it would look like a cell or a number."""
    long_names = "".join(f"{re.escape(name)}[:=]|" for name in names if len(name) > 1)
    return re.compile(
        r"""(?P<gap>[\s+/|;,:.\-–()\[\]"'`“”‘’?!]*+)(?:"""
        rf"(?P<start>{START}\b)"
        rf"|(?P<name>{long_names}[a-z](?:[:=]|\b|(?={_CELLS})))"
        rf"|(?P<cells>{_CELLS})"
        r"|(?P<result>(?:1-0|0-1|1/2-1/2|\*)(?!\S))"
        r"|(?P<number>[0-9]{1,9}(?:\.?\s*(?:\.\.\.|…))?)"
        r"|(?P<unknown>[^\s+/|;,]+)|$)",
        re.IGNORECASE,
    )


def typed_moves(text: str, pieces: Sequence[Piece], played: int = 0) -> list[Written]:
    """The moves in `text`, which follow `played` others."""
    moves: list[Written] = []
    numbers: list[tuple[str, int]] = []  # each with how many moves come before it
    name, previous, run = "", "", _Run()
    for token in _tokens(tuple(piece.name for piece in pieces)).finditer(text):
        kind = token.lastgroup or ""
        word = token[kind]
        if previous == "result" and kind != "gap":
            raise InputError(f"{quoted(word)} follows the game's result; give one game")
        if kind == "cells" and word.isascii():
            first, *others = CELL.findall(word.lower())
            run += [(_gap(token["gap"]), first), *((_gap(""), cell) for cell in others)]
        elif kind in ("cells", "unknown") or (kind == "start" and previous):
            sizes = {len(piece.shape) for piece in pieces}
            whole = [move for move in _moves(name, run, pieces) if len(move.cells) >= min(sizes)]
            raise InputError(
                f"move {played + len(moves) + len(whole) + 1}: cannot read {quoted(word)}; "
                "a move looks like N:d4e4f4c5d5"
            )
        else:
            moves += _moves(name, run, pieces)
            name, run = word.rstrip(":=").upper() if kind == "name" else "", []
            if kind == "number":
                numbers.append((word, len(moves)))
            elif kind == "gap":  # the end of the text
                break
        previous = kind
    if not moves and text.strip() and not re.search(START, text, re.IGNORECASE):
        raise InputError(f"{quoted(text)} holds no move; the empty board is {START!r}")
    # A move with the wrong number of cells is a likelier fault than its number, so it goes first.
    if numbers and {len(move.cells) for move in moves} <= {len(piece.shape) for piece in pieces}:
        _check_numbers(numbers, len(moves), played)
    return moves


def _check_numbers(numbers: list[tuple[str, int]], count: int, played: int) -> None:
    """They must count the moves, or pairs as in chess. Any other may stand for a lost move."""
    # The ways of counting that still fit: the ply that they start from, and whether in pairs.
    ways = {(first, in_pairs) for first in (0, played, played % 2) for in_pairs in (False, True)}
    for (word, index), (_, following) in pairwise([*numbers, ("", count)]):
        number, dots = int(word.rstrip(".…").split()[0].rstrip(".")), not word.isdigit()
        if index == following:
            raise InputError(f"no move follows the number {number}; a cell looks like d4")
        ways = {
            (first, in_pairs)
            for first, in_pairs in ways
            if first + index + 1 == (2 * number - 1 + dots if in_pairs else number)
            and (in_pairs or not dots)
        }
        if not ways:
            raise InputError(
                f"move {played + index + 1} is numbered {number}, so a move may be missing or out "
                "of order; numbers must count the moves, or pairs of them as in chess"
            )


@lru_cache(maxsize=256)
def _gap(text: str) -> _Gap:
    signs = "".join(text.split())
    return _Gap("\n" in text, any(sign in text for sign in "+/|;\t"), signs != text, len(signs))


def _moves(name: str, run: _Run, pieces: Sequence[Piece]) -> list[Written]:
    """`name` is that of the first."""
    if not run:
        return [Written(name, ())] if name else []
    sizes = {len(piece.shape) for piece in pieces}
    if len(sizes) == 1:
        parts = list(_of_one_size(run, *sizes))
    elif any(piece.name == name and len(piece.shape) == len(run) for piece in pieces):
        parts = [run]
    else:
        parts = list(_of_any_size(run, 1 in sizes))
    return [Written("" if n else name, [cell for _, cell in part]) for n, part in enumerate(parts)]


def _of_one_size(run: _Run, size: int) -> Iterator[_Run]:
    """Cuts at the gaps that stand only between moves.

    If there are none, it cuts at the widest first, so that a miscount stays in its own move.
    """
    if len(run) <= size:
        yield run
        return
    between = {gap for gap, _ in run[size::size]}
    within = {gap for index, (gap, _) in enumerate(run) if index % size}
    if len(run) % size or between & within:
        between = {max(between | within)}
    parts = _cut(run, between.__contains__)
    if len(parts) == len(run):  # evenly spaced: a cell or two left over belong to the last move
        starts = range(0, len(run) - size // 2, size)
        yield from (run[start:end] for start, end in pairwise([*starts, len(run)]))
        return
    move, *others = parts
    for part in others:
        if len(move) + len(part) <= size:
            move += part
        else:
            yield from _of_one_size(move, size)
            move = part
    yield from _of_one_size(move, size)


def _of_any_size(run: _Run, has_monomino: bool) -> Iterator[_Run]:
    """A word is a move, unless its spacing shows otherwise, as in a1a2,b1b2b3 or a1 a2 / b1 b2."""
    words = _cut(run, lambda gap: gap.divider or gap.space)
    for word in [run] if len(words) == len(run) and not has_monomino else words:
        yield from _cut(word, min((gap for gap, _ in word[1:]), default=_Gap()).__lt__)


def _cut(run: _Run, is_boundary: Callable[[_Gap], bool]) -> list[_Run]:
    starts = [index for index, (gap, _) in enumerate(run) if not index or is_boundary(gap)]
    return [run[start:end] for start, end in pairwise([*starts, len(run)])]
