"""Turns an export's columns of text into records: many at once if they are clean, else by row."""

import re
from collections.abc import Sequence
from itertools import repeat

import numpy as np

from pentodb.errors import InputError
from pentodb.exchange.export_text import NOTHING, length_name, move_names
from pentodb.game.arrays.lookups import NO_MOVE
from pentodb.game.arrays.rules import Numbers, array_rules, plies_of
from pentodb.game.value import CODES, DRAW, LOSS, LOST, WIN
from pentodb.notation.typed import START
from pentodb.records.arrays import Records
from pentodb.records.score import UNBOUNDED
from pentodb.rules import Rules
from pentodb.text_input import quoted

_LENGTH = re.compile(r"(\d{1,2})(\.\.(\d{1,2})?)?")
_UNREAD = -1000

Column = Sequence[str]


class RowReader:
    def __init__(self, rules: Rules) -> None:
        self.rules, self._arrays = rules, array_rules(rules)
        self._moves = {name: number for number, name in enumerate(move_names(rules)[:-1])}
        self.values = {str(v): CODES[v] for v in [WIN, LOSS, DRAW][: 2 + rules.draws]}

    def read_clean(
        self, positions: Column, values: Column, moves: Column, lengths: Column = ()
    ) -> Records | None:
        """The records, if every row is sound and just as pentodb writes it."""
        states = self._read_positions(positions) if positions else self._arrays.rows([])
        if states is None:
            return None
        records = Records.of(self.rules, states, _codes(self.values, values))
        records.move = _codes(self._moves | {NOTHING: NO_MOVE}, moves)
        if lengths:
            clean = {n: b for n in set(lengths) if (b := _bounds(n)) and length_name(*b) == n}
            records.least = _codes({name: least for name, (least, _) in clean.items()}, lengths)
            records.most = _codes({name: most for name, (_, most) in clean.items()}, lengths)
        if (
            any((column == _UNREAD).any() for column in (records.value, records.move, records.most))
            or (records.value[records.has_move] == LOST).any()
            or records.with_illegal_moves()
        ):
            return None
        return records

    def _read_positions(self, positions: Column) -> Numbers | None:
        end, nothing = len(self._moves), len(self._moves) + 1
        words = f"{' | '.join(positions)} |".split(" ")
        codes = _codes(self._moves | {"|": end, START: nothing}, words)
        ends = np.flatnonzero(codes == end)
        if len(ends) != len(positions) or codes.min() < 0:
            return None
        sizes = np.diff(ends, prepend=-1)
        starts = ends + 1 - sizes
        placed = np.pad(self._arrays.lookups.placements, ((0, 2), (0, 0)))[codes]
        states = np.bitwise_or.reduceat(placed, starts)
        overlap = (
            np.bitwise_count(placed.view(np.uint64)).sum()
            != np.bitwise_count(states.view(np.uint64)).sum()
        )
        plies = np.arange(len(codes)) - starts.repeat(sizes)
        hands = (
            placed[:, 1] & np.where(plies % 2, -1, 0)
            ^ placed[:, 1] & ~self._arrays.lookups.first_hand
        )
        wrong_hand = self.rules.first_hand and hands.any()
        is_start = (codes[starts] == nothing) & (sizes == 2)
        sound = (plies_of(states) == sizes - 1 - is_start).all()
        return states if sound and not overlap and not wrong_hand else None

    def cleaned(self, position: str, value: str, move: str, length: str = NOTHING) -> list[str]:
        """One row as pentodb would write it. InputError if it is not sound."""
        if (value := value.lower()) not in self.values:
            found = "empty" if value == NOTHING else quoted(value)
            raise InputError(f"the value must be {' or '.join(self.values)}, not {found}")
        if not (bounds := _bounds(length)):
            raise InputError(f"expected a length in plies, such as 5, not {quoted(length)}")
        if not position:
            raise InputError(f"the position is missing; the empty board is `{START}`")
        game = self.rules.parse(position)
        if value == LOSS and move != NOTHING:
            raise InputError(f"a loss has no winning move, but {quoted(move)} is given")
        after = game if move == NOTHING else game.followed_by(move)
        if move != NOTHING and after.ply != game.ply + 1:
            raise InputError(f"a {value} needs one move, or none")
        return [str(game), value, *(after.moves[game.ply :] or [NOTHING]), length_name(*bounds)]


def _codes(known: dict[str, int], words: Column) -> Numbers:
    return np.fromiter(map(known.get, words, repeat(_UNREAD)), np.int64, len(words))


def _bounds(text: str) -> tuple[int, int] | None:
    if not (match := _LENGTH.fullmatch(text)):
        return (0, UNBOUNDED) if text == NOTHING else None
    least, most = int(match[1]), int(match[3] or UNBOUNDED) if match[2] else int(match[1])
    return (least, most) if least <= most else None
