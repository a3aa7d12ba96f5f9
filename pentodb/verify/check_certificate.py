"""Checks a pentodb certificate, with nothing else of pentodb: python check_certificate.py FILE

Two players take turns to put an unused piece, rotated or flipped at will, on free cells. Whoever
cannot move loses, or in misère play wins. With hands, each player has only some of the pieces.

A certificate is a statement, and then the winner's answers in the order in which `Proof` asks for
them. The rest of a game depends only on whose turn it is and on which placements still fit. So a
position here is just that set, as an integer with a bit for each placement.
"""

import codecs
import lzma
import re
import sys
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import BinaryIO

CELL, NAME = "[a-z][1-9][0-9]{0,2}", "[0-9A-Z']{1,4}"
MOVE = f"{NAME}:(?:{CELL}){{1,8}}"
STATEMENT = f"""pentodb certificate 1
board (?P<width>[1-9][0-9]?)x(?P<height>[1-9][0-9]{{0,2}})
holes (?P<holes>none|{CELL}(?: {CELL})*)
pieces (?P<pieces>{MOVE}(?: {MOVE}){{0,63}})
hands (?P<hands>shared|{NAME}(?: {NAME})*)
play (?P<play>normal|misere)
position (?P<position>start|{MOVE}(?: {MOVE})*)
value (?P<value>win|loss)\n\n"""

Cells = frozenset[tuple[int, int]]  # each is (rank, file), from 0 at a1
Move = tuple[str, Cells]


class Invalid(Exception):
    """The file proves nothing."""


def cells_in(text: str) -> Cells:
    return frozenset((int(cell[1:]) - 1, ord(cell[0]) - 97) for cell in re.findall(CELL, text))


def moves_in(text: str) -> list[Move]:
    return [(move.split(":")[0], cells_in(move)) for move in re.findall(MOVE, text)]


def spelt(move: Move) -> str:
    return move[0] + ":" + "".join(f"{chr(97 + x)}{y + 1}" for y, x in sorted(move[1]))


def placements(piece: Cells, free: Cells) -> list[Cells]:
    """Every way to put a piece on free cells, in the order of the format."""
    found, shape = set(), list(piece)
    for step in range(8):
        shape = [(y, -x) if step == 4 else (x, -y) for y, x in shape]  # rotate, but once flip
        y0, x0 = shape[0]
        found |= {frozenset((y - y0 + dy, x - x0 + dx) for y, x in shape) for dy, dx in free}
    return sorted(filter(free.issuperset, found), key=lambda cells: sorted(cells, reverse=True))


def moves_and_hands(stated: re.Match[str]) -> tuple[list[Move], list[set[str]]]:
    """The placements that fit the stated position; and the pieces of its mover and of the other."""
    width, height = int(stated["width"]), int(stated["height"])
    if width > 26 or width * height > 256:
        raise Invalid("a board has at most 26 files and 256 cells")
    free = frozenset((y, x) for y in range(height) for x in range(width))
    free -= cells_in(stated["holes"])
    unused, first = dict(moves_in(stated["pieces"])), set(stated["hands"].split())
    if len(unused) < stated["pieces"].count(":") or not first <= {*unused, "shared"}:
        raise Invalid("two pieces have one name, or a hand has a piece that the game lacks")
    hands = [set(unused)] * 2 if "shared" in first else [first, set(unused) - first]
    for name, cells in moves_in(stated["position"]):
        if name not in hands[0] & set(unused) or cells not in placements(unused.pop(name), free):
            raise Invalid(f"the position's move {spelt((name, cells))} is not legal")
        free, hands = free - cells, hands[::-1]
    moves = [(name, cells) for name, piece in unused.items() for cells in placements(piece, free)]
    if len(moves) > 10_240:
        raise Invalid("more than 10,240 placements fit")
    return moves, hands


def members(moves: int) -> Iterator[int]:
    """The numbers of the set bits, highest first."""
    while moves:
        yield (move := moves.bit_length() - 1)
        moves ^= 1 << move


class Proof:
    """Making one checks that the text proves the statement, or raises Invalid."""

    def __init__(self, stated: re.Match[str], text: Iterator[str]) -> None:
        self.text, self.misere = text, stated["play"] == "misere"
        self.answers = self.defences = 0
        self.line: list[int] = []  # the moves that lead to the place being checked
        moves, hands = moves_and_hands(stated)
        self.moves, every = moves[::-1], (1 << len(moves)) - 1  # `members` restores the order
        using: dict[object, int] = {}  # for each piece and each cell, the moves that use it
        for number, (name, cells) in enumerate(self.moves):
            for part in (name, *cells):
                using[part] = using.get(part, 0) | 1 << number
        self.after = [every] * len(moves)  # for each move, those that still fit after it
        for number, (name, cells) in enumerate(self.moves):
            for part in (name, *cells):
                self.after[number] &= ~using[part]
        mover, other = (sum(using.get(name, 0) for name in hand) for hand in hands)
        self.winners, self.losers = (mover, other) if stated["value"] == "win" else (other, mover)
        (self.check_win if stated["value"] == "win" else self.check_loss)(every)
        if next(text, None) is not None:
            raise self.invalid("the proof is complete, but the file goes on")

    def check_win(self, fitting: int) -> int | None:
        """The winner is to move. Returns the lost position that the answer leaves, if any."""
        replies = fitting & self.winners
        if self.misere and not replies:
            return None
        if (character := next(self.text, None)) is None:
            raise self.invalid("the proof ends too soon")
        self.answers, rank = self.answers + 1, ord(character) - ord("0")
        if not 0 <= rank < replies.bit_count():
            raise self.invalid("the answer is not a legal move")
        self.line.append(answer := next(islice(members(replies), rank, None)))
        self.check_loss(lost := fitting & self.after[answer])
        self.line.pop()
        return lost

    def check_loss(self, fitting: int) -> None:
        """The loser is to move. Each move is open until it is shown to lose."""
        after, open_moves = self.after, fitting & self.losers
        if self.misere and not open_moves:
            raise self.invalid("the loser has no move, and so wins")
        self.defences += open_moves.bit_count()
        while open_moves:
            self.line.append(move := open_moves.bit_length() - 1)
            lost = self.check_win(fitting & after[move])
            self.line.pop()
            open_moves ^= 1 << move
            if lost is not None:  # any other move loses too if a reply leaves that same position
                clear = fitting  # to save time: both must be clear of all that fits there
                for left in members(lost):
                    clear &= after[left]
                for other in members(open_moves & clear):
                    then = fitting & after[other]
                    if any(then & after[r] == lost for r in members(then & clear & self.winners)):
                        open_moves ^= 1 << other

    def invalid(self, problem: str) -> Invalid:
        line = " ".join(spelt(self.moves[move]) for move in self.line)
        return Invalid(f"at answer {self.answers:,}, after {line or 'no move'}: {problem}")


def unpacked(file: BinaryIO, tick: Callable[[], None]) -> Iterator[str]:
    """Unlike `lzma.open`, it refuses bytes after the end. It calls `tick` now and then."""
    xz = lzma.LZMADecompressor(lzma.FORMAT_XZ, memlimit=1 << 28)
    decode, size = codecs.getincrementaldecoder("utf-8")().decode, 0
    while not xz.eof:
        tick()
        size += len(packed := file.read(1 << 12) if xz.needs_input else b"")
        if xz.needs_input and not packed:
            raise Invalid(f"the file is cut off at byte {size:,}")
        try:
            yield decode(xz.decompress(packed, 1 << 14), xz.eof)
        except (lzma.LZMAError, UnicodeError):
            raise Invalid(f"it is no certificate, or is damaged by byte {size:,}") from None
    if xz.unused_data or file.read(1):
        raise Invalid("the file goes on after the end of its compressed data")


def read(file: BinaryIO, tick: Callable[[], None]) -> tuple[re.Match[str], Iterator[str]]:
    """The statement, and the characters that follow it."""
    text, start = chain.from_iterable(unpacked(file, tick)), ""
    while not start.endswith("\n\n") and len(start) < 10_000:
        start += next(text, "?")
    if not (stated := re.fullmatch(STATEMENT, start)):
        raise Invalid("it does not start with the statement of a certificate in format 1")
    return stated, text


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: python check_certificate.py FILE")
    try:
        with open(sys.argv[1], "rb") as certificate:
            statement, answers = read(certificate, lambda: None)
            proof = Proof(statement, answers)
    except (Invalid, OSError) as error:
        sys.exit(f"Not proved: {error}.")
    print(f"{statement[0]}{proof.answers:,} answers meet all {proof.defences:,} defences.")
    print(f"Proved, for the player to move: {statement['value']}")
