"""The answers that prove a position lost, as a stream."""

from collections.abc import Iterator

import numpy as np

from pentodb.errors import CorruptionError
from pentodb.game.arrays.rules import Numbers
from pentodb.kernel.interface import LOSS
from pentodb.kernel.tuning import STANDARD_BOARD, PlyTuning
from pentodb.kernel.workspace import Workspace
from pentodb.native.library import load
from pentodb.rules import STANDARD, Position, Rules
from pentodb.stop import Stop

WINS_COMPARED = 3
"""Of so many winning replies, that with the smallest proof is taken. More cost time in step."""

_ANSWERS_AT_ONCE = 1 << 12


class Prover(Workspace):
    """The kernel's workspace, ordered to find small wins first instead of likely ones."""

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules, limited=False)
        self._proof = load(
            "pentodb.solve.certificate.compiled_proof",
            words=rules.words,
            misere=rules.misere,
            hands=bool(rules.first_hand),
            limited=False,
            columns=self._most_moves // 64,
            plies=self._plies,
        )
        self.open_moves = 0
        """How many moves of the position are still to be taken up."""

    def answers(
        self, lost: Position, stop: Stop, wins: int = WINS_COMPARED, every: int = 1
    ) -> Iterator[Numbers]:
        """Each answer's rank among the replies. With `every`, only of a sample of the moves."""
        usual = STANDARD_BOARD if lost.rules is STANDARD else {}
        winners_plies = range(lost.ply + 1, self._plies, 2)
        self.tune({**usual, **dict.fromkeys(winners_plies, PlyTuning(history=0))}, {})
        self.enter(self._rules.rows([lost.state]))
        sample = np.arange(self._most_moves) % every == every // 2
        wanted = np.packbits(sample, bitorder="little").view(np.int64)
        depth = np.zeros(1, np.int64)
        while True:
            self.open_moves = self._proof.keep_open(self._address, wanted)
            ranks = np.empty(_ANSWERS_AT_ONCE, np.int64)
            count = self._proof.go_on(self._address, depth, wins, ranks, stop.address)
            stop.check()
            if count == LOSS:
                raise CorruptionError(
                    f"{lost} is stored as a loss, but is found to be a win; "
                    "check the database with `pentodb verify --level proof`"
                )
            if not count:
                return
            yield ranks[:count]
