"""`pentodb verify`."""

import sys
from typing import Any

import click

from pentodb import VerifyReport
from pentodb.cli import options
from pentodb.cli.hints import Hints
from pentodb.cli.output import in_plies, plural, print_json

_MOST_FAULTS_SHOWN = 50


@click.command("verify")
@options.position_argument
@click.option(
    "--level",
    type=click.Choice(["records", "logic", "proof"], case_sensitive=False),
    help="How deep to check.  [default: logic; proof with POSITION, --sample, --length, "
    "--file or --scheduler]",
)
@click.option("--sample", type=int, metavar="N", help="Check only N records, drawn at random.")
@click.option("--seed", type=int, default=0, metavar="S", help="Picks the sample.  [default: 0]")
@click.option("--length", is_flag=True, help="Also prove the bounds on the length of best play.")
@click.option("--book", is_flag=True, help="Check the shipped book, not the database.")
@click.option("--file", metavar="FILE", help="Check an export or a certificate instead.")
@click.option("--repair", is_flag=True, help="Remove bad records, and mend a damaged file.")
@options.scheduler_option
@options.search_options
@options.json_option
def command(source: options.SourceOptions, as_json: bool, **how: Any) -> None:
    """Check the database, the book, an export, or one position's proof.

    The records level checks each record alone. The logic level also checks records against each
    other. The proof level also proves every value again, with rules and a search of its own, and
    goes on from where it was stopped. A fault gives exit code 1.
    """
    with source.open(creates=how["file"] is not None) as pentodb:
        report = pentodb.verify(**how)
    if as_json:
        print_json(report.to_dict())
    elif report.source == "certificate":
        click.echo("\n".join(_certificate_lines(report)))
    else:
        paragraphs = [*_paragraphs(report), _advice(report, how, source.hints)]
        click.echo("\n\n".join("\n".join(lines) for lines in paragraphs if lines))
    sys.exit(0 if report.ok else 1)


def _certificate_lines(report: VerifyReport) -> list[str]:
    if not report.ok:
        return [f"Not proved: {fault.problem}." for fault in report.faults]
    return [*report.checked, f"Proved, for the player to move at {report.position}: {report.value}"]


def _paragraphs(report: VerifyReport) -> list[list[str]]:
    subject = f"the proof of {report.position}" if report.position else f"the {report.source}"
    found = "No fault" if report.ok else plural(len(report.faults), "fault")
    summary = [f"{found} in {subject}: {plural(report.records, 'record')} at level {report.level}."]
    if report.value:
        summary.append(
            f"It is a {report.value}{in_plies(report.plies_left)} for the player to move."
        )
        if not report.records:
            summary.append(
                "Nothing of it is stored: the value is from the verifier's search alone."
            )
    if report.digest:
        summary.append(f"Digest: {report.digest}")
    if report.level == "proof":
        summary.append(
            f"Search settled {plural(report.claims, 'claim')}, {report.resumed:,} of them in "
            f"earlier runs, with {report.cpu_seconds:,.1f} CPU seconds over all the runs."
        )
    faults = list(map(str, report.faults[:_MOST_FAULTS_SHOWN]))
    if len(report.faults) > len(faults):
        faults.append(f"and {len(report.faults) - len(faults):,} more, which --json lists")
    return [
        summary,
        _section("Faults", faults),
        _section("Checked", list(report.checked)),
        _section("Not checked", list(report.not_checked)),
    ]


def _section(heading: str, lines: list[str]) -> list[str]:
    return [f"{heading}:", *(f"  {line}" for line in lines)] if lines else []


def _advice(report: VerifyReport, how: dict[str, Any], hints: Hints) -> list[str]:
    if report.ok or report.source != "database":
        return []
    again = ["verify", *(report.position or "").split(), "--level", report.level]
    if how["length"]:
        again.append("--length")
    if how["sample"] is not None:
        again += ["--sample", str(how["sample"]), "--seed", str(how["seed"])]
    mend = hints.command(*again, "--repair")
    removed = [
        f"Removed {plural(report.removed, 'record')}; {hints.command('stats')} shows what is left.",
        "Run the same builds again to prove what is missing.",
    ]
    if report.saved is not None:
        lines = [f"Saved {plural(report.saved, 'record')}; the old file is {report.damaged_file}."]
        if report.strays:
            lines.append(f"{report.strays:,} of them lay outside its tree, and count as trusted.")
        return lines + removed
    if any(fault.kind == "damage" for fault in report.faults):
        return [f"{mend} saves what can be read of a damaged database."]
    if how["repair"]:
        return removed
    return [f"{mend} removes the bad records and their ancestors."]
