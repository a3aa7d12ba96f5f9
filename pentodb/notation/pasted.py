"""Finding a game in what pentodb printed around it: addresses, labels, colours and comments."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from pentodb.errors import InputError
from pentodb.notation.typed import START

BEST_PLAY = "Best play:"
_ASIDE_STARTS = ("The ", BEST_PLAY, "```", "sep=")
# These patterns are not compiled here, since most games need none of them.
_ASIDE = rf"The (first|second) player.*|The game is drawn.*|{BEST_PLAY}.*|```[a-z]*|sep=."
_COLOR = r"\x1b\[[0-9;]*m"
_LABEL = r"(?i)\W{0,4}the game(?: so far)?:"
_ADDRESS_OR_COMMENT = (
    r"(?i)#.*|<?(?P<address>(?:https?://|[\w.:/\[\]-]{0,100}\?(?=\w{2,}=))(?:[^#]*&)?[^\s\">]*)>?"
)
# What the explorer writes between the moves of a reviewed game. The moves that it suggests go too.
_REVIEW = (
    r"[✓✗=?]\s*(Wins|Draws|Loses|Unknown|Mistake|Slower)"
    r"|(Punished by|Held to a draw by|The only winning move was|The (win|draw) was kept by"
    r"|[0-9,]{1,9} moves would have won, such as|It still wins[\w ]*, but this wins[\w ]*:)"
    r"\s*\w+:\w+"
    r"|(No|[0-9]{1,3}) moves? threw away a win( or a draw)?\."
    r"|[0-9]{1,3} wins? (was|were) slower than need be\."
    r"|[0-9]{1,3} moves? (is|are) too far from the end to judge\. Of the rest:"
    r"|Close review"
).replace(" ", r"\s")  # a copy may have no-break spaces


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
    lines = _bare_lines(text)
    if text.removeprefix(BEST_PLAY).strip() and not "".join(lines).strip():
        raise InputError(f"{text.strip()[:40]!r} holds no move; the empty board is {START!r}")
    return _split_at_label(lines)[1]


def unused_parts(text: str) -> Iterator[str]:
    """What `game_lines` drops, but for the advice in pentodb's own sentences."""
    yield " ".join(_split_at_label(_bare_lines(text))[0])
    for line in text.removeprefix(BEST_PLAY).splitlines():
        line = without_colors(_decoded(line))
        if line.startswith(BEST_PLAY):
            yield line
        for found in re.finditer(_ADDRESS_OR_COMMENT, line):
            address = found["address"]
            yield from re.findall(r"(?<=[?&])next=[^&#>]*", address) if address else [found[0]]


def _bare_lines(text: str) -> list[str]:
    text = text.removeprefix(BEST_PLAY)  # at the very start, that line is the game
    if any(sign in text for sign in "✓✗=?"):
        text = re.sub(_REVIEW, " ", text)
    return [without_asides(_without_addresses(line)) for line in text.splitlines()]


def _split_at_label(lines: list[str]) -> tuple[list[str], list[str]]:
    """The lines before `play`'s label, if there is one, and those of the game."""
    labels = [
        (index, label.end())
        for index, line in enumerate(lines)
        if "game" in line.lower() and (label := re.match(_LABEL, line))
    ]
    if len(labels) > 1:
        raise InputError(f"the text holds {len(labels)} games; give one")
    if not labels:
        return [], lines
    [(index, end)] = labels
    return lines[:index], [lines[index][end:], *lines[index + 1 :]]


def _decoded(line: str) -> str:
    if "next=" in line:  # a space would end the address, and the later moves would be played
        line = re.sub(r"next=[^&\s]*", lambda found: found[0].replace("%20", "+"), line)
    return unquote(line)


def _without_addresses(line: str) -> str:
    """Puts the position that an address of the explorer shows in its place."""
    line = _decoded(line)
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
