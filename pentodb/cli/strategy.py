"""`pentodb strategy`."""

from collections import Counter

import click

from pentodb import AnsweredReply, Position, Value
from pentodb.cli import options
from pentodb.cli.output import outcome, print_json, print_table

_HEADINGS = ("reply", "answer", "value")


@click.command("strategy")
@click.argument("words", metavar="OPENING", nargs=-1, required=True)
@options.search_options
@options.json_option
@click.option("--tsv", "as_tsv", is_flag=True, help="Print tab-separated text with a header line.")
def command(
    words: tuple[str, ...], source: options.SourceOptions, as_json: bool, as_tsv: bool
) -> None:
    """List every reply to OPENING, with an answer that wins, or else draws."""
    if as_json and as_tsv:
        raise click.UsageError("give --json or --tsv, not both")
    with source.open() as pentodb:
        opening = pentodb.rules.parse(" ".join(words))
        strategy = pentodb.strategy(opening)
    if as_json:
        for row in strategy:
            print_json(row.to_dict())
    elif as_tsv:
        # Elsewhere the answer alone says who wins.
        columns = 3 if opening.rules.misere or opening.rules.draws else 2
        rows = [_HEADINGS, *((row.reply, row.answer or "-", row.value) for row in strategy)]
        click.echo("\n".join("\t".join(row[:columns]) for row in rows))
    else:
        if strategy:
            print_table(_HEADINGS, map(_table_row, strategy))
            click.echo()
        click.echo(_verdict(opening, strategy))
    if (as_json or as_tsv) and any(row.value is not Value.WIN for row in strategy):
        click.echo(f"Warning: {_verdict(opening, strategy)}", err=True)


def _table_row(row: AnsweredReply) -> list[str]:
    return [row.reply, row.answer or "-", outcome(row.value, row.plies_left)]


def _verdict(opening: Position, strategy: list[AnsweredReply]) -> str:
    if not strategy:
        return f"There is no reply to {opening}: the game is over."
    values = Counter(row.value for row in strategy)
    answered = sum(row.value is Value.WIN and row.answer is not None for row in strategy)
    verdict = f"Replies with a winning answer: {answered:,} of {len(strategy):,}."
    if values[Value.WIN] > answered:
        verdict += f" Replies that lose by leaving no move: {values[Value.WIN] - answered:,}."
    if values[Value.DRAW]:
        verdict += f" Replies that draw: {values[Value.DRAW]:,}."
    if values[Value.LOSS]:
        verdict += f" With any other, the {opening.to_move} player wins."
    return verdict
