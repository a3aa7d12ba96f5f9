"""Reads an export, also as spreadsheets save it. See docs/format.md."""

import re
from collections.abc import Iterator
from itertools import chain, islice, repeat

import numpy as np

from pentodb.errors import InputError
from pentodb.exchange.export_text import FORMAT, NOTHING, TITLE, Sums, length_name, move_names
from pentodb.game.arrays.lookups import NO_MOVE
from pentodb.game.arrays.rules import Numbers, array_rules, plies_of
from pentodb.game.value import CODES, DRAW, LOSS, LOST, WIN
from pentodb.notation.typed import START
from pentodb.records.arrays import Records
from pentodb.records.score import UNBOUNDED
from pentodb.rules import Rules
from pentodb.text_input import at_line, display_name, numbered_lines

_SEPARATORS = str.maketrans(',;"', "   ")
_LINES_AT_ONCE = 20_000
_LENGTH = re.compile(r"(\d{1,2})(\.\.(\d{1,2})?)?")
_UNREAD = -1000

Lines = Iterator[tuple[int, str]]


def _words(line: str) -> list[str]:
    return line.translate(_SEPARATORS).split()


def read_export(file: str) -> Iterator[tuple[Rules, Iterator[Records]]]:
    """The export, and then one for each split of a draft. Read each to its end before the next."""
    lines: Lines | None = numbered_lines(file)
    owed = 1
    while lines:
        section = _Section(file, lines)
        yield section.rules, section.records()
        lines, owed = section.rest, owed - 1 + section.splits
    if owed > 0:
        raise InputError(
            f"{display_name(file)} is cut off: it lacks {owed:,} of its draft's splits"
        )


class _Section:
    """Reads the header at once. The records count only if `records()` runs to its end."""

    def __init__(self, file: str, lines: Lines) -> None:
        self._file, self._name, self._lines = file, display_name(file), lines
        self.rest: Lines | None = None
        version = self._header(TITLE)
        if version not in map(str, range(1, FORMAT + 1)):
            raise InputError(
                f"{file} has export format {version[:20]}, and this pentodb reads up to {FORMAT}; "
                "upgrade pentodb"
            )
        board, description = self._header("board"), self._header("rules")
        try:
            self.rules = Rules.described(board, description)
        except InputError as error:
            raise InputError(f"{self._name} is for other rules: {error}") from None
        self._sums, self._arrays = Sums(self.rules, int(version)), array_rules(self.rules)
        self._moves = {name: number for number, name in enumerate(move_names(self.rules)[:-1])}
        self._values = {str(v): CODES[v] for v in [WIN, LOSS, DRAW][: 2 + self.rules.draws]}
        self._stated: dict[str, str] = {}

    def _header(self, name: str) -> str:
        number, words = next(
            ((n, _words(line)) for n, line in self._lines if _words(line)), (0, [])
        )
        if not number:
            raise InputError(f"{self._name} is empty or cut off: it has no '# {name}' line")
        text, start = " ".join(words), f"# {name} "
        if not text.lower().startswith(start):
            problem = f"this is not a pentodb export: expected '# {name}', found {text[:40]!r}"
            raise at_line(self._file, number, problem)
        return text[len(start) :]

    def records(self) -> Iterator[Records]:
        rows = self._rows()
        while part := list(islice(rows, _LINES_AT_ONCE)):
            text = "".join([line for _, line in part]).replace(",", "\t")
            if (records := self._read_clean(text)) is None:
                text = "".join([self._clean(*row, row is part[-1]) for row in part])
                records = self._read_clean(text)
                assert records is not None
            self._sums.add(text)
            yield records
        self._check_footer(self._stated, self._sums.footer())

    def _rows(self) -> Lines:
        """The lines up to the next section, but for comments, of which it notes the sums."""
        for row in self._lines:
            if "#" not in row[1] or not (words := _words(row[1].lower()))[0].startswith("#"):
                yield row
            elif words[1:3] == TITLE.split():
                self.rest = chain([row], self._lines)
                return
            elif len(words) == 3:
                self._stated[words[1]] = words[2]

    @property
    def splits(self) -> int:
        return int(count[:9]) if (count := self._stated.get("splits", "")).isdecimal() else 0

    def _read_clean(self, text: str) -> Records | None:
        """The records, if every line is sound and just as pentodb writes it."""
        width = 2 + self._sums.version
        fields = text.replace("\n", "\t\n\t").split("\t")
        positions, values, moves, *lengths, ends = (
            fields[c : -1 : width + 1] for c in range(width + 1)
        )
        if fields[-1] or len(fields) != len(ends) * (width + 1) + 1 or set(ends) - {"\n"}:
            return None
        states = self._read_positions(positions) if positions else self._arrays.rows([])
        if states is None:
            return None
        records = Records.of(self.rules, states, _codes(self._values, values))
        records.move = _codes(self._moves | {NOTHING: NO_MOVE}, moves)
        for column in lengths:
            clean = {n: b for n in set(column) if (b := _bounds(n)) and length_name(*b) == n}
            records.least = _codes({name: least for name, (least, _) in clean.items()}, column)
            records.most = _codes({name: most for name, (_, most) in clean.items()}, column)
        if (
            any((column == _UNREAD).any() for column in (records.value, records.move, records.most))
            or (records.value[records.has_move] == LOST).any()
            or records.with_illegal_moves()
        ):
            return None
        return records

    def _read_positions(self, positions: list[str]) -> Numbers | None:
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

    def _clean(self, number: int, line: str, ends_part: bool) -> str:
        """A line as pentodb would write it."""
        try:
            return self._rewrite(words) if (words := _words(line)) else ""
        except InputError as error:
            last = ends_part and "checksum" not in self._stated and next(self._lines, None) is None
            problem = f"the file is cut off here ({error})" if last else error
            raise at_line(self._file, number, problem) from None

    def _rewrite(self, words: list[str]) -> str:
        lengths = []
        if self._sums.version > 1:
            if not (bounds := _bounds(words.pop())):
                raise InputError("expected a length last, such as 5, 3..7, 3.. or -")
            lengths.append(length_name(*bounds))
        value = words[-2].lower() if len(words) > 2 else ""
        if value not in self._values:
            raise InputError(f"expected a position, then {WIN} and a move, or {LOSS} and -")
        game, move = self.rules.parse(" ".join(words[:-2])), words[-1]
        if value == LOSS and move != NOTHING:
            raise InputError(f"a loss has no winning move, so it needs -, not {move[:40]!r}")
        after = game if move == NOTHING else game.followed_by(move)
        if move != NOTHING and after.ply != game.ply + 1:
            raise InputError(f"a {value} needs one move, or - for none")
        return (
            "\t".join([str(game), value, *(after.moves[game.ply :] or [NOTHING]), *lengths]) + "\n"
        )

    def _check_footer(self, stated: dict[str, str], found: dict[str, str]) -> None:
        for name, value in found.items():
            if len(stated.get(name, "")) < (1 if name == "positions" else len(value)):
                raise InputError(f"{self._name} is cut off: it has no whole '# {name}' line")
        if stated["positions"] != found["positions"]:
            raise InputError(
                f"{self._name} should hold {stated['positions'][:20]} positions but holds "
                f"{found['positions']}: lines were lost or added"
            )
        for name in ("checksum", "digest"):
            if stated[name] != found[name]:
                raise InputError(
                    f"{self._name} does not match its {name}: lines were changed or reordered"
                )


def _codes(known: dict[str, int], words: list[str]) -> Numbers:
    return np.fromiter(map(known.get, words, repeat(_UNREAD)), np.int64, len(words))


def _bounds(text: str) -> tuple[int, int] | None:
    if not (match := _LENGTH.fullmatch(text)):
        return (0, UNBOUNDED) if text == NOTHING else None
    least, most = int(match[1]), int(match[3] or UNBOUNDED) if match[2] else int(match[1])
    return (least, most) if least <= most else None
