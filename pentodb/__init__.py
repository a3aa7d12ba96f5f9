"""Solves Golomb's two-player Pentominoes, and enumerates tilings. Only these names are public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pentodb.version import VERSION as __version__

# Loaded on first use, so that a lookup does not pay for Numba or the web server.
_EXPORTS = {
    "solve.answers": ["Answer", "MoveValue"],
    "api": ["Pentodb"],
    "errors": [
        "ClusterError",
        "ConflictError",
        "CorruptionError",
        "DatabaseError",
        "InputError",
        "PentodbError",
    ],
    "build.builder": ["BuildReport"],
    "analysis.review": ["Review", "ReviewedMove"],
    "tiling.tilings": ["Tiling", "TilingCount", "Tilings", "contact_sheet", "tile"],
    "exchange.transfer": ["ExportReport", "ImportReport"],
    "analysis.openings": ["Opening"],
    "analysis.stats": ["Stats"],
    "verify.report": ["VerifyReport"],
    "web.server": ["serve"],
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}

if TYPE_CHECKING:
    from pentodb.analysis.openings import Opening
    from pentodb.analysis.review import Review, ReviewedMove
    from pentodb.analysis.stats import Stats
    from pentodb.api import Pentodb
    from pentodb.build.builder import BuildReport
    from pentodb.errors import (
        ClusterError,
        ConflictError,
        CorruptionError,
        DatabaseError,
        InputError,
        PentodbError,
    )
    from pentodb.exchange.transfer import ExportReport, ImportReport
    from pentodb.solve.answers import Answer, MoveValue
    from pentodb.tiling.tilings import Tiling, TilingCount, Tilings, contact_sheet, tile
    from pentodb.verify.report import VerifyReport
    from pentodb.web.server import serve
else:
    __all__ = sorted(_MODULE_OF)

    def __getattr__(name: str) -> Any:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'pentodb' has no attribute {name!r}")
        return getattr(import_module(f"pentodb.{_MODULE_OF[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
