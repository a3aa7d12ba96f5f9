"""What is known of each first move."""

from dataclasses import asdict, dataclass
from typing import Any

from pentodb.build.classes import count_classes
from pentodb.game.notation import format_move
from pentodb.game.symmetry import symmetry_of
from pentodb.solve.answers import LOSS, UNKNOWN, WIN
from pentodb.solve.lookup import count_moves
from pentodb.store.store import Knowledge


@dataclass(frozen=True)
class Opening:
    """A first move, which stands for `images` of them. `value` is for the first player.

    `refutations` are the replies known to win for the second player. They are all that there are
    only if `unknown_replies` is 0.
    """

    move: str
    value: str
    replies: int
    refutations: list[str]
    unknown_replies: int
    images: int

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class _Pairs:
    """All that is known of ply 2, read once: every opening asks about a thousand of them."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._symmetry = symmetry_of(knowledge.board)
        self.lost: set[int] = set()
        self._known: set[int] = set()
        for holder in (knowledge.book, knowledge.database):
            for record in holder.records(2) if holder else ():
                self._known.add(record.state)
                if record.move is None:
                    self.lost.update(self._symmetry.images(record.state))
        self._complete = len(self._known) == count_classes(knowledge.board, 2)

    def is_known(self, state: int) -> bool:
        return self._complete or (
            bool(self._known) and self._symmetry.canonical(state) in self._known
        )


def list_openings(knowledge: Knowledge) -> list[Opening]:
    knowledge.require()
    board, pairs = knowledge.board, _Pairs(knowledge)
    canonical = symmetry_of(board).canonical
    return [_opening(knowledge, pairs, m) for m in board.placements if canonical(m) == m]


def _opening(knowledge: Knowledge, pairs: _Pairs, move: int) -> Opening:
    board, images = knowledge.board, symmetry_of(knowledge.board).images
    replies, fact = board.legal_moves(move), knowledge.get(move)
    refutations: list[int] = []
    unknown = 0
    # Two moves cannot end the game on a board of 8x8, so it is spared a count for every reply.
    roomy = min(board.width, board.height) == 8
    if fact is None or fact.move is not None:
        stored = images(move | fact.move) if fact and fact.move else []
        for reply in replies:
            state = move | reply
            if state in pairs.lost or state in stored:
                refutations.append(reply)
            elif not pairs.is_known(state):
                if not roomy and not count_moves(board, state):
                    refutations.append(reply)
                else:
                    unknown += 1
    root = knowledge.get(0)
    if refutations or (root and root.move is None):
        value = LOSS
    elif not unknown or (root and root.move in images(move)):
        value, unknown = WIN, 0
    else:
        value = UNKNOWN
    return Opening(
        move=format_move(board, move),
        value=value,
        replies=len(replies),
        refutations=[format_move(board, reply) for reply in refutations],
        unknown_replies=unknown,
        images=len(set(images(move))),
    )
