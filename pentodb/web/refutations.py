"""How long the game lasts after each refutation of an opening."""

import math
from typing import Any

from pentodb import Opening, Pentodb


def with_lengths(db: Pentodb, opening: Opening) -> dict[str, Any]:
    """The opening as JSON, with its quickest refutations first and their `refutation_plies`.

    Like the opening's own length, these count every move from the empty board.
    """
    position = db.rules.start.play(opening.move)
    plies = {}
    for reply in opening.refutations:
        left = db.query(position.play(reply)).plies_left
        plies[reply] = None if left is None else left + 2
    # The opening's own record names a quickest reply, even if the reply's record has no length.
    if opening.plies_left and (quickest := db.query(position).move) in plies:
        plies[quickest] = opening.plies_left
    replies = sorted(plies, key=lambda reply: plies[reply] or math.inf)
    lengths = [plies[reply] for reply in replies]
    return opening.to_dict() | {"refutations": replies, "refutation_plies": lengths}
