"""Imports run one way, and the public names are the ones meant."""

import ast
import re
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import pentodb
from pentodb import Rules
from tests.support.known import DOCS

PACKAGE = Path(pentodb.__file__).parent
BASE = {"errors", "files", "progress", "results", "stop", "text_input", "version", "whole_numbers"}
RULES = BASE | {"game", "drawings", "notation", "rules"}
HEART = BASE | {"game", "native"}  # these read no text
RECORDS = RULES | {"native", "records", "tables", "store"}
MAY_IMPORT = {
    "game": BASE | {"native"},
    "drawings": BASE | {"game"},
    "notation": BASE | {"game", "drawings"},
    "rules": RULES,
    "position_files": RULES,
    "native": BASE,
    "jobs": BASE,
    "kernel": HEART,
    "render": RULES,
    "records": HEART,
    "tables": HEART | {"records"},
    "store": RECORDS,
    "exchange": RECORDS,
    "solve": RECORDS | {"render", "jobs", "kernel"},
    "builder": RECORDS | {"jobs", "solve"},
    "play": RECORDS | {"render", "solve"},
    "studies": RECORDS | {"solve", "builder"},
    "tiling": RULES | {"render", "jobs", "native"},
    "verify": RECORDS | {"exchange", "jobs"},
    "api": RECORDS
    | {"position_files", "exchange", "solve", "builder", "play", "studies", "verify"},
    "agents": {*pentodb.__all__},
    "web": {*pentodb.__all__},
    "cli": {*pentodb.__all__, "__version__"},
    "__main__": {"cli"},
    "progress": {"stop"},
} | {name: {"errors"} for name in BASE - {"progress"}}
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


def test_no_two_classes_share_a_name():
    nodes = (node for path in SOURCES for node in ast.walk(ast.parse(path.read_bytes())))
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_no_files_import_each_other_in_a_circle():
    modules = {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): path for path in SOURCES
    }
    needs = {
        module: {part for name in imported(path) for part in (name, name.rpartition(".")[0])}
        for module, path in modules.items()
    }
    assert needs["pentodb.api"] & set(modules)
    TopologicalSorter(needs).prepare()  # its error names the circle


@pytest.mark.parametrize("layer", ["agents", "cli", "web"])
def test_the_adapters_the_commands_and_the_server_use_only_public_attributes(layer):
    manual = (DOCS / "python.md").read_text(encoding="utf-8")
    members = {*dir(Rules()), *dir(Rules().start), *vars(pentodb.Pentodb)} - set(dir(object))
    unlisted = {name for name in members if not re.search(rf"`(\w+\.)?{name}\b", manual)}
    assert "placements" in unlisted
    used = {
        (ast.unparse(node.value), node.attr)
        for path in (PACKAGE / layer).glob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) != "self"
    }
    assert [use for use in used if use[1] in unlisted or re.match("_[^_]", use[1])] == []


def test_type_checkers_see_the_same_exports_as_programs():
    declared = {name for name in imported(PACKAGE / "__init__.py") if name.startswith("pentodb.")}
    lazy = {f"pentodb.{module}.{name}" for name, module in pentodb._MODULE_OF.items()}
    assert declared - {"pentodb.version.VERSION"} == lazy
    assert all(getattr(pentodb, name).__name__ == name for name in pentodb._MODULE_OF)
