"""Measures pentodb: `python -m tools.benchmark [SECTION]...`, on idle cores. Default: all."""

import sys
from importlib import import_module
from pathlib import Path

import click

SECTIONS = [
    "interfaces",
    "search",
    "opening",
    "variants",
    "lengths",
    "orman",
    "scratch",
    "compiling",
    "startup",
    "latency",
    "store",
    "release",
    "retrograde",
    "ply3",
    "tables",
    "verifier",
    "cluster",
    "explore",
    "clock",
    "actions",
    "tilings",
]


@click.command(help=__doc__)
@click.argument("sections", nargs=-1, type=click.Choice(SECTIONS))
@click.option("--quick", is_flag=True, help="Small samples, to see that the sections run.")
def main(sections: tuple[str, ...], quick: bool) -> None:
    for section in sections or SECTIONS:
        click.echo(f"\n== {section}")
        import_module(f"tools.benchmarks.{section}").run(quick)


if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).resolve().parents[1])  # so that it also runs as a file
    main()
