"""The part of docs/results.md about every ply, and its chart, from docs/census.jsonl."""

import json
from pathlib import Path
from typing import Any

COUNTS = Path(__file__).resolve().parents[1] / "docs/census.jsonl"
CHART = COUNTS.with_name("lost-shares.svg")
TITLE = "The share of positions that the player to move loses"
LEFT, TOP, WIDTH, HEIGHT = 60, 30, 624, 220  # of the chart's bars, within the picture

Count = dict[str, Any]


def _counts() -> list[Count]:
    return list(map(json.loads, COUNTS.read_text().splitlines()))


def section() -> str:
    counts, names = _counts(), ("positions", "classes", "games")
    rows = [
        [c["ply"], *(_figure(c[name], c["exact"]) for name in names), _margin(c), *_lost(c)]
        for c in counts
    ]
    totals = (sum(count[name] for count in counts) for name in names)
    rows.append(["**All**", *(f"**{_figure(total, False)}**" for total in totals), "", "", ""])
    table = "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)
    return f"""\
From [`pentodb census --exact 3 --values --json`](data.md#the-values-of-every-ply), whose output is [{COUNTS.name}]({COUNTS.name}).
Intervals are for 95% confidence. "Lost" is the share of the positions that the player to move loses; he wins the rest.

| Ply | Positions | Up to symmetry | Move sequences | Margin of the positions | Lost | Its interval |
|---|---|---|---|---|---|---|
{table}

![{TITLE}]({CHART.name})

Van den Herik, Uiterwijk and van Rijswijck, "Games solved: now and in the future" (2002), give 10<sup>12</sup> positions
and 10<sup>18</sup> sequences, assuming 10 plies of 75 moves."""


def _figure(number: int, exact: bool) -> str:
    mantissa, exponent = f"{number:.2e}".split("e")
    return f"{number:,}" if exact else f"{mantissa} × 10<sup>{int(exponent)}</sup>"


def _margin(count: Count) -> str:
    return "exact" if count["exact"] else f"± {count['high'] / count['positions'] - 1:.1%}"


def _percent(share: float) -> str:
    return f"{100 * share:.{2 if share < 0.01 else 3}g}%"


def _lost(count: Count) -> list[str]:
    low, high = count["lost_low"], count["lost_high"]
    interval = "exact" if low == high else f"{_percent(low)} to {_percent(high)}"
    return ["~" * (low != high) + _percent(count["lost"]), interval]


def chart() -> str:
    counts = _counts()
    step, bottom = WIDTH / len(counts), TOP + HEIGHT
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {LEFT + WIDTH + 20} {bottom + 50}" '
        f'width="{LEFT + WIDTH + 20}" font-family="sans-serif" font-size="13" text-anchor="middle">',
        f"<title>{TITLE}</title>",
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="{LEFT + WIDTH // 2}" y="{bottom + 40}">Ply (blue: the first player is to move; orange: the second)</text>',
        f'<text transform="translate(14 {TOP + HEIGHT // 2}) rotate(-90)">Lost for the player to move</text>',
    ]
    for percent in range(0, 101, 25):
        y = bottom - HEIGHT * percent / 100
        parts.append(
            f'<path d="M{LEFT} {y:g}h{WIDTH}" stroke="#e3e8ee"/>'
            f'<text x="{LEFT - 6}" y="{y + 4:g}" text-anchor="end">{percent}%</text>'
        )
    for count in counts:
        ply, lost = count["ply"], count["lost"]
        x, colour = LEFT + (ply + 0.5) * step, "#e08a4a" if ply % 2 else "#5b8bc9"
        low, y, high = (
            bottom - HEIGHT * (lost if share is None else share)
            for share in (count["lost_low"], lost, count["lost_high"])
        )
        whisker = (
            f'<path d="M{x - 5:g} {low:.1f}h10m-5 0V{high:.1f}m-5 0h10" stroke="#000" fill="none"/>'
        )
        parts.append(
            f'<rect x="{x - 0.4 * step:g}" y="{y:.1f}" width="{0.8 * step:g}" height="{bottom - y:.1f}" fill="{colour}"/>'
            f"{whisker * (low != high)}"
            f'<text x="{x:g}" y="{high - 6:.1f}" font-size="11">{_lost(count)[0]}</text>'
            f'<text x="{x:g}" y="{bottom + 18}">{ply}</text>'
        )
    return "\n".join([*parts, "</svg>\n"])
