"""`pentodb strategy`."""

import click

from pentodb import AnsweredReply, Position
from pentodb.cli import options
from pentodb.cli.output import print_json, print_table


@click.command("strategy")
@click.argument("words", metavar="OPENING", nargs=-1, required=True)
@options.search_options
@options.json_option
@click.option("--tsv", "as_tsv", is_flag=True, help="Print tab-separated text with a header line.")
def command(words: tuple[str, ...], source: options.Source, as_json: bool, as_tsv: bool) -> None:
    """List every reply to OPENING, with an answer that wins."""
    if as_json and as_tsv:
        raise click.UsageError("give --json or --tsv, not both")
    with source.open() as pentodb:
        opening = pentodb.rules.parse(" ".join(words))
        strategy = pentodb.strategy(opening)
    rows = [(row.reply, row.answer or "-") for row in strategy]
    if as_json:
        for row in strategy:
            print_json(row.to_dict())
    elif as_tsv:
        click.echo("\n".join(map("\t".join, [("reply", "answer"), *rows])))
    else:
        if rows:
            print_table(["reply", "answer"], rows)
            click.echo()
        click.echo(_verdict(opening, strategy))
    if (as_json or as_tsv) and not all(row.answer for row in strategy):
        click.echo(f"Warning: {_verdict(opening, strategy)}", err=True)


def _verdict(opening: Position, strategy: list[AnsweredReply]) -> str:
    if not strategy:
        return f"There is no reply to {opening}: the game is over."
    answered = sum(row.answer is not None for row in strategy)
    counted = f"Replies with a winning answer: {answered:,} of {len(strategy):,}."
    if answered == len(strategy):
        return counted
    return f"{counted} With any other, the {opening.to_move} player wins."
