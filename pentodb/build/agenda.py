"""Which positions a build takes up, in what order, and where each one's value came from."""

import random
import struct
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain

from pentodb.build.frontier import Frontier
from pentodb.store.database import Database

IsKnown = Callable[[int], bool]

Point = tuple[int, ...]
"""A block, and the number of positions in the blocks before it."""

_POINT = struct.Struct("<QQ")
_BEGINNING = (0, 0)


class Agenda(ABC):
    """States are canonical. When all are done, the three counts add up to the frontier's size."""

    def __init__(self, is_known: IsKnown) -> None:
        self.searched = self.retrograde = self.earlier = 0
        self._is_known = is_known

    @abstractmethod
    def unknown(self, tick: Callable[[], None]) -> Iterator[int]:
        """The states to prove, each looked up at the moment it is asked for."""

    @abstractmethod
    def finished(self, state: int) -> None:
        """A state from `unknown` has been proved."""

    @abstractmethod
    def deduced(self, state: int) -> None:
        """A retrograde step has settled a state of the frontier's ply."""

    @abstractmethod
    def progress(self) -> tuple[str, int, int]:
        """A unit, how many of them are done, and their total."""

    @abstractmethod
    def save(self) -> None:
        """Notes where to resume. All that has `finished` must be committed."""


class ListedAgenda(Agenda):
    """For a frontier that fits in memory.

    The order is random: ordering by cost hardly changes what retrograde steps save, and this way
    progress is even. It differs in each run, so short runs do not all end on the same hard ones.
    """

    def __init__(self, frontier: Frontier, is_known: IsKnown) -> None:
        super().__init__(is_known)
        states = frontier.all()
        self.waiting = {state for state in states if not is_known(state)}
        self._total = len(states)
        self.earlier = len(states) - len(self.waiting)

    def unknown(self, tick: Callable[[], None]) -> Iterator[int]:
        order = list(self.waiting)
        random.Random().shuffle(order)
        for state in order:
            if state in self.waiting:
                self.waiting.remove(state)
                if self._is_known(state):
                    self.earlier += 1  # by another process
                else:
                    yield state

    def finished(self, state: int) -> None:
        """It left `waiting` when it was handed out."""

    def deduced(self, state: int) -> None:
        if state in self.waiting:
            self.waiting.remove(state)
            self.retrograde += 1

    def progress(self) -> tuple[str, int, int]:
        return "positions", self.searched + self.retrograde + self.earlier, self._total

    def save(self) -> None:
        """It resumes by looking everything up."""


class StreamedAgenda(Agenda):
    """For a frontier of any size.

    The resume point only says where to begin: the walk goes on to the last block, and then round
    again from the first. So it cannot hide a position that was removed or left unfinished.
    """

    def __init__(
        self, frontier: Frontier, is_known: IsKnown, database: Database, note: str
    ) -> None:
        super().__init__(is_known)
        self._frontier = frontier
        self._database = database
        self._note = note
        saved = database.get_note(note)
        self._saved: Point = _POINT.unpack(saved) if saved else _BEGINNING
        self._here = self._saved
        self.earlier = self._here[1]
        self._handed_out: dict[int, Point] = {}
        self._deduced_in: Counter[int] = Counter()

    def unknown(self, tick: Callable[[], None]) -> Iterator[int]:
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
                    if not self._is_known(state):
                        self._handed_out[state] = self._here
                        yield state
                    elif self._deduced_in[number]:
                        self._deduced_in[number] -= 1
                    else:
                        self.earlier += 1
            self._deduced_in.pop(number, None)
        self._here = _BEGINNING

    def finished(self, state: int) -> None:
        del self._handed_out[state]

    def deduced(self, state: int) -> None:
        if state not in self._handed_out and (block := self._frontier.block_of(state)) is not None:
            self._deduced_in[block] += 1
            self.retrograde += 1

    def progress(self) -> tuple[str, int, int]:
        return "blocks", self._here[0], self._frontier.blocks

    def save(self) -> None:
        point = next(iter(self._handed_out.values()), self._here)
        if point != self._saved:
            note = None if point == _BEGINNING else _POINT.pack(*point)
            self._database.set_note(self._note, note)
            self._saved = point
