"""The records that a check may use: a database, with a book behind it, or a book alone."""

from collections.abc import Iterable, Iterator

from pentodb.store.book import LAST_PLY, Book
from pentodb.store.record import Record
from pentodb.verify.isolation import IsolatedDatabase
from pentodb.verify.solver.rules import OwnRules, ply
from pentodb.verify.sources import Item, look_up


class Evidence:
    """States are canonical."""

    def __init__(self, database: IsolatedDatabase | None, book: Book | None) -> None:
        self.database = database
        self.book = book

    def scan_database(self) -> Iterator[Item]:
        if self.database:
            self.database.call("start_scan")
            while items := self.database.call("next_items"):
                yield from items

    def in_book(self, state: int) -> Item | None:
        return look_up(self.book, state) if self.book and ply(state) <= LAST_PLY else None

    def find(self, states: Iterable[int]) -> dict[int, Item]:
        """What is stored of the states. The database goes before the book."""
        asked = list(states)
        items = self.database.call("look_up", asked) if self.database else [None] * len(asked)
        pairs = zip(asked, items, strict=True)
        return {state: found for state, item in pairs if (found := item or self.in_book(state))}

    def proof_of(self, rules: OwnRules, state: int) -> Iterator[Item]:
        """The position's record and all below it that its value rests on, one ply at a time.

        The walk goes on through one unstored position, as the search of it would use what follows.
        """
        layer, needed = {state}, {state}
        while layer:
            found = self.find(sorted(layer))
            yield from found.values()
            after_wins: set[int] = set()
            after_losses: set[int] = set()
            for position in layer:
                item = found.get(position)
                if isinstance(item, Record) and item.move:
                    if rules.is_legal(position, item.move):
                        after_wins.add(rules.canonical(position | item.move))
                elif item or position in needed:
                    after_losses.update(rules.children(position))
            layer, needed = after_wins | after_losses, after_wins
