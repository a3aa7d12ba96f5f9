"""Lists what pentodb offers to programs, one fact a line.

To pin a release, run `python -m tests.release.surface > tests/release/surface-COMMIT.txt` at it.
"""

import dataclasses
import enum
import inspect
import json
import sys
import tempfile
from pathlib import Path

import click
import httpx
from click.testing import CliRunner

import pentodb
from pentodb.cli.main import main
from tests.support.games import GAME
from tools.serving import served

OPENING = "I:a1a2a3a4a5"
PROTOCOLS = ("__enter__", "__exit__", "__iter__", "__next__", "_repr_svg_")
PARTLY_PUBLIC = {  # the members that the manual lists
    pentodb.Rules: "holes hands arguments flags start parse pack unpack sample planes",
    pentodb.Position: "rules moves ply to_move in_order legal_moves count_moves is_over play undo "
    "canonical",
}


def python_facts():
    for name in pentodb.__all__:
        thing = getattr(pentodb, name)
        yield f"python {name}"
        if inspect.isfunction(thing):
            yield from _arguments(name, thing)
        elif inspect.isclass(thing):
            yield from _class_facts(name, thing)


def _class_facts(name, kind):
    for base in kind.__mro__[1:]:
        if base.__name__ in pentodb.__all__ or base is Exception:
            yield f"python {name} is a {base.__name__}"
    if dataclasses.is_dataclass(kind) and kind not in PARTLY_PUBLIC:
        public = [field.name for field in dataclasses.fields(kind) if field.name[0] != "_"]
        yield from (f"python {name}.{field} is field {n}" for n, field in enumerate(public))
    if kind in (pentodb.Pentodb, pentodb.Rules):
        yield from _arguments(name, kind)
    if issubclass(kind, enum.Enum):
        yield from (f"python {name}.{member.name} is {member.value}" for member in kind)
    for attribute, member in inspect.getmembers(kind):
        ours = inspect.isfunction(member) or isinstance(member, property)
        if kind in PARTLY_PUBLIC:
            ours = attribute in PARTLY_PUBLIC[kind].split()
        if ours and (attribute[0] != "_" or attribute in PROTOCOLS):
            yield f"python {name}.{attribute}"
            if inspect.isfunction(member) and attribute[0] != "_":
                yield from _arguments(f"{name}.{attribute}", member)


def _arguments(name, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    parameters = [p for p in parameters if p.kind is not p.VAR_POSITIONAL]  # no caller needs those
    yield f"python {name} needs ({', '.join(p.name for p in parameters if p.default is p.empty)})"
    for number, p in enumerate(parameters):
        place = "by name" if p.kind is p.KEYWORD_ONLY else f"by name or at {number}"
        default = "" if p.default is p.empty else f", default {p.default!r}"
        yield f"python {name} takes {p.name} {place}{default}"


def flag_facts():
    for name in main.list_commands(None):
        parameters = main.get_command(None, name).params
        yield f"command {name} needs ({', '.join(p.opts[0] for p in parameters if p.required)})"
        for p in parameters:
            if isinstance(p, click.Argument):
                yield f"command {name} takes a word"
                yield from [f"command {name} takes words"] * (p.nargs < 0)
                continue
            for flag in p.opts:
                yield f"command {name} {flag}{'' if p.is_flag else ' VALUE'}"
                yield from (f"command {name} {flag} {c}" for c in getattr(p.type, "choices", ()))


def _fields(path, value):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}.{key}"
            yield from _fields(f"{path}.{key}", inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _fields(f"{path}[]", inner)
    elif value is not None:
        yield f"{path} holds {'number' if type(value) in (int, float) else type(value).__name__}"


def json_facts(folder):
    db, copy, export = (str(Path(folder, name)) for name in ("db", "copy", "export.tsv"))
    small = ["--board", "5x5", "--workers", "1", "--db", db]
    for words in [
        ["solve", OPENING, *small],
        ["query", OPENING, "--moves", "--db", db],
        ["analyze", OPENING, *small],
        ["review", GAME, *small],
        ["solve", OPENING, "--length", *small],
        ["query", OPENING, "--length", "--db", db],
        ["strategy", OPENING, *small],
        ["census", "--board", "4x5"],
        ["draft", "--board", "4x5", "--pieces", "LP", "--db", f"{db}-draft"],
        ["build", "--ply", "1", *small],
        ["openings", "--db", db],
        ["stats", "--db", db],
        ["verify", OPENING, *small],
        ["export", export, "--db", db],
        ["import", export, "--db", copy],
        ["merge", db, "--db", copy],
        ["solve", "--db", f"{db}-8x8"],
        ["stats", "--db", f"{db}-8x8"],
        ["tile", "3x20"],
    ]:
        yield from _printed(words)
    Path(copy, "data.mdb").write_bytes(b"")
    yield from _printed(["verify", "--db", copy])


def _printed(words):
    result = CliRunner().invoke(main, [*words, "--json"], catch_exceptions=False)
    for line in result.stdout.splitlines():
        yield from _fields(f"json {words[0]} ", json.loads(line))


def route_facts(folder):
    with (
        served("--board", "5x5", "--db", str(Path(folder, "served"))) as url,
        httpx.Client(base_url=url, timeout=120, trust_env=False) as client,
    ):
        for route, parameters in [
            ("/api/analyze", {"position": OPENING, "stream": "true"}),
            ("/api/review", {"game": GAME, "stream": "true"}),
            ("/api/solve", {"position": OPENING}),
            ("/api/query", {"position": OPENING, "moves": "true"}),
            ("/api/query", {"position": "nonsense"}),
            ("/api/move", {"position": OPENING, "level": "easy"}),
            ("/api/solve", {"position": OPENING, "length": "true"}),
            ("/api/effort", {"position": OPENING}),
            ("/api/openings", {}),
            ("/api/stats", {}),
            ("/setup.json", {}),
        ]:
            response = client.get(route, params=parameters)
            name = f"route {route}?{'&'.join(parameters)} {response.status_code} "
            for line in response.text.splitlines():
                yield from _fields(name, json.loads(line))


def facts():
    with tempfile.TemporaryDirectory() as folder:
        return {*python_facts(), *flag_facts(), *json_facts(folder), *route_facts(folder)}


if __name__ == "__main__":
    sys.stdout.writelines(f"{fact}\n" for fact in sorted(facts()))
