"""Finding a game in what pentodb printed around it: addresses, labels, colours and comments."""

import re
from urllib.parse import unquote

from pentodb.errors import InputError
from pentodb.notation.typed import START

BEST_PLAY = "Best play:"
_ASIDE_STARTS = ("The ", BEST_PLAY, "```", "sep=")
# Left as text, so that only a game which needs one pays for compiling it.
_ASIDE = rf"The (first|second) player.*|The game is drawn.*|{BEST_PLAY}.*|```[a-z]*|sep=."
_COLOR = r"\x1b\[[0-9;]*m"
_LABEL = r"(?i)\W{0,4}the game(?: so far)?:"
_ADDRESS_OR_COMMENT = (
    r"(?i)#.*|<?(?P<address>(?:https?://|[\w.:/\[\]-]{0,100}\?(?=\w{2,}=))(?:[^#]*&)?[^\s\">]*)>?"
)


def without_colors(line: str) -> str:
    return re.sub(_COLOR, "", line) if "\x1b" in line else line


def without_asides(line: str) -> str:
    """A line without its comment and colours.

    The sentences under a board, a Markdown fence and Excel's `sep=,` are comments too.
    """
    line = without_colors(line)
    if line.startswith(_ASIDE_STARTS) and re.fullmatch(_ASIDE, line.rstrip("\r\n ")):
        return ""
    return line.partition("#")[0]


def game_lines(text: str) -> list[str]:
    """The lines that give the game. Whatever precedes `play`'s label is how it was played."""
    text = text.removeprefix(BEST_PLAY)  # under no position, it is a game of its own
    lines = [without_asides(_without_addresses(line)) for line in text.splitlines()]
    if text.strip() and not "".join(lines).strip():
        raise InputError(f"{text.strip()[:40]!r} holds no move; the empty board is {START!r}")
    labels = [
        (index, label.end())
        for index, line in enumerate(lines)
        if "game" in line.lower() and (label := re.match(_LABEL, line))
    ]
    if len(labels) > 1:
        raise InputError(f"the text holds {len(labels)} games; give one")
    for index, end in labels:
        lines = [lines[index][end:], *lines[index + 1 :]]
    return lines


def _without_addresses(line: str) -> str:
    """Puts the position that an address of the explorer shows in its place."""
    line = unquote(line)
    if "?" in line or "//" in line:
        return re.sub(_ADDRESS_OR_COMMENT, lambda found: _position_at(found["address"]), line)
    return line


def _position_at(address: str | None) -> str:
    if address is None:
        return ""
    page, _, query = address.partition("#")[0].partition("?")
    parameters = (parameter.partition("=") for parameter in query.split("&"))
    if given := [value for name, _, value in parameters if name in ("position", "game")]:
        return " ".join(given).strip() or START
    if page.split("//")[-1].partition("/")[2] not in ("", "index.html"):
        raise InputError(f"the address {page[:80]} has no position= in it")
    return START
