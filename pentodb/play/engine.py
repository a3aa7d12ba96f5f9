"""The Universal Game Interface, through which match runners and other programs play pentodb."""

import gc
import threading
from collections.abc import Callable, Iterable
from dataclasses import replace

from pentodb.errors import InputError, PentodbError
from pentodb.game.value import DRAW, LOSS, WIN
from pentodb.play.choice import Choice
from pentodb.play.clock import Alarm, Clock
from pentodb.play.commands import Go, Options, read_go, read_position
from pentodb.play.opponent import prepare_to_search
from pentodb.rules import Position
from pentodb.solve.lookup import NOTHING, Lookup
from pentodb.solve.solver import Solver
from pentodb.store.sources import Known
from pentodb.version import VERSION

_SECONDS_AFTER_INPUT = 3  # lets a piped script get its move, but leaves no orphan searching
_CENTIPAWNS = {WIN: 10_000, DRAW: 0, LOSS: -10_000}  # for a value whose length is not known


class Engine:
    """The caller's thread reads the commands, and another one answers each `go`."""

    def __init__(self, solver: Solver, clock: Clock, say: Callable[[str], None]) -> None:
        self._solver, self._clock = replace(solver, progress=None), clock
        self._write, self._writing = say, threading.Lock()
        self._rules, self._options = solver.store.rules, Options(solver.workers)
        self._position, self._is_forfeited = self._rules.start, False
        self._is_prepared = False
        # The rest is about the latest `go`.
        self._answering: threading.Thread | None = None
        self._alarm, self._may_answer = Alarm(), threading.Event()
        self._seconds_after_ponderhit: float | None = None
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
                if self._answering and self._may_answer.is_set():
                    self._answering.join(_SECONDS_AFTER_INPUT)
        finally:
            gc.unfreeze()
            self._stop()

    def _obey(self, words: list[str]) -> None:
        match words:
            case []:
                pass
            case ["ugi"]:
                self._say(f"id name pentodb {VERSION}", "id author the pentodb developers")
                self._say(*self._options.offered(), "ugiok")
            case ["isready"]:
                self._prepare()
                if self._alarm.is_set():  # the last search winds down now, not on the next clock
                    self._clock.wait()
                self._say("readyok")
            case ["setoption", *rest]:
                self._options.set(rest)
            case ["uginewgame"]:
                self._position, self._is_forfeited = self._rules.start, False
            case ["position", *rest]:
                self._position, self._is_forfeited = read_position(
                    rest, self._rules, self._complain
                )
            case ["go", *rest]:
                self._go(rest)
            case ["ponderhit"]:
                if (seconds := self._seconds_after_ponderhit) and not self._may_answer.is_set():
                    self._alarm.start(seconds)
                    self._may_answer.set()
            case ["stop"]:
                self._stop()
            case ["query", *question]:
                self._say(f"response {self._response(' '.join(question))}")
            case _:
                raise InputError(f"unknown command {' '.join(words)[:80]!r}")

    def _prepare(self) -> None:
        if not self._is_prepared:
            try:
                prepare_to_search(self._solver.store)
            except PentodbError as error:  # the runner is waiting for its reply all the same
                self._complain(error)
            gc.freeze()  # else a collection goes through all the modules, which takes 30 ms
            self._is_prepared = True

    def _response(self, question: str) -> str:
        match question:
            case "p1turn":
                return str(self._position.to_move == "first").lower()
            case "gameover":
                return str(self._result() != "none").lower()
            case "result":
                return self._result()
        raise InputError(f"unknown query {question[:80]!r}; ask p1turn, gameover or result")

    def _result(self) -> str:
        if self._position.is_over():
            value = self._rules.value_at_end(self._position.ply)
        elif self._is_forfeited:
            value = LOSS
        else:
            return "none"
        first_wins = (value is WIN) == (self._position.to_move == "first")
        return "draw" if value is DRAW else "p1win" if first_wins else "p2win"

    def _go(self, words: list[str]) -> None:
        if self._may_answer.is_set():
            self._await_move()
        self._stop()
        if self._result() != "none":
            self._say("info string the game is over", "bestmove none")
            return
        self._prepare()
        go = read_go(words, self._position, self._complain)
        seconds = go.seconds(self._position, self._options.overhead)
        self._alarm, self._may_answer = Alarm(), threading.Event()
        self._seconds_after_ponderhit = None if go.infinite else seconds
        if not go.infinite and not go.ponders:
            self._alarm.start(seconds)
            self._may_answer.set()
        self._answering = threading.Thread(
            target=self._answer, args=[self._position, go, seconds], name="pentodb-engine"
        )
        self._answering.start()

    def _stop(self) -> None:
        self._alarm.set()
        self._may_answer.set()
        self._await_move()

    def _await_move(self) -> None:
        if self._answering:
            self._answering.join()
        if failure := self._failure:
            self._failure = None
            raise failure

    def _answer(self, position: Position, go: Go, seconds: float) -> None:
        """Whatever goes wrong, the referee gets a legal move."""
        choice: Choice | None = None
        line: list[str] = []
        alarm = self._alarm

        def search(choice: Choice) -> None:
            if len(set(go.moves)) != 1 or go.infinite:  # one `searchmoves` leaves no choice
                choice.improve()
            child = position.state | choice.best[0]
            lookup = Lookup(self._solver.store, length=True, stop=alarm)
            line.extend(lookup.line(child, lookup.one(child)[0]) or ())

        try:
            try:
                choice = Choice(
                    replace(self._solver, workers=self._options.workers, stop=alarm),
                    position,
                    self._complain,
                    mistake_rate=self._options.mistake_rate,
                    seed=self._options.seed,
                    seconds=seconds,
                    among=go.moves,
                )
                self._clock.run(lambda: search(choice), alarm)
            except PentodbError as error:
                self._complain(error)
            finally:
                self._may_answer.wait()
                replies = list(line)  # before `best`: a line comes only once that is final
                if choice:
                    move, outcome = choice.best
                else:
                    move, outcome = (go.moves or self._rules.legal(position.state))[0], NOTHING
                name = self._rules.move_of(move)
                self._say(*_info(outcome, [name, *replies]), f"bestmove {name}")
        except Exception as error:  # such as a closed pipe: the reading thread raises it
            self._failure = error

    def _complain(self, cause: object) -> None:
        self._say(f"info string {' '.join(str(cause).split())}")

    def _say(self, *lines: str) -> None:
        with self._writing:
            for line in lines:
                self._write(line)


def _info(outcome: Known, line: list[str]) -> list[str]:
    """The score of the move itself, which at an easy level may be less than the position's."""
    if plies := outcome.plies_left:
        score = f"mate {plies if outcome.value is WIN else -plies}"
    elif outcome.value in _CENTIPAWNS:
        score = f"cp {_CENTIPAWNS[outcome.value]}"
    else:
        return []
    return [f"info score {score} pv {' '.join(line)}"]
