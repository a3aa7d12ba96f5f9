"""The database: single records, their totals, and notes. `Bulk` moves many records at once."""

from collections.abc import Iterator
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
_EDITS = NOTE + b"edits"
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

    def check_pages(self) -> None:
        """Raises CorruptionError for damage that only a writer would meet."""
        self.environment.read(lambda transaction: transaction.snapshot().check_for_writing())

    def check_writable(self) -> None:
        self.environment.check_writable()

    def size_on_disk(self) -> int:
        return (self.path / DATA).stat().st_size

    def get(self, state: int) -> Record | None:
        key = self.codec.key_of(state)
        value = self.environment.get(key)
        return None if value is None else self.decode(key, value)

    def entries(
        self, start: bytes = b"", end: bytes = END, within: Transaction | None = None
    ) -> Iterator[tuple[list[bytes], list[bytes]]]:
        """Keys and values, in chunks: a long transaction would make a busy writer's file swell."""
        while start < end:
            read = methodcaller("chunk", start, end, _CHUNK)
            keys, values, start = read(within) if within else self.environment.read(read)
            yield keys, values

    def read_entry(self, key: bytes) -> bytes:
        """An entry's raw value, read afresh; empty if it is missing."""
        return self.environment.read(lambda transaction: transaction.get_many([key], True))[0]

    def tally(self) -> Tally:
        return self.read_tally(self.read_entry(TALLY))

    def read_tally(self, value: bytes) -> Tally:
        return Tally.from_bytes(self.unseal(TALLY, value))

    def write_tally(self, transaction: Transaction, tally: Tally) -> None:
        transaction.put_many([TALLY], [self.codec.seal(TALLY, tally.to_bytes())])

    def count_edit(self, transaction: Transaction) -> None:
        """Counts a removal, after which a build cannot go on from its bookmark."""
        edits = int(self.unseal(_EDITS, transaction.get(_EDITS)) or 0)
        transaction.put_many([_EDITS], [self.codec.seal(_EDITS, b"%d" % (edits + 1))])

    def edits(self) -> int:
        return int(self.unseal(_EDITS, self.read_entry(_EDITS)) or 0)

    def get_note(self, name: str) -> bytes | None:
        value = self.read_entry(key := NOTE + name.encode())
        return self.unseal(key, value) if value else None

    def set_note(self, name: str, note: bytes | None) -> None:
        key = NOTE + name.encode()
        if note is None:
            self.environment.write(lambda transaction: transaction.delete(key))
        else:
            value = self.codec.seal(key, note)
            self.environment.write(
                lambda transaction: transaction.put_many([key], [value]), len(value)
            )

    def unseal(self, key: bytes, value: bytes) -> bytes:
        """A note's value without its checksum; empty if it is missing."""
        try:
            return self.codec.unseal(key, value) if value or key == TALLY else b""
        except CorruptionError as error:
            raise self._bad_entry(f"the entry {key.decode(errors='replace')!r}", error) from None

    def decode(self, key: bytes, value: bytes) -> Record:
        try:
            return self.codec.decode(key, value)
        except CorruptionError as error:
            raise self._bad_entry(f"the record under {key[:20].hex()}", error) from None

    def _bad_entry(self, name: str, error: CorruptionError) -> CorruptionError:
        return damaged(self.path, f"{name}: {error}")
