"""Checks the book's ply-2 values against the C baseline: `python -m tools.check_book JOURNAL`.

It takes every lost position and a seeded sample of won ones. To spare the baseline the hunt for
winning moves, it is told them, and proves that each leaves a lost position: the book's move for a
win, and for a loss our search's answer to every legal move. A wrong hint fails the check.

Each position that agrees is added to JOURNAL, and a later run skips those.
"""

import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from pentodb import Value
from pentodb.records.record import Record
from pentodb.rules import Position, Rules
from pentodb.solve.kernel import kernel_for
from tools.benchmarks.baseline import run_baseline
from tools.records import book_records, search

RULES = Rules()


def claims_of(record: Record) -> list[Position]:
    """Positions that must all be lost for the record to be true."""
    position = RULES.position_of(record.state)
    if record.move:
        return [position.play(RULES.move_of(record.move))]
    claims = {}
    answered = set()
    for move in RULES.legal(record.state):
        if move not in answered:
            child = position.play(RULES.move_of(move))
            answer = search(kernel_for(RULES), child.state).move
            if answer is None:
                raise click.ClickException(f"{position} is lost in the book, but {child} wins it")
            claims[child.state | answer] = child.play(RULES.move_of(answer))
            answered.add(answer)  # the two moves answer each other
    return list(claims.values())


def check(record: Record) -> float:
    """The baseline's CPU seconds."""
    answers = run_baseline([str(claim) for claim in claims_of(record)])
    for answer in answers:
        if answer.value != "loss":
            raise click.ClickException(f"the baseline disagrees: {answer.position} is won")
    return sum(answer.seconds for answer in answers)


@click.command(help=__doc__)
@click.argument("journal", type=click.Path(path_type=Path, dir_okay=False))
@click.option("--wins", default=2000, show_default=True, help="Won positions to check.")
@click.option("--seed", default=1, show_default=True)
@click.option("--workers", default=2, show_default=True)
def main(journal: Path, wins: int, seed: int, workers: int) -> None:
    records = list(book_records(2))
    lost = [record for record in records if record.value is Value.LOSS]
    won = random.Random(seed).sample([record for record in records if record.move], wins)
    names = {f"{RULES.position_of(r.state)}\t{r.value}": r for r in won + lost}
    run_baseline(["N:d4e4f4c5d5 L:a1b1c1d1a2 P:g7h7f8g8h8 V:a6a7a8b8c8"])  # builds it once
    with journal.open("a+") as file, ThreadPoolExecutor(workers) as pool:
        file.seek(0)
        done = {line.rpartition("\t")[0] for line in file}
        left = [name for name in names if name not in done]
        for name, seconds in zip(left, pool.map(check, map(names.__getitem__, left)), strict=True):
            print(f"{name}\t{seconds:.3f}", file=file, flush=True)
    click.echo(f"The baseline agrees on all {len(lost):,} lost and {len(won):,} won positions.")


if __name__ == "__main__":
    main()
