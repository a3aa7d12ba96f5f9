"""Takes the wrapping off a game: addresses, PGN tags, and what pentodb prints around the moves."""

import re
from urllib.parse import parse_qs

from pentodb.errors import InputError
from pentodb.notation.typed import START
from pentodb.text_input import quoted

BEST_PLAY = "Best play:"
TAG = r'\[(?P<tag>\w+) +"(?P<value>.*?)"\]'

# These patterns are compiled when first used, since most games need none of them.
_COLOR = r"\x1b\[[0-9;]*m"
_LABEL = r"(?im)^[^\w#\n]{0,4}the game(?: so far)?:"
# Whole lines that give no move: the sentences under a board, Markdown's fence and Excel's `sep=,`.
_ASIDE = (
    r"(?m)^(?:The (?:first|second) player (?:wins|has|holds|draws|can draw)\b.*|The game is drawn.*"
    rf"|{BEST_PLAY}.*|```[a-z]*|sep=.)\s*?$"
)
# What `review` prints: the rows of its table hold the game, and the rest is advice.
_REVIEW = (
    r"(?m)^ *(?P<ply>[0-9]+ +)(?:first|second) +(?P<move>\w+:\w+) +(?:win|loss|draw|unknown)\b.*"
    r"|^ *ply +player +move +value"
    r"|^Move [0-9]+: .* kept the \w+:$[\s\S]*?^ *a(?: +[b-z])* *$"
    r"|^(?:[0-9,]+ of .* would have won|How many of the|Who wins from here|Some wins may be).*"
)
# What the explorer writes between the moves of a reviewed game. The moves that it suggests go too.
_REVIEWED_LIST = (
    r"[✓✗=?]\s*(Wins|Draws|Loses|Unknown|Mistake|Slower)"
    r"|(Punished by|Held to a draw by|The only winning move was|The (win|draw) was kept by"
    r"|[0-9,]{1,9} moves would have won, such as|It still wins[\w ]*, but this wins[\w ]*:)"
    r"\s*\w+:\w+"
    r"|(No|[0-9]{1,3}) moves? threw away a win( or a draw)?\."
    r"|[0-9]{1,3} wins? (was|were) slower than need be\."
    r"|[0-9]{1,3} moves? (is|are) too far from the end to judge\. Of the rest:"
    r"|Close review"
).replace(" ", r"\s")  # a copy may have no-break spaces
# Each of these may hold the others' signs, so one pattern finds whichever comes first. Braces
# around nothing but cells are no comment, as they may be meant as a move.
_ENCLOSED = (
    rf"(?P<comment>#.*)|{TAG}|\{{(?!(?:[\s,]*[a-zA-Z][0-9]+){{2,}}\s*\}})[^{{}}]*\}}"
    r"|(?<![\w.:/\[\]-])<?(?P<address>(?i:https?://|[\w.:/\[\]-]{0,100}\?(?=\w{2,}=))"
    r'(?:[^#\n]*&)?[^\s">]*)>?(?=(?P<more>[ \t]+\w)?)'
)


def without_colors(text: str) -> str:
    return re.sub(_COLOR, "", text) if "\x1b" in text else text


def without_asides(text: str) -> str:
    return re.sub(_ASIDE, "", text)


def unwrap(text: str) -> tuple[str, str, bool]:
    """The opening that a PGN game starts from, the game's own text, and whether it is in order.

    A # stays, because in a drawn board it is a hole and starts no comment.
    """
    openings: list[str] = []
    addresses: list[str] = []

    def content(found: re.Match[str]) -> str:
        if found["tag"] == "FEN":
            openings.append(START if found["value"] == "startpos" else found["value"])
        if found["address"]:
            addresses.append(found["address"])
            return _position_at(found["address"], bool(found["more"]))
        return found["comment"] or " "

    text = "\n".join(without_colors(text).splitlines()).removeprefix(BEST_PLAY)
    if any(sign in text for sign in '{"/?'):
        text = re.sub(_ENCLOSED, content, text)
    if re.search("[a-z]{3}|```", text.removeprefix(START), re.IGNORECASE):  # moves have no words
        *earlier, text = re.split(_LABEL, text)  # `play` labels the game, after its boards
        if len(earlier) > 1:
            raise InputError(f"the text holds {len(earlier)} games; give one")
        text = re.sub(_REVIEW, r"\g<ply>\g<move>", without_asides(text))
        text = re.sub(_REVIEWED_LIST, " ", text)
    if len(openings) > 1:
        raise InputError(f"the text holds {len(openings)} games; give one")
    return "".join(openings), text, not any("order=unknown" in each for each in addresses)


def _position_at(address: str, is_followed: bool) -> str:
    """The position that an address of the explorer shows."""
    page, _, query = address.partition("#")[0].partition("?")
    parameters = parse_qs(query, keep_blank_values=True)
    if "next" in parameters and is_followed:
        raise InputError("the text after the address may be part of its next=; remove one of them")
    if given := parameters.get("position", []) + parameters.get("game", []):
        return " ".join(given).strip() or START
    if page.split("//")[-1].partition("/")[2] not in ("", "index.html"):
        raise InputError(f"the address {quoted(page)} has no position= in it")
    return START
