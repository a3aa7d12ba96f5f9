"""Reads the text format, also as spreadsheets save it. See docs/format.md."""

from collections.abc import Iterator
from itertools import chain, islice

from pentodb.errors import InputError
from pentodb.exchange.export_text import FORMAT, TITLE, Sums
from pentodb.exchange.row_reader import RowReader
from pentodb.game.value import LOSS, WIN
from pentodb.records.arrays import Records
from pentodb.rules import Rules
from pentodb.text_input import at_line, display_name

_SEPARATORS = str.maketrans(',;"', "   ")
_LINES_AT_ONCE = 20_000

Lines = Iterator[tuple[int, str]]


def _words(line: str) -> list[str]:
    return line.translate(_SEPARATORS).split()


def is_title(line: str) -> bool:
    return _words(line.lower())[:3] == ["#", *TITLE.split()]


def read_export(
    file: str, lines: Lines | None, shards: list[str]
) -> Iterator[tuple[Rules, Iterator[Records]]]:
    """The export, and then one for each split of a draft. Read each to its end before the next.

    It adds to `shards` those that the file names as finished.
    """
    owed = 1
    while lines:
        section = _Section(file, lines)
        yield section.rules, section.records()
        shards += section.shards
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
        self._sums, self._reader = Sums(self.rules, int(version)), RowReader(self.rules)
        self._stated: dict[str, str] = {}
        self.shards: list[str] = []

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
            elif is_title(row[1]):
                self.rest = chain([row], self._lines)
                return
            elif words[1:2] == ["shard"]:
                self.shards += words[2:]
            elif len(words) == 3:
                self._stated[words[1]] = words[2]

    @property
    def splits(self) -> int:
        return int(count[:9]) if (count := self._stated.get("splits", "")).isdecimal() else 0

    def _read_clean(self, text: str) -> Records | None:
        """The records, if every line is sound and just as pentodb writes it."""
        width = 2 + self._sums.version
        fields = text.replace("\n", "\t\n\t").split("\t")
        *columns, ends = (fields[c : -1 : width + 1] for c in range(width + 1))
        if fields[-1] or len(fields) != len(ends) * (width + 1) + 1 or set(ends) - {"\n"}:
            return None
        return self._reader.read_clean(*columns)

    def _clean(self, number: int, line: str, ends_part: bool) -> str:
        """A line as pentodb would write it."""
        try:
            return self._rewrite(words) if (words := _words(line)) else ""
        except InputError as error:
            last = ends_part and "checksum" not in self._stated and next(self._lines, None) is None
            problem = f"the file is cut off here ({error})" if last else error
            raise at_line(self._file, number, problem) from None

    def _rewrite(self, words: list[str]) -> str:
        end = len(words) - 1 - self._sums.version  # of the position, which has spaces in it
        if end < 1 or words[end].lower() not in self._reader.values:
            length = ", and a length or -" * (self._sums.version > 1)
            raise InputError(f"expected a position, then {WIN} and a move, or {LOSS} and -{length}")
        row = self._reader.cleaned(" ".join(words[:end]), *words[end:])
        return "\t".join(row[: 2 + self._sums.version]) + "\n"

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
