"""Whether a game is strongly solved: its first plies are stored whole, and the rest are cheap."""

import json
from collections.abc import Sequence

from pentodb.store.lmdb.database import Database
from pentodb.store.sources import Sources

_NOTE = "strong"


def mark_as_strong(database: Database, classes: Sequence[int]) -> None:
    """`classes` has the size of each stored ply, so that a lookup can tell if they are whole."""
    database.set_note(_NOTE, json.dumps(classes).encode())


def stored_plies(database: Database, known: Sources) -> int | None:
    """How many plies its strong solution stores; None if it has none, or no longer a whole one."""
    if not (note := database.get_note(_NOTE)):
        return None
    classes, tallies = json.loads(note), known.tallies()
    held = [max(tally.positions(ply) for tally in tallies) for ply in range(len(classes))]
    return len(classes) if held == classes else None
