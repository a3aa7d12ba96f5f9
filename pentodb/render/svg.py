"""Pictures of positions. They carry their own background, so they read on any page."""

import colorsys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape

from pentodb.files import AnyPath, writing
from pentodb.game.move import Move
from pentodb.game.pieces import PENTOMINOES, Piece, Point
from pentodb.rules import Position, Rules

COLORS = {
    "F": "#ee9480",
    "I": "#7fb2ea",
    "L": "#f3b264",
    "N": "#b49be6",
    "P": "#ee9fc4",
    "T": "#79cbbd",
    "U": "#ecd56e",
    "V": "#70a556",
    "W": "#a6d284",
    "X": "#d9a0e0",
    "Y": "#cfae8b",
    "Z": "#cf7aa0",
}

# Lengths are in cells.
_INSET = 0.11
_MARGIN = 0.7
_CAPTION = 0.7
_LEAST_WIDTH = 7  # a caption must fit above a narrow board
_PIXELS = 40
_GOLDEN_STEP = 0.382
_PANELS_ACROSS = 3
_INK, _PAPER, _SQUARE = "#23262d", "#fbfaf7", "#e9e6df"

_Edge = tuple[Point, Point]


@dataclass(frozen=True)
class Panel:
    """One board in a picture. `mark` is a legal move; `labels` replace the pieces' letters."""

    position: Position
    mark: str | None = None
    caption: str = ""
    labels: Mapping[Move, str] = field(default_factory=dict)


def color_of(pieces: Sequence[Piece], name: str) -> str:
    """Pentominoes have their own; other pieces take hues that are far apart for neighbours."""
    number = [piece.name for piece in pieces].index(name)
    return COLORS[name] if pieces[number] in PENTOMINOES else nth_color(number)


def nth_color(number: int) -> str:
    light = colorsys.hls_to_rgb(number * _GOLDEN_STEP % 1, (0.66, 0.78)[number % 2], 0.6)
    return "#" + bytes(round(255 * part) for part in light).hex()


def position_svg(position: Position, mark: str | None = None) -> str:
    """The position, with the move `mark` drawn as a dashed outline."""
    return panels_svg([Panel(position, mark)])


def panels_svg(panels: Sequence[Panel]) -> str:
    """Positions of one board, in rows."""
    rules = panels[0].position.rules
    captioned = any(panel.caption for panel in panels)
    top = _MARGIN + _CAPTION * captioned
    width = max(rules.width, _LEAST_WIDTH * captioned) + 2 * _MARGIN
    height = top + rules.height + _MARGIN
    drawn = []
    for index, panel in enumerate(panels):
        row, column = divmod(index, _PANELS_ACROSS)
        corner = f"{column * width + _MARGIN:g} {row * height + top:g}"
        drawn.append(f'<g transform="translate({corner})">\n{_panel(panel)}\n</g>')
    width *= min(len(panels), _PANELS_ACROSS)
    height *= -(-len(panels) // _PANELS_ACROSS)
    return document(str(panels[0].position), width, height, _PIXELS, 'text-anchor="middle"', drawn)


def document(
    title: str, width: float, height: float, scale: int, style: str, elements: Iterable[str]
) -> str:
    """A whole picture, with its background. `scale` is the pixels in one of its units."""
    across, down = f"{width:.10g}", f"{height:.10g}"
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {across} {down}" '
        f'width="{width * scale:.0f}" height="{height * scale:.0f}" role="img" '
        f'font-family="sans-serif" {style} fill="{_INK}">\n<title>{title}</title>\n'
        f'<rect width="{across}" height="{down}" rx="0.2" fill="{_PAPER}"/>'
    )
    return "\n".join([head, *elements, "</svg>\n"])


def save_svg(picture: str, file: AnyPath) -> None:
    """Writes what `to_svg` or `contact_sheet` returned."""
    with writing(file) as stream:
        stream.write(picture.encode())


def outline(points: Sequence[Point]) -> str:
    """An SVG path just inside a piece's borders. Point (0, 0) is the top left square."""
    edges = set()
    for x, y in points:
        corners = [(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)]
        edges |= set(zip(corners, corners[1:] + corners[:1], strict=True))
    # Inner edges come in opposite pairs. The rest run in loops, with the piece on their right.
    border, path = {(start, end) for start, end in edges if (end, start) not in edges}, ""
    while border:
        loop = [min(border)]
        while (edge := _edge_after(loop[-1], border)) != loop[0]:
            loop.append(edge)
        border -= set(loop)
        bends = []  # the corners, each moved a little into the piece
        for (before, _), ((x, y), after) in zip(loop[-1:] + loop[:-1], loop, strict=True):
            dx, dy = after[0] - before[0], after[1] - before[1]
            if dx and dy:
                bends.append(f"{x - dy * _INSET:g} {y + dx * _INSET:g}")
        path += f"M{'L'.join(bends)}Z"
    return path


def _edge_after(edge: _Edge, border: set[_Edge]) -> _Edge:
    """Where a piece touches itself at a corner, going right keeps to the same square."""
    (from_x, from_y), (x, y) = edge
    dx, dy = x - from_x, y - from_y
    ends = (x - dy, y + dx), (x + dx, y + dy), (x + dy, y - dx)
    return next(((x, y), end) for end in ends if ((x, y), end) in border)


def middle(points: Sequence[Point]) -> Point:
    """The square that carries a piece's label: the one nearest to the others."""
    return min(points, key=lambda p: sum((p[0] - x) ** 2 + (p[1] - y) ** 2 for x, y in points))


def _panel(panel: Panel) -> str:
    rules, moves = panel.position.rules, panel.position.moves
    parts = [
        f'<rect x="{x + 0.03:g}" y="{y + 0.03:g}" width="0.94" height="0.94" rx="0.08" '
        f'fill="{_SQUARE}"/>'
        for y in range(rules.height)
        for x in range(rules.width)
        if (rules.height - 1 - y) * rules.width + x not in rules.blocked
    ]
    parts += [_text(x + 0.5, rules.height + 0.3, chr(ord("a") + x), 12) for x in range(rules.width)]
    parts += [_text(-0.3, y + 0.5, str(rules.height - y), 12) for y in range(rules.height)]
    parts += [_piece(rules, move, panel.labels.get(move), dashed=False) for move in moves]
    if panel.mark:
        marked = panel.position.play(panel.mark).moves[-1]
        parts.append(_piece(rules, marked, None, dashed=True))
    if panel.caption:
        parts.append(_text(0, -0.55, panel.caption, 14, 'text-anchor="start"'))
    return "\n".join(parts)


def _piece(rules: Rules, move: Move, label: str | None, *, dashed: bool) -> str:
    points, letter = [(file, rules.height - 1 - rank) for file, rank in move.points], move.piece
    color = color_of(rules.pieces, letter)
    stroke = (
        f'fill-opacity="0.4" stroke="{_INK}" stroke-width="0.05" stroke-dasharray="0.16 0.1"'
        if dashed
        else f'stroke="{color}" stroke-width="0.16"'
    )
    x, y = middle(points)
    shape = f'<path d="{outline(points)}" fill="{color}" {stroke} stroke-linejoin="round"/>'
    return shape + _text(x + 0.5, y + 0.5, label or letter, 17, 'font-weight="bold"')


def _text(x: float, y: float, text: str, pixels: int, style: str = "") -> str:
    # Scaled down from a normal size, since some viewers round a font size below one pixel.
    place = f"translate({x:g} {y:g}) scale({1 / _PIXELS:g})"
    return (
        f'<text transform="{place}" dy="0.35em" font-size="{pixels}" {style}>{escape(text)}</text>'
    )
