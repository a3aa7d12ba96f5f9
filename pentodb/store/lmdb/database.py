"""The database: single records, their totals, and notes. `Bulk` moves many records at once."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import starmap
from operator import methodcaller
from pathlib import Path

from pentodb.errors import CorruptionError
from pentodb.records.record import Record
from pentodb.records.tally import Tally
from pentodb.rules import Rules
from pentodb.store.lmdb.encoding import Codec
from pentodb.store.lmdb.environment import Transaction, create_data_file, open_environment
from pentodb.store.lmdb.failures import damaged, explain
from pentodb.store.lmdb.folder import DATA, check_rules, read_label, write_label
from pentodb.store.lmdb.pages import END

TALLY = b"tally"
NOTE = b"note/"
EDITS = NOTE + b"edits"
_CHUNK = 20_000


class Database:
    """Safe to use from several threads and processes. States in and out are canonical."""

    def __init__(self, path: Path, rules: Rules) -> None:
        check_rules(path, read_label(path), rules)
        self.path = path
        self.rules = rules
        self.codec = Codec(rules)
        self.environment = open_environment(path, self.codec.is_intact)
        self._inode = self.environment.refresh()
        self._closed = False

    @classmethod
    def create(cls, path: Path, rules: Rules) -> "Database":
        """Opens the database, making whatever part of it is missing."""
        if read_label(path) is None:
            try:
                write_label(path, rules)
            except OSError as error:
                raise explain(path, "create", error) from None
        check_rules(path, read_label(path), rules)
        if not (path / DATA).exists():
            create_data_file(path, {TALLY: Codec(rules).seal(TALLY, Tally().to_bytes())})
        return cls(path, rules)

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self.environment.release()

    def is_current(self) -> bool:
        """Catches up with the disk. False once the database is deleted or replaced."""
        return self.environment.refresh() == self._inode

    def version(self) -> object:
        """Changes with every write."""
        return self.environment.version()

    def check_writable(self) -> None:
        self.environment.check_writable()

    def size_on_disk(self) -> int:
        return (self.path / DATA).stat().st_size

    def get(self, state: int) -> Record | None:
        key = self.codec.key_of(state)
        if (value := self.environment.get(key)) is None:
            return None
        try:
            return self.codec.decode(key, value)
        except CorruptionError as error:
            raise self.bad_record(key, error) from None

    def bad_record(self, key: bytes, problem: object) -> CorruptionError:
        return damaged(self.path, f"the record under {key[:20].hex()}: {problem}")

    def entries(
        self, start: bytes = b"", end: bytes = END, within: Transaction | None = None
    ) -> Iterator[tuple[list[bytes], list[bytes]]]:
        """Keys and values, in chunks: a long transaction would make a busy writer's file swell."""
        while start < end:
            read = methodcaller("chunk", start, end, _CHUNK)
            keys, values, start = read(within) if within else self.environment.read(read)
            yield keys, values

    def read_sealed(self, keys: list[bytes], within: Transaction | None = None) -> list[bytes]:
        """Values with their checksums, empty where missing. The keys are in order."""
        if within:
            return within.get_many(keys)
        return self.environment.read(lambda transaction: transaction.get_many(keys, strict=True))

    def read(self, key: bytes, within: Transaction | None = None) -> bytes:
        """A note or the totals. A missing note is empty."""
        return self.unseal(key, *self.read_sealed([key], within))

    def put(self, transaction: Transaction, notes: Mapping[bytes, bytes]) -> None:
        """Adds their checksums. The keys are in order."""
        transaction.put_many(list(notes), list(starmap(self.codec.seal, notes.items())))

    def unseal(self, key: bytes, value: bytes) -> bytes:
        try:
            return self.codec.unseal(key, value) if value or key == TALLY else b""
        except CorruptionError as error:
            name = key.decode(errors="replace")
            raise damaged(self.path, f"the entry {name!r}: {error}") from None

    def tally(self, within: Transaction | None = None) -> Tally:
        return Tally.from_bytes(self.read(TALLY, within))

    def edits(self, within: Transaction | None = None) -> int:
        """How often records were removed. After that, a build cannot go on from its bookmark."""
        return int(self.read(EDITS, within) or 0)

    def get_note(self, name: str) -> bytes | None:
        return self.read(NOTE + name.encode()) or None

    def set_note(self, name: str, note: bytes | None) -> None:
        key = NOTE + name.encode()
        if note is None:
            self.environment.write(lambda transaction: transaction.delete(key))
        else:
            self.environment.write(partial(self.put, notes={key: note}), len(note))
