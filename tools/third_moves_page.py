"""The part of docs/results.md about ply 3, and its chart, from what `count_third_moves` wrote."""

import json
from itertools import accumulate

from tools.count_third_moves import OUTPUT

CHART = OUTPUT.with_suffix(".svg")
MOVES_A_BAR, BARS_A_LABEL = 10, 5
LEFT, TOP, WIDTH, HEIGHT = 70, 20, 600, 220  # of the chart's bars, within the picture


def section() -> str:
    counted = json.loads(OUTPUT.read_text())
    triples, pairs_with = counted["triples"], counted["pairs_by_winning_moves"]
    pairs, positions, losses = sum(pairs_with), triples["positions"], triples["losses"]
    median = next(moves for moves, n in enumerate(accumulate(pairs_with)) if 2 * n >= pairs)
    return f"""\
Of the {positions:,} positions after three moves, up to symmetry, the second player loses **{losses:,}**, or {losses / positions:.1%}.
They are all in the [shipped table](tables.md#the-shipped-table), which is [checked by samples](verify.md#the-shipped-table).

The median pair has **{median}** winning third moves, and the most is {len(pairs_with) - 1}. Moves are not reduced by symmetry.

![Pairs, by their number of winning third moves]({CHART.name})

{_only_moves(counted["only_moves"])}

The counts are in [{OUTPUT.name}]({OUTPUT.name}), which `python -m tools.count_third_moves` writes."""


def _only_moves(moves: dict[str, str]) -> str:
    rows = "\n".join(f"| `{pair}` | `{move}` |" for pair, move in moves.items())
    return f"""\
<details><summary>The pairs that have just one: {len(moves)}</summary>

| Pair | The only winning move |
|---|---|
{rows}

</details>"""


def chart() -> str:
    pairs_with = json.loads(OUTPUT.read_text())["pairs_by_winning_moves"]
    starts = range(0, len(pairs_with), MOVES_A_BAR)
    bars = [sum(pairs_with[start : start + MOVES_A_BAR]) for start in starts]
    step, bottom, tallest = WIDTH / len(bars), TOP + HEIGHT, max(bars)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {LEFT + WIDTH + 20} {bottom + 50}" '
        f'width="{LEFT + WIDTH + 20}" font-family="sans-serif" font-size="13" text-anchor="middle">',
        "<title>Pairs, by their number of winning third moves</title>",
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="{LEFT + WIDTH // 2}" y="{bottom + 40}">Winning third moves</text>',
        f'<text transform="translate(16 {TOP + HEIGHT // 2}) rotate(-90)">Pairs</text>',
    ]
    round_number = 10 ** (len(str(tallest // 2)) - 1)
    for pairs in range(0, tallest + 1, round_number * (1 + tallest // (8 * round_number))):
        y = bottom - HEIGHT * pairs / tallest
        parts.append(
            f'<path d="M{LEFT} {y:.1f}h{WIDTH}" stroke="#e3e8ee"/>'
            f'<text x="{LEFT - 6}" y="{y + 4:.1f}" text-anchor="end">{pairs:,}</text>'
        )
    for number, (start, pairs) in enumerate(zip(starts, bars, strict=True)):
        x, height = LEFT + number * step, HEIGHT * pairs / tallest
        parts.append(
            f'<rect x="{x:.1f}" y="{bottom - height:.1f}" width="{0.9 * step:.1f}" '
            f'height="{height:.1f}" fill="#2b62a8">'
            f"<title>{start} to {start + MOVES_A_BAR - 1}: {pairs:,}</title></rect>"
        )
        if number % BARS_A_LABEL == 0:
            parts.append(f'<text x="{x:.1f}" y="{bottom + 18}">{start}</text>')
    return "\n".join([*parts, "</svg>\n"])
