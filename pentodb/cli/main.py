"""The `pentodb` command: finds the subcommand, and gives what goes wrong its exit code."""

import os
import sys
from importlib import import_module
from typing import Any, NoReturn

import click

from pentodb.cli.interrupts import interruptible

try:
    from pentodb import InputError, PentodbError, __version__
except ImportError as error:  # it says which platforms are supported
    sys.exit(f"Error: {error}")

FAULT, BAD_INPUT, INTERRUPTED, BROKEN_PIPE = 1, 2, 130, 141

# Each is imported when it is run, so that `query` does not pay for the others.
_COMMANDS = {
    "solve": "solve:command",
    "query": "query:command",
    "analyze": "analyze:command",
    "openings": "openings:command",
    "strategy": "strategy:command",
    "review": "review:command",
    "play": "play:command",
    "engine": "engine:command",
    "serve": "serve:command",
    "build": "build:command",
    "stats": "stats:command",
    "census": "census:command",
    "draft": "draft:command",
    "verify": "verify:command",
    "export": "exchange:export_command",
    "import": "exchange:import_command",
    "merge": "exchange:merge_command",
    "tile": "tile:command",
}
# They have stored nothing when Ctrl-C ends them. Another command may say so in `Context.meta`.
_KEEP_NOTHING = ("query", "openings", "stats", "census", "export", "import", "merge", "tile")


def _fail(message: str, code: int) -> NoReturn:
    click.echo(message, err=True)
    sys.exit(code)


def _discard_output() -> None:
    """Python flushes stdout as it exits, and would fail there a second time."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, attribute = _COMMANDS[cmd_name].split(":")
        return getattr(import_module(f"pentodb.cli.{module}"), attribute)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with interruptible():
                return super().invoke(ctx)
        except PentodbError as error:
            _fail(f"Error: {error}", BAD_INPUT if isinstance(error, InputError) else FAULT)
        except (KeyboardInterrupt, click.Abort):
            keeps_work = ctx.meta.get("keeps_work", ctx.invoked_subcommand not in _KEEP_NOTHING)
            _fail("Interrupted." + " Finished work is kept." * keeps_work, INTERRUPTED)
        except BrokenPipeError:
            _discard_output()
            sys.exit(BROKEN_PIPE)
        except OSError as error:
            _discard_output()
            _fail(f"Error: {error}", FAULT)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="pentodb")
def main() -> None:
    """Solve Golomb's two-player Pentominoes, keep the proofs, and enumerate tilings.

    A move is a piece and its cells, such as N:d4e4f4c5d5. A position is its moves, or `start`.
    """
