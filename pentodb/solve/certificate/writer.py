"""A certificate's file: the statement, and then a character for each answer."""

import lzma
from dataclasses import dataclass

from pentodb.errors import InputError
from pentodb.files import AnyPath, writing
from pentodb.game.arrays.rules import array_rules
from pentodb.game.board import cell_name
from pentodb.game.move import Move
from pentodb.game.value import Value
from pentodb.jobs import open_runner
from pentodb.progress import stoppable
from pentodb.results import Result
from pentodb.rules import STANDARD, Position
from pentodb.solve.certificate.prover import Prover
from pentodb.solve.solver import Solver
from pentodb.stop import Stop

SIMPLEST_OPENING = "L:c2c3d3e3f3"
"""Has the smallest proof that tools/choose_opening.py finds. It is proved like any other move."""

_FIRST_RANK = ord("0")


@dataclass(frozen=True)
class CertificateReport(Result):
    """What was written. The strategy of a win starts with `move`, which `answers` counts too."""

    position: str
    value: Value
    move: Move | None
    answers: int


def certify(solver: Solver, position: Position, file: AnyPath) -> CertificateReport:
    rules = position.rules
    if rules.draws:
        raise InputError("a certificate proves a win or a loss, so it cannot go with --draws")
    with writing(file) as stream, lzma.open(stream, "wb") as text:
        prover = Prover(rules)
        prover.enter(array_rules(rules).rows([position.state]))  # refuses what no checker takes
        answer = solver.solve(position)
        move = answer.move
        if position == STANDARD.start:
            (move,) = rules.parse(SIMPLEST_OPENING).moves
        text.write(statement(position, answer.value).encode())
        answers = 0
        if move:
            text.write(chr(_FIRST_RANK + position.legal_moves().index(move)).encode())
            answers = 1 + _write_proof(solver, prover, position.play(move), text)
        elif answer.value is Value.LOSS:
            answers = _write_proof(solver, prover, position, text)
    return CertificateReport(str(position), answer.value, move, answers)


def statement(position: Position, value: Value) -> str:
    rules = position.rules
    pieces = (f"{p.name}:{''.join(map(cell_name, p.shape))}" for p in rules.pieces)
    return (
        "pentodb certificate 1\n"
        f"board {rules.board}\n"
        f"holes {' '.join(rules.holes) or 'none'}\n"
        f"pieces {' '.join(pieces)}\n"
        f"hands {' '.join(rules.hands[0]) if rules.hands else 'shared'}\n"
        f"play {'misere' if rules.misere else 'normal'}\n"
        f"position {position}\n"
        f"value {value}\n\n"
    )


def _write_proof(solver: Solver, prover: Prover, lost: Position, text: lzma.LZMAFile) -> int:
    progress = stoppable(solver.progress, solver.stop)
    total = prover.open_moves = lost.count_moves()

    def write(_: None, stop: Stop) -> int:
        count = 0
        for ranks in prover.answers(lost, stop):
            text.write((ranks + _FIRST_RANK).astype("<u4").tobytes().decode("utf-32-le").encode())
            count += len(ranks)
        return count

    def tick() -> None:
        progress("Moves answered", total - prover.open_moves, total)

    with open_runner(1) as runner:  # in a thread, so that Ctrl-C can stop it
        return sum(runner.run(write, [None], tick))
