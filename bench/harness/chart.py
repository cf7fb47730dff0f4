"""The README's chart: a dot for each row's ratio, and a bar at the mean of each kind of job."""

import math

from .results import group, mean_ratio
from .timing import Outcome, ratio

# The title of each line, and what the names of its rows start with.
LINES: dict[str, str | tuple[str, ...]] = {
    "Word count": ("wordcount/", "untuned/"),
    "Your own jobs": "suite-a/",
    "group": "tables/group-",
    "sort -k": "tables/sort-",
    "dedup": "tables/dedup-",
    "join": "tables/join-",
}
TICKS = (1, 2, 4, 8, 16)
LEFT, TOP, PER_DOUBLING, PER_LINE = 130, 44, 110, 32


def x_of(times: float) -> int:
    return round(LEFT + PER_DOUBLING * math.log2(times))


def text(x: int, y: int, words: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}" {style}>{words}</text>'


def chart(outcomes: list[Outcome]) -> str:
    lines = {title: rows for title, start in LINES.items() if (rows := group(outcomes, start))}
    bottom, right = TOP + PER_LINE * len(lines), x_of(TICKS[-1])
    bold = 'font-weight="bold"'
    shapes = [
        text(12, 24, "How many times as fast as the faster of ClickHouse and DuckDB", bold),
        text(12, bottom + 44, "A dot is one input or job. A bar is their geometric mean."),
    ]
    for tick in TICKS:
        shapes.append(f'<path d="M{x_of(tick)} {TOP}V{bottom}" stroke="#d5dae0"/>')
        shapes.append(text(x_of(tick), bottom + 18, f"{tick}x", 'text-anchor="middle"'))
    for i, (title, rows) in enumerate(lines.items()):
        y, mean = TOP + PER_LINE * i + PER_LINE // 2, mean_ratio(rows)
        shapes += [text(12, y + 5, title), text(right + 20, y + 5, f"{mean:.1f}x", bold)]
        for x in (x_of(ratio(row) or 1) for row in rows):
            shapes.append(f'<circle cx="{x}" cy="{y}" r="5" fill="#2563a8" opacity="0.45"/>')
        shapes.append(f'<path d="M{x_of(mean)} {y - 12}v24" stroke="black" stroke-width="3"/>')
    size = f'width="{right + 70}" height="{bottom + 58}"'
    font = 'font-family="sans-serif" font-size="14"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>'
    return "\n".join([opening, f'<rect {size} fill="white"/>', *shapes, "</svg>\n"])
