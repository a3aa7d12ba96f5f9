"""The Universal Game Interface, through which match runners and other programs play pentodb."""

import gc
import math
import threading
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from dataclasses import replace

from pentodb.errors import InputError, PentodbError
from pentodb.game.value import DRAW, LOSS, WIN
from pentodb.play.clock import Clock
from pentodb.play.opponent import Level, Turn, check_level, prepare_to_search
from pentodb.rules import Position
from pentodb.solve.lookup import NOTHING, best_play, find, look_up
from pentodb.solve.solver import Solver
from pentodb.stop import Stop
from pentodb.version import VERSION

# An exact search has no depth to limit, so `depth` and `nodes` stand for amounts of time.
SECONDS_A_DEPTH = 0.1
NODES_A_SECOND = 5_000_000
_LEAST_SECONDS_FOR_NODES = 0.05
_SECONDS_KEPT_BACK = 0.05  # of a player's clock, for the reply to reach the referee
_SECONDS_AFTER_INPUT = 3  # lets a piped script get its move, but leaves no orphan searching
_LIMITS = ("movetime", "p1time", "p2time", "p1inc", "p2inc", "movestogo", "depth", "nodes")
_CENTIPAWNS = {WIN: 10_000, DRAW: 0, LOSS: -10_000}  # for a value whose length is not known
_RESULTS = {"first": "p1win", "second": "p2win", None: "draw"}


class Engine:
    """The caller's thread reads the commands, and another one answers each `go`."""

    def __init__(self, solver: Solver, clock: Clock, say: Callable[[str], None]) -> None:
        self._solver, self._clock = replace(solver, progress=None), clock
        self._write, self._writing = say, threading.Lock()
        self._rules = solver.store.rules
        self._position, self._level = self._rules.start, str(Level.PERFECT)
        self._search: threading.Thread | None = None
        self._hurry, self._is_infinite = threading.Event(), False
        self._is_prepared = False
        self._failure: Exception | None = None

    def run(self, commands: Iterable[str]) -> None:
        """Until `quit` or the end of the commands. Every `go` gets its `bestmove` first."""
        try:
            for line in commands:
                if (words := line.split()) == ["quit"]:
                    break
                try:
                    self._obey(words)
                except PentodbError as error:
                    self._complain(error)
            else:
                if self._search and not self._is_infinite:
                    self._search.join(_SECONDS_AFTER_INPUT)
        finally:
            gc.unfreeze()
            self._await_move(hurry=True)

    def _prepare(self) -> None:
        if not self._is_prepared:
            prepare_to_search(self._solver.store)
            gc.freeze()  # or collecting garbage would go through all the modules, for 30 ms
            self._is_prepared = True

    def _obey(self, words: list[str]) -> None:
        match words:
            case []:
                pass
            case ["ugi"]:
                self._say(f"id name pentodb {VERSION}")
                self._say("id author the pentodb developers")
                levels = " ".join(f"var {level}" for level in Level)
                self._say(f"option name level type combo default {Level.PERFECT} {levels}")
                self._say("ugiok")
            case ["isready"]:
                self._prepare()
                self._say("readyok")
            case ["setoption", "name", name, "value", level] if name.lower() == "level":
                check_level(level.lower())
                self._level = level.lower()
            case ["setoption", *_]:
                raise InputError(
                    f"cannot obey {' '.join(words)[:80]!r}; the only option is set by "
                    "`setoption name level value LEVEL`"
                )
            case ["uginewgame"]:
                self._position = self._rules.start
            case ["position", *rest]:
                self._position = self._read_position(rest)
            case ["go", *limits]:
                self._go(limits)
            case ["stop"]:
                self._await_move(hurry=True)
            case ["query", *question]:
                self._say(f"response {self._answer(' '.join(question))}")
            case _:
                raise InputError(f"unknown command {' '.join(words)[:80]!r}")

    def _read_position(self, words: list[str]) -> Position:
        split = words.index("moves") if "moves" in words else len(words)
        match words[:split]:
            case ["startpos"]:
                position = self._rules.start
            case ["fen", *text] if text:
                position = self._rules.parse(" ".join(text))
            case _:
                raise InputError("`position` takes `startpos` or `fen TEXT`, and then any `moves`")
        return position.followed_by(" ".join(words[split + 1 :]))

    def _answer(self, question: str) -> str:
        position = self._position
        match question:
            case "p1turn":
                return str(position.to_move == "first").lower()
            case "gameover":
                return str(position.is_over()).lower()
            case "result" if position.is_over():
                return _RESULTS[look_up(self._solver.store, position).winner]
            case "result":
                return "none"
        raise InputError(f"unknown query {question[:80]!r}; ask p1turn, gameover or result")

    def _go(self, limits: list[str]) -> None:
        is_infinite = "infinite" in limits
        seconds = seconds_for([word for word in limits if word != "infinite"], self._position)
        self._await_move()
        self._prepare()
        self._hurry.clear()
        self._is_infinite = is_infinite
        turn = Turn(self._solver, self._position, self._level, None, seconds)
        self._search = threading.Thread(target=self._move, args=[turn], name="pentodb-engine")
        self._search.start()

    def _await_move(self, hurry: bool = False) -> None:
        if self._search:
            if hurry or self._is_infinite:
                self._hurry.set()
            self._search.join()
            self._search = None
        if failure := self._failure:
            self._failure = None
            raise failure

    def _move(self, turn: Turn) -> None:
        try:
            if turn.position.is_over():
                self._say("info string the game is over")
                self._say("bestmove none")
                return
            move, info = self._think(turn)
            if self._is_infinite:  # the protocol allows no move before `stop`
                self._hurry.wait()
            if info:
                self._say(info)
            self._say(f"bestmove {self._rules.move_of(move)}")
        except Exception as error:  # such as a closed pipe: the reading thread raises it
            self._failure = error

    def _think(self, turn: Turn) -> tuple[int, str]:
        """A move, and its `info` line. The referee gets a move even if the database fails."""
        best = self._rules.legal(turn.position.state)[0], ""

        def choices(over: Stop) -> Generator[tuple[int, str], None, None]:
            nonlocal best
            for move in replace(turn, solver=replace(turn.solver, stop=over)).choices():
                if move != best[0] or not best[1]:
                    yield (best := (move, ""))  # the line takes lookups, which may take too long
                yield (best := (move, self._info(turn.position, move)))

        try:
            return self._clock.best_within(turn.seconds or 0, choices, self._hurry.is_set)
        except PentodbError as error:
            self._complain(error)
            return best

    def _info(self, position: Position, move: int) -> str:
        """The score of the move itself, which at an easy level may be less than the position's."""
        store, child = self._solver.store, position.state | move
        after, own = (find(store, state) or NOTHING for state in (child, position.state))
        value = own.value if own.move == move or own.value is LOSS else after.value.opposite
        if value not in _CENTIPAWNS:
            return ""
        line = [self._rules.move_of(move), *(best_play(store, child, after) or ())]
        if after.plies_left is None:
            return f"info score cp {_CENTIPAWNS[value]} pv {line[0]}"
        plies = (after.plies_left + 1) * (1 if value is WIN else -1)
        return f"info score mate {plies} pv {' '.join(line)}"

    def _complain(self, error: PentodbError) -> None:
        self._say(f"info string {' '.join(str(error).split())}")

    def _say(self, line: str) -> None:
        with self._writing:
            self._write(line)


def seconds_for(words: list[str], position: Position) -> float:
    """The time for one move, from the limits after `go`. The tightest counts."""
    limits: dict[str, float] = {}
    for name, text in zip(words[::2], [*words[1::2], ""], strict=False):
        if name not in _LIMITS:
            raise InputError(f"`go` takes {', '.join(_LIMITS)} and infinite, not {name[:40]!r}")
        limits[name] = math.nan
        with suppress(ValueError):
            limits[name] = float(text)
        if math.isnan(limits[name]):
            raise InputError(f"`go {name}` needs a number, not {text[:40]!r}")
    allowed = [
        limits.get("movetime", math.inf) / 1000,
        limits.get("depth", math.inf) * SECONDS_A_DEPTH,
        max(limits.get("nodes", math.inf) / NODES_A_SECOND, _LEAST_SECONDS_FOR_NODES),
    ]
    player = "p1" if position.to_move == "first" else "p2"
    if f"{player}time" in limits:
        # Each move is far cheaper to solve than the one before, so it may take a large share.
        left = limits[f"{player}time"] / 1000 - _SECONDS_KEPT_BACK
        allowed.append(min(left / 3 + limits.get(f"{player}inc", 0) / 1000, left * 0.75))
    return max(min(allowed), 0.001)
