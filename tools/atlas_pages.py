"""Writes the atlas's page of the manual from the shipped data: `python -m tools.atlas_pages`."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from pentodb import Rules, Value
from pentodb.store.shipped.atlas import ATLAS, Entry, read_atlas
from pentodb.studies.draft import pick
from tools.make_atlas import DRAFT, section

DOCS = Path(__file__).resolve().parents[1] / "docs"
_WINNERS = {Value.WIN: "first", Value.LOSS: "second", Value.DRAW: "draw", Value.UNKNOWN: "open"}
_NOTICE = "<!-- Written from the atlas by `python -m tools.atlas_pages`. -->"
_MOST_NAMES = 10
_TITLES = {
    "others": "Holes, and a larger board",
    "hexominoes": "Hexominoes",
    "normal": "Rectangles",
    "misere": "Rectangles, misère",
}


def entries_of(name: str, path: Path) -> dict[Rules, Entry]:
    atlas = read_atlas(path)
    return {
        rules: atlas.get(str(rules), Entry(str(rules), Value.UNKNOWN, "", 0, ""))
        for rules in section(name)
    }


def pages(path: Path = ATLAS) -> dict[Path, str]:
    sections = {title: entries_of(name, path).values() for name, title in _TITLES.items()}
    tables = "".join(f"\n## {title}\n\n{_table(entries)}" for title, entries in sections.items())
    splits = entries_of("draft", path)
    atlas = f"""\
# Atlas

{_NOTICE}

Who wins from the empty board under other [rules](rules.md). `pentodb query start --board RULES` answers each
entry at once, for a rectangle on its side too. The standard game is in the [results](results.md).

| Column | Holds |
|---|---|
| Rules | `pentodb solve --no-book --board RULES` proves the entry again |
| Winner, move | The player who wins, and a first move that wins or draws. If no piece fits, there is no move |
| CPU seconds | What the proof cost on one core of an Ice Lake Xeon, or a Zen 3, 4 or 5 EPYC. For an open entry, the time tried |
| Checked | The [level of `verify`](verify.md#levels) that it has passed. Only `proof` is a second computation |

`python -m tools.make_atlas` proves the entries that are open, and with `--verify` checks the others.
{_progress(list(chain(*sections.values(), splits.values())))}

## The draft

{_draft(splits)}
{tables}"""
    return {DOCS / "atlas.md": atlas}


def _progress(entries: list[Entry]) -> str:
    unsolved = [e for e in entries if e.value is Value.UNKNOWN]
    once = [e for e in entries if e.value is not Value.UNKNOWN and e.checked != "proof"]
    if not unsolved and not once:
        return f"All {len(entries):,} entries are solved, and have passed the `proof` level."
    return (
        f"Of the {len(entries):,} entries, {len(entries) - len(unsolved) - len(once):,} have passed "
        f"the `proof` level.\nOpen: {_names(unsolved)}. Computed only once: {_names(once)}."
    )


def _names(entries: list[Entry]) -> str:
    names = ", ".join(f"`{e.rules}`" for e in entries[:_MOST_NAMES])
    if len(entries) > _MOST_NAMES:
        return f"{names} and {len(entries) - _MOST_NAMES:,} more"
    return names or "none"


def _table(entries: Iterable[Entry]) -> str:
    rows = "".join(
        f"| `{e.rules}` | {_WINNERS[e.value]} | {f'`{e.move}`' * bool(e.move)} "
        f"| {e.cpu_seconds:,.2f} | {e.checked} |\n"
        for e in entries
    )
    return f"| Rules | Winner | Move | CPU seconds | Checked |\n|---|---|---|---|---|\n{rows}"


def _draft(splits: dict[Rules, Entry]) -> str:
    proved = {rules: e for rules, e in splits.items() if e.value is not Value.UNKNOWN}
    values = Counter(e.value for e in proved.values())
    seconds = sum(entry.cpu_seconds for entry in proved.values())
    text = (
        f"`pentodb draft --draws --no-book` values the {len(splits)} splits of the "
        f"pentominoes on 8×8; without `--no-book` it lists them from the atlas.\n{len(proved)} are proved, at a mean of "
        f"{seconds / (len(proved) or 1):.1f} CPU seconds. The player who places first wins "
        f"{values[Value.WIN]}, loses {values[Value.LOSS]} and draws {values[Value.DRAW]}."
    )
    if len(proved) < len(splits):
        return text
    names = [piece.name for piece in DRAFT.pieces]
    placing_first = {frozenset(rules.arguments["hands"]): e.value for rules, e in proved.items()}
    placing_second = {frozenset(names) - hand: v.opposite for hand, v in placing_first.items()}
    rows = "\n".join(
        f"| {each.picker_places} | {each.value} | {' '.join(each.picks)} |"
        for each in (pick(names, placing_first, "first"), pick(names, placing_second, "second"))
    )
    return f"""{text}

| The first picker places | His result | His best first picks |
|---|---|---|
{rows}

Predrag Janičić (2026) found 381 wins, 537 losses and 6 draws; and that the first picker wins with L, P or Y if he
places first, and with all but X if he places second."""


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
        print(f"Wrote {path}")
