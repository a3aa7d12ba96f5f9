"""Solves Golomb's two-player Pentominoes, and enumerates tilings. Only these names are public."""

import os
import sys
from importlib import import_module

from pentodb.version import VERSION as __version__

TYPE_CHECKING = False  # loading `typing` would delay the command's Ctrl-C handler

# Loaded on first use, so that a lookup does not pay for Numba or the web server.
_EXPORTS = {
    "play.analyze": "Analysis",
    "studies.census": "PlyCount",
    "play.opponent": "Level",
    "studies.draft": "Picking Split",
    "studies.openings": "Opening",
    "play.review": "Review ReviewedMove",
    "play.mistakes": "PlyMistakes mistakes_by_ply",
    "studies.stats": "Stats",
    "play.strategy": "AnsweredReply",
    "api": "Pentodb",
    "builder.run": "BuildReport",
    "errors": "ClusterError ConflictError CorruptionError DatabaseError "
    "InputError PentodbError Stopped",
    "exchange.exporting": "ExportReport",
    "exchange.importing": "ImportReport",
    "game.move": "Move",
    "position_files": "read_game read_games read_positions",
    "rules": "Position Rules",
    "game.value": "Value",
    "render.looks": "piece_looks",
    "render.svg": "save_svg",
    "render.text": "draw",
    "solve.answers": "Answer MoveValue",
    "solve.certificate.writer": "CertificateReport",
    "stop": "Stop",
    "tiling.tilings": "Tiling TilingCount Tilings contact_sheet tile",
    "verify.report": "VerifyReport",
    "web.server": "serve",
}
UNKNOWN = -128
"""In an array of values, a position whose value is not known."""

ILLEGAL = -127
"""In an array of action values, a move that cannot be made."""

_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names.split()}

if TYPE_CHECKING:
    from pentodb.api import Pentodb
    from pentodb.builder.run import BuildReport
    from pentodb.errors import (
        ClusterError,
        ConflictError,
        CorruptionError,
        DatabaseError,
        InputError,
        PentodbError,
        Stopped,
    )
    from pentodb.exchange.exporting import ExportReport
    from pentodb.exchange.importing import ImportReport
    from pentodb.game.move import Move
    from pentodb.game.value import Value
    from pentodb.play.analyze import Analysis
    from pentodb.play.mistakes import PlyMistakes, mistakes_by_ply
    from pentodb.play.opponent import Level
    from pentodb.play.review import Review, ReviewedMove
    from pentodb.play.strategy import AnsweredReply
    from pentodb.position_files import read_game, read_games, read_positions
    from pentodb.render.looks import piece_looks
    from pentodb.render.svg import save_svg
    from pentodb.render.text import draw
    from pentodb.rules import Position, Rules
    from pentodb.solve.answers import Answer, MoveValue
    from pentodb.solve.certificate.writer import CertificateReport
    from pentodb.stop import Stop
    from pentodb.studies.census import PlyCount
    from pentodb.studies.draft import Picking, Split
    from pentodb.studies.openings import Opening
    from pentodb.studies.stats import Stats
    from pentodb.tiling.tilings import Tiling, TilingCount, Tilings, contact_sheet, tile
    from pentodb.verify.report import VerifyReport
    from pentodb.web.server import serve
else:
    __all__ = sorted([*_MODULE_OF, "ILLEGAL", "UNKNOWN"])

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'pentodb' has no attribute {name!r}")
        if sys.platform == "win32" or not hasattr(os, "register_at_fork"):
            raise ImportError("pentodb runs on Linux and macOS; on Windows, use WSL")
        try:
            module = import_module(f"pentodb.{_MODULE_OF[name]}")
        except AttributeError as error:  # Python would drop it, and say that the name is missing
            raise ImportError(f"cannot load pentodb.{name}: {error}") from error
        return getattr(module, name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
