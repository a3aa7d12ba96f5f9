"""Which positions a build takes up, in what order, and where each one's value came from."""

import struct
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain

from pentodb.game.board import Board
from pentodb.search.frontier import Frontier
from pentodb.store.database import Database
from pentodb.store.lookup import count_moves

IsKnown = Callable[[int], bool]
_RESUME_POINT = struct.Struct("<QQ")


class Agenda(ABC):
    """States are canonical. When all are done, the three counts add up to the frontier's size."""

    def __init__(self, frontier: Frontier) -> None:
        self.searched = self.retrograde = self.earlier = 0
        self._frontier = frontier

    @abstractmethod
    def unknown(self, is_known: IsKnown, tick: Callable[[], None]) -> Iterator[int]:
        """The states to prove, each looked up at the moment it is asked for."""

    @abstractmethod
    def finished(self, state: int) -> None:
        """A state from `unknown` has been proved."""

    @abstractmethod
    def deduced(self, state: int) -> None:
        """A retrograde step has settled a state of the frontier's ply."""

    @abstractmethod
    def progress(self) -> tuple[str, int, int | None]:
        """A unit, how many of them are done, and their total."""

    @abstractmethod
    def save(self) -> None:
        """Notes where to resume. All that has `finished` must be committed."""


class ListedAgenda(Agenda):
    """For a frontier that fits in memory. It resumes by looking everything up."""

    def __init__(self, frontier: Frontier, board: Board) -> None:
        super().__init__(frontier)
        self._board = board
        self._waiting: set[int] = set()
        self._total: int | None = None

    def unknown(self, is_known: IsKnown, tick: Callable[[], None]) -> Iterator[int]:
        states = self._frontier.all()
        self._waiting = {state for state in states if not is_known(state)}
        self._total = len(states)
        self.earlier = len(states) - len(self._waiting)
        for state in sorted(self._waiting, key=self._priority):
            if state in self._waiting:
                self._waiting.remove(state)
                if is_known(state):
                    self.earlier += 1  # by another process
                else:
                    yield state

    def _priority(self, state: int) -> int:
        return -count_moves(self._board, state)

    def finished(self, state: int) -> None:
        """It left `_waiting` when it was handed out."""

    def deduced(self, state: int) -> None:
        if state in self._waiting:
            self._waiting.remove(state)
            self.retrograde += 1

    def progress(self) -> tuple[str, int, int | None]:
        return "positions", self.searched + self.retrograde + self.earlier, self._total

    def save(self) -> None:
        """There is no resume point."""


class StreamedAgenda(Agenda):
    """For a frontier of any size.

    The resume point only says where to begin: the walk goes on to the last block and then round
    again from the first. So it cannot hide a position that was removed or left unfinished.
    """

    def __init__(self, frontier: Frontier, database: Database, note: str) -> None:
        super().__init__(frontier)
        self._database = database
        self._note = note
        saved = database.get_note(note) or bytes(_RESUME_POINT.size)
        # A block, and the number of positions in the blocks before it.
        self._saved = self._here = _RESUME_POINT.unpack(saved)
        self.earlier = self._here[1]
        self._handed_out: dict[int, tuple[int, ...]] = {}
        self._deduced_in: Counter[int] = Counter()

    def unknown(self, is_known: IsKnown, tick: Callable[[], None]) -> Iterator[int]:
        first, before_first = self._here
        passed = before_first
        for number in chain(range(first, self._frontier.blocks), range(first)):
            if number == 0:
                self.earlier -= before_first  # they are about to be counted one by one
                passed = 0
            self._here = number, passed
            for states in self._frontier.block(number):
                tick()
                passed += len(states)
                for state in states:
                    if not is_known(state):
                        self._handed_out[state] = self._here
                        yield state
                    elif self._deduced_in[number]:
                        self._deduced_in[number] -= 1
                    else:
                        self.earlier += 1
            self._deduced_in.pop(number, None)
        self._here = 0, 0

    def finished(self, state: int) -> None:
        del self._handed_out[state]

    def deduced(self, state: int) -> None:
        if state not in self._handed_out and (block := self._frontier.block_of(state)) is not None:
            self._deduced_in[block] += 1
            self.retrograde += 1

    def progress(self) -> tuple[str, int, int | None]:
        return "blocks", self._here[0], self._frontier.blocks

    def save(self) -> None:
        oldest = next(iter(self._handed_out.values()), self._here)
        if oldest != self._saved:
            self._database.set_note(self._note, _RESUME_POINT.pack(*oldest) if oldest[0] else None)
            self._saved = oldest
