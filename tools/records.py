"""One record at a time, for scripts that need no speed."""

from pentodb.game.arrays.rules import array_rules
from pentodb.records.arrays import Records
from pentodb.records.record import Record
from pentodb.rules import STANDARD
from pentodb.solve.kernel import Kernel
from pentodb.store.shipped.book import Book, book_path


def book_records(ply: int) -> list[Record]:
    book = Book(book_path(STANDARD), STANDARD)
    return list(book.records(ply)[0])


def search(kernel: Kernel, state: int) -> Record:
    arrays = array_rules(kernel.rules)
    kernel.answer(records := Records.of(kernel.rules, arrays.rows([state])))
    return list(records)[0]
