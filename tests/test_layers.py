"""Imports run one way, and the public names are the ones meant."""

import ast
from pathlib import Path

import pytest

import pentodb

PACKAGE = Path(pentodb.__file__).parent
BASE = {"errors", "files", "progress", "stop", "text_input", "version"}
MAY_IMPORT = {
    "game": BASE,
    "native": BASE,
    "jobs": BASE,
    "kernel": {"native"},
    "render": BASE | {"game"},
    "store": BASE | {"game", "exchange"},
    "exchange": BASE | {"game", "store"},
    "solve": BASE | {"game", "render", "store", "jobs", "kernel"},
    "build": BASE | {"game", "store", "jobs", "solve"},
    "analysis": BASE | {"game", "render", "store", "solve", "build"},
    "tiling": BASE | {"game", "render", "jobs", "native"},
    "verify": BASE | {"game", "store", "exchange", "jobs", "native"},
    "api": BASE | {"game", "store", "exchange", "solve", "build", "analysis", "verify"},
    "web": BASE | {"game", "render", "store", "solve", "analysis"},
    "cli": BASE
    | {"game", "render", "exchange", "solve", "build", "analysis", "tiling"}
    | {"verify", "api", "web"},
    "__main__": {"cli"},
} | {name: {"errors"} for name in BASE}
SOURCES = [path for path in sorted(PACKAGE.rglob("*.py")) if path != PACKAGE / "__init__.py"]


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def layer_of(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


@pytest.mark.parametrize("layer", sorted({layer_of(path) for path in SOURCES}))
def test_a_layer_imports_only_those_below_it(layer):
    names = {name for path in SOURCES if layer_of(path) == layer for name in imported(path)}
    layers = {name.split(".")[1] for name in names if name.startswith("pentodb.")}
    assert layers - {layer} <= MAY_IMPORT[layer]
    assert layer == "store" or "lmdb" not in {name.split(".")[0] for name in names}


def test_type_checkers_see_the_same_exports_as_programs():
    declared = {name for name in imported(PACKAGE / "__init__.py") if name.startswith("pentodb.")}
    lazy = {f"pentodb.{module}.{name}" for name, module in pentodb._MODULE_OF.items()}
    assert declared - {"pentodb.version.VERSION"} == lazy
    assert all(getattr(pentodb, name).__name__ == name for name in pentodb.__all__)
