"""Solves Golomb's two-player Pentominoes, and enumerates tilings. Only these names are public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pentodb.version import VERSION as __version__  # noqa: F401

# Loaded on first use, so that a lookup does not pay for Numba or the web server.
_EXPORTS = {
    "api": ["Pentodb"],
    "answers": ["Answer", "MoveValue"],
    "errors": [
        "PentodbError",
        "InputError",
        "DatabaseError",
        "CorruptionError",
        "ConflictError",
        "ClusterError",
    ],
    "search.builder": ["BuildReport"],
    "search.review": ["Review", "ReviewedMove"],
    "search.tilings": ["tile", "Tilings", "Tiling", "TilingCount", "contact_sheet"],
    "store.exchange": ["ExportReport", "ImportReport"],
    "store.openings": ["Opening"],
    "store.stats": ["Stats"],
    "verify.report": ["VerifyReport"],
    "web.server": ["serve"],
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_MODULE_OF)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'pentodb' has no attribute {name!r}")
        return getattr(import_module(f"pentodb.{_MODULE_OF[name]}"), name)
