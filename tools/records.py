"""One record at a time, for scripts that need no speed."""

from pentodb.game.arrays.rules import array_rules
from pentodb.records.arrays import as_records, make_table
from pentodb.records.record import Record
from pentodb.rules import STANDARD
from pentodb.solve.kernel import Kernel
from pentodb.store.shipped.book import Book, book_path
from pentodb.store.shipped.book_arrays import book_table


def book_records(ply: int) -> list[Record]:
    book = Book(book_path(STANDARD), STANDARD)
    return as_records(array_rules(STANDARD), book_table(book).table(ply))


def search(kernel: Kernel, state: int) -> Record:
    arrays = array_rules(kernel.rules)
    kernel.answer(table := make_table(arrays.rows([state])))
    return as_records(arrays, table)[0]
