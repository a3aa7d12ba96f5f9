"""Writes docs/results.md and its pictures from what is shipped: `python -m tools.make_results`."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from pentodb.game.move import Move
from pentodb.game.value import LOSS, WIN
from pentodb.render.svg import Panel, outline, panels_svg
from pentodb.rules import Rules
from pentodb.solve.lookup import Lookup
from pentodb.store.shipped.book import Book, book_path
from pentodb.store.store import Store
from pentodb.studies.openings import Opening, list_openings
from tools import census_page, third_moves_page
from tools.records import book_records

RULES = Rules()
DOCS = Path(__file__).resolve().parents[1] / "docs"
ORMAN = {
    "N:d4e4f4c5d5": "wins",
    "L:c4d4e4f4c5": "loses, to exactly two replies",
    "N:e3f3c4d4e4": "shown as her winning opening in one redrawing",
}
ACROSS, STEP_X, STEP_Y = 16, 9, 11.5


def pages() -> dict[Path, str]:
    book = Book(book_path(RULES), RULES)
    with (
        tempfile.TemporaryDirectory() as empty,
        closing(Store(empty, RULES, book=True)) as known,
    ):
        known.create()
        openings = list_openings(known)
        best = Lookup(known, length=True).answer(RULES.start).line
    is_measured = all(record.least == record.most for record in book_records(2))
    if not (best and is_measured) or any(o.unknown_replies for o in openings):
        raise SystemExit("the book is not complete")
    return {
        DOCS / "results.md": _page(book, openings, best),
        DOCS / "openings.svg": _picture(openings),
        DOCS / "best-game.svg": _game_picture(best),
        third_moves_page.CHART: third_moves_page.chart(),
        census_page.CHART: census_page.chart(),
    }


def _count(openings: list[Opening]) -> str:
    """Table cells: the openings that win and all of them, up to symmetry and not."""
    won = [opening for opening in openings if opening.value == WIN]
    images = [sum(opening.images for opening in group) for group in (won, openings)]
    return f"{len(won)} of {len(openings)} | {images[0]} of {images[1]}"


def _verdict(opening: Opening) -> str:
    return (
        "wins" if opening.value == WIN else f"loses, to {len(opening.refutations)} of its replies"
    )


def _page(book: Book, openings: list[Opening], best: Sequence[Move]) -> str:
    canonical = RULES.symmetry.canonical
    by_move = {RULES.parse(opening.move).state: opening for opening in openings}
    won = [opening for opening in openings if opening.value == WIN]
    lost = [opening for opening in openings if opening.value == LOSS]
    pairs = Counter(record.most for record in book_records(2))
    lost_pairs = sum(count for plies, count in pairs.items() if plies % 2 == 0)
    histogram = "\n".join(
        f"| {'First' if plies % 2 else 'Second'} | {2 + plies} | {count:,} | {count / pairs.total():.4%} |"
        for plies, count in sorted(pairs.items())
    )
    pieces = "\n".join(
        f"| {letter} | {_count([o for o in openings if o.move[0] == letter])} |"
        for letter in (piece.name for piece in RULES.pieces)
    )
    orman = "\n".join(
        f"| `{move}` | {ours.replies} | {hers} | {_verdict(ours)} |"
        for move, hers in ORMAN.items()
        for ours in [by_move[canonical(RULES.parse(move).state)]]
    )
    losers = "\n".join(
        f"| `{o.move}` | {o.replies} | {len(o.refutations)} | `{o.refutations[0]}` |" for o in lost
    )
    lengths = "\n".join(
        f"| {'First' if plies % 2 else 'Second'} | {plies} | {len(group)} | {sum(o.images for o in group)} |"
        for plies in sorted({opening.plies_left or 0 for opening in openings})
        for group in [[opening for opening in openings if opening.plies_left == plies]]
    )
    return f"""\
# Results

<!-- Written by `python -m tools.make_results`. -->

On the 8×8 board the first player wins, and **best play lasts {len(best)} plies**.
**{len(won)} of the {len(openings)} openings win**, and {len(lost)} lose.
Of the {pairs.total():,} positions after two moves, up to symmetry, the first player loses {lost_pairs}.
The values are from the [verified](verify.md#the-shipped-book) book `{book.digest}`.

![All openings](openings.svg)

Each opening shows the length of best play, itself included. The number in brackets counts the replies that refute it.

## The length of best play

The winner ends the game as early as he can, and the loser as late.

| Winner | Plies | Openings, up to symmetry | All first moves |
|---|---|---|---|
{lengths}

`pentodb query OPENING --length` prints a line of best play for each. From the empty board:

`{" ".join(best)}`

![A game of best play](best-game.svg)

The book also holds the length of best play after every pair of moves. These plies include the pair:

| Winner | Plies | Pairs, up to symmetry | Share |
|---|---|---|---|
{histogram}

## The third move

{third_moves_page.section()}

## The size of the game

{census_page.section()}

## Winning openings by piece

| Piece | Up to symmetry | All first moves |
|---|---|---|
{pieces}
| **All** | {_count(openings)} |

## Beside Orman

Hilarie Orman, "Pentominoes: A First Player Win", in *Games of No Chance* (1996), settled three openings. We have the
paper at second hand, matched the first two below by their numbers of replies, and lack the cells of her third.

| Opening | Replies | Orman | pentodb |
|---|---|---|---|
{orman}

## The losing openings

Replies and refutations are not reduced by symmetry. `pentodb openings --csv` lists them all.

<details><summary>The {len(lost)} openings</summary>

| Opening | Replies | Refutations | One of them |
|---|---|---|---|
{losers}

</details>
"""


def _game_picture(moves: Sequence[Move]) -> str:
    labels = {move: str(number) for number, move in enumerate(moves, 1)}
    return panels_svg([Panel(RULES.parse(" ".join(moves)), labels=labels)])


def _picture(openings: list[Opening]) -> str:
    width, height = ACROSS * STEP_X + 1, -(-len(openings) // ACROSS) * STEP_Y + 1
    lines = "".join(f"M{n} 0v8M0 {n}h8" for n in range(1, 8))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height:g}" '
        f'width="{width * 7}" font-family="sans-serif" font-size="1.5" text-anchor="middle">',
        "<title>Every opening, with its value for the first player</title>",
        f'<rect width="{width}" height="{height:g}" fill="#fff"/>',
        f'<defs><path id="lines" d="{lines}" stroke="#fff" stroke-width="0.08"/></defs>',
    ]
    for index, opening in enumerate(openings):
        row, column = divmod(index, ACROSS)
        shape = outline([(file, 7 - rank) for file, rank in opening.move.points])
        board, piece, label = (
            ("#e3e8ee", "#2b62a8", f"win {opening.plies_left}")
            if opening.value == WIN
            else ("#fbdcc4", "#b8430b", f"loss {opening.plies_left} ({len(opening.refutations)})")
        )
        parts.append(
            f'<g transform="translate({1 + column * STEP_X} {1 + row * STEP_Y:g})" fill="{piece}">'
            f'<title>{opening.move}</title><rect width="8" height="8" fill="{board}"/>'
            f'<use href="#lines"/><path d="{shape}"/><text x="4" y="9.8">{label}</text></g>'
        )
    return "\n".join([*parts, "</svg>\n"])


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
        print(f"Wrote {path}")
