"""The records that a check may use: a database, with a book behind it, or a book alone."""

from collections.abc import Iterable, Iterator

from pentodb.store.book import LAST_PLY, Book
from pentodb.store.database import Database
from pentodb.store.record import Record
from pentodb.verify.solver.rules import OwnRules, ply
from pentodb.verify.sources import Item, item_of, look_up, scan_database


class Evidence:
    """States are canonical."""

    def __init__(self, database: Database | None, book: Book | None) -> None:
        self.database = database
        self.book = book

    def scan_database(self) -> Iterator[Item]:
        return scan_database(self.database) if self.database else iter(())

    def in_book(self, state: int) -> Item | None:
        return look_up(self.book, state) if self.book and ply(state) <= LAST_PLY else None

    def find(self, states: Iterable[int]) -> dict[int, Item]:
        """What is stored of the states. The database goes before the book."""
        asked = list(states)
        items = (
            {i.state: i for i in map(item_of, self.database.find(asked))} if self.database else {}
        )
        return {
            state: found for state in asked if (found := items.get(state) or self.in_book(state))
        }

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
