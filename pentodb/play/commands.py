"""Reads the three commands of the engine protocol that have arguments.

A match must go on whatever is sent, so `go` and `position` make the most of a faulty line, and tell
`complain` what was wrong with it.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from pentodb.errors import InputError
from pentodb.play.opponent import Level, mistake_rate
from pentodb.rules import Position, Rules

Complain = Callable[[object], None]

# An exact search has no depth to limit, so `depth` and `nodes` stand for amounts of time.
_SECONDS_A_DEPTH = 0.1
_NODES_A_SECOND = 5_000_000
_LEAST_SECONDS_FOR_NODES = 0.05
_CHESS_NAMES = {"wtime": "p1time", "btime": "p2time", "winc": "p1inc", "binc": "p2inc"}
_LIMITS = {"movetime", "depth", "nodes", "movestogo", *_CHESS_NAMES, *_CHESS_NAMES.values()}
_KEYWORDS = {"infinite", "ponder", "searchmoves", *_LIMITS}
_MOST_WORDS_IN_A_GAME = 500
# The options that are whole numbers, each with its least and its most.
_SPINS = {"Move Overhead": (0, 5000), "Threads": (0, 1024), "Seed": (-1, 2**31 - 1)}


class Options:
    """0 threads stand for all cores, and a seed of -1 for none."""

    def __init__(self, threads: int | None) -> None:
        self.mistake_rate = mistake_rate(Level.PERFECT)
        # On a very busy machine, even a process that only sleeps wakes up to 50 ms late.
        self._defaults = {"Move Overhead": 70, "Threads": threads or 0, "Seed": -1}
        self._numbers = self._defaults.copy()

    @property
    def overhead(self) -> float:
        """Seconds kept back from each limit, for the move to reach the referee."""
        return self._numbers["Move Overhead"] / 1000

    @property
    def workers(self) -> int | None:
        return self._numbers["Threads"] or None

    @property
    def seed(self) -> int | None:
        return None if self._numbers["Seed"] < 0 else self._numbers["Seed"]

    def offered(self) -> list[str]:
        levels = " ".join(f"var {level}" for level in Level)
        return [f"option name level type combo default {Level.PERFECT} {levels}"] + [
            f"option name {name} type spin default {self._defaults[name]} min {least} max {most}"
            for name, (least, most) in _SPINS.items()
        ]

    def set(self, words: list[str]) -> None:
        match [word.lower() for word in words]:
            case ["name", "level", "value", level]:
                self.mistake_rate = mistake_rate(level)
            case ["name", *named, "value", text] if (name := " ".join(named).title()) in _SPINS:
                least, most = _SPINS[name]
                if not least <= (number := _number(text)) <= most or number % 1:
                    raise InputError(f"{name} is a whole number from {least} to {most}")
                self._numbers[name] = int(number)
            case _:
                raise InputError(
                    f"cannot set {' '.join(words)[:80]!r}; send `setoption name NAME value VALUE` "
                    f"for level, {', '.join(_SPINS)}"
                )


@dataclass
class Go:
    """One `go`. While it is `infinite` or it `ponders`, the move must be held back."""

    limits: dict[str, float] = field(default_factory=dict)
    moves: list[int] = field(default_factory=list)
    infinite: bool = False
    ponders: bool = False

    def seconds(self, position: Position, overhead: float) -> float:
        """The time to think. The tightest limit counts."""

        def less_overhead(name: str) -> float:
            seconds = self.limits.get(name, math.inf) / 1000
            return max(seconds - overhead, seconds / 10)

        player = "p1" if position.to_move == "first" else "p2"
        left, increment = less_overhead(f"{player}time"), self.limits.get(f"{player}inc", 0) / 1000
        tightest = min(
            less_overhead("movetime"),
            self.limits.get("depth", math.inf) * _SECONDS_A_DEPTH,
            max(self.limits.get("nodes", math.inf) / _NODES_A_SECOND, _LEAST_SECONDS_FOR_NODES),
            # Each move is far cheaper to solve than the one before, so it may take a large share.
            left / 3 + increment,
            left * 0.75,
        )
        return max(tightest, 0.001)


def read_go(words: list[str], position: Position, complain: Complain) -> Go:
    """A limit without a number counts as 0, so that the move is not late."""
    go, keyword, unknown = Go(infinite="infinite" in words, ponders="ponder" in words), "", []
    for word in words:
        if word in _KEYWORDS:
            keyword = _CHESS_NAMES.get(word, word)
            if word in _LIMITS:
                go.limits[keyword] = 0
        elif keyword in _LIMITS and not math.isnan(number := _number(word)):
            go.limits[keyword], keyword = max(number, 0), ""
        elif keyword == "searchmoves" and (move := _legal_move(position, word)):
            go.moves.append(move)
        else:
            unknown.append(word)
    if unknown:
        complain(f"passed over {' '.join(unknown)[:80]!r}: no limit, number or legal move")
    return go


def read_position(words: list[str], rules: Rules, complain: Complain) -> tuple[Position, bool]:
    """The position before the first illegal move, and whether there is such a move."""
    split = words.index("moves") if "moves" in words else len(words)
    match words[:split]:
        case ["startpos"]:
            position = rules.start
        case ["fen", *text] if text:
            try:
                position = rules.parse(" ".join(text))
            except InputError as error:
                complain(error)
                return _legal_beginning(text, rules), True
        case _:
            raise InputError("`position` takes `startpos` or `fen TEXT`, and then any `moves`")
    for word in words[split + 1 :]:
        try:
            position = position.play(word)
        except InputError as error:
            complain(error)
            return position, True
    return position, False


def _legal_beginning(words: list[str], rules: Rules) -> Position:
    """In a `fen` a move may take several words, so each beginning is read as a whole."""
    for count in range(min(len(words), _MOST_WORDS_IN_A_GAME), 0, -1):
        with suppress(InputError):
            return rules.parse(" ".join(words[:count]))
    return rules.start


def _legal_move(position: Position, word: str) -> int | None:
    with suppress(InputError):
        return position.play(word).moves[-1].state
    return None


def _number(text: str) -> float:
    """NaN if it is none."""
    with suppress(ValueError):
        return float(text)
    return math.nan
