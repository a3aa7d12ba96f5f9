"""The game for PettingZoo and OpenSpiel, which `pip install pentodb[agents]` installs."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from pentodb import InputError, Rules

__all__ = ["openspiel_game", "pettingzoo_env"]


def pettingzoo_env(rules: Rules | None = None, *, render_mode: str | None = None) -> Any:
    """A PettingZoo AEC environment. It renders as "ansi", "human" or "rgb_array".

    Importing this module registers it, for `pettingzoo.make("aec", "pentodb_v0", ...)`.
    """
    with _needing("PettingZoo", "pettingzoo", "gymnasium"):
        from pentodb.agents.pettingzoo import make_env
    return make_env(_playable(rules), render_mode)


def openspiel_game(rules: Rules | None = None) -> Any:
    """An OpenSpiel game. From then on, `pyspiel.load_game("python_pentodb")` works too."""
    with _needing("OpenSpiel", "pyspiel", "open_spiel"):
        from pentodb.agents.openspiel import PentodbGame
    return PentodbGame(_playable(rules).arguments)


def _playable(rules: Rules | None) -> Rules:
    if rules is not None and not isinstance(rules, Rules):
        raise InputError(f'give rules such as Rules("6x6"), not {rules!r:.40}')
    rules = rules or Rules()
    if rules.start.is_over():
        raise InputError(f"there is no game to play on {rules}: the first player has no move")
    return rules


@contextmanager
def _needing(library: str, *packages: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in packages:
            raise
        raise InputError(f"this needs {library}: install pentodb[agents]") from error


with suppress(ImportError):  # OpenSpiel's users may do without PettingZoo
    from pettingzoo import register

    register("aec", "pentodb_v0", pettingzoo_env)
