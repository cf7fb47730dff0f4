"""Results as text."""

import statistics
from collections.abc import Iterator

from .timing import Outcome, Timing, ratio

# The title of each mean, and what the names of its rows start with.
MEANS: dict[str, str | tuple[str, ...]] = {
    "word count, tuned": "wordcount/",
    "word count, untuned": "untuned/",
    "word count, the headline": ("wordcount/", "untuned/"),
    "suite A": "suite-a/",
    "suite A, small": "small/suite-a/",
    "tables": "tables/",
}


def describe(timing: Timing, unit: str) -> str:
    digits = 3 if timing["seconds"] >= 0.1 else 4
    figure = f"{timing['figure']:.2f} {unit}, in " if unit else ""
    return f"{figure}{timing['seconds']:.{digits}f} s ({timing['cpu_seconds']:.2f} CPU, {timing['peak_mb']:.0f} MB)"


def line_of(outcome: Outcome) -> str:
    speedup, unit = ratio(outcome), outcome["unit"]
    peers = "; ".join(f"{peer['name']} {describe(peer, unit)}" for peer in outcome["peers"])
    shown = f"{speedup:6.2f}x" if speedup else "      -"
    return f"{outcome['row']:30} {shown}  {describe(outcome['ours'], unit)}  |  {peers}"


def group(outcomes: list[Outcome], prefix: str | tuple[str, ...]) -> list[Outcome]:
    return [o for o in outcomes if o["row"].startswith(prefix) and ratio(o)]


def mean_ratio(outcomes: list[Outcome]) -> float:
    return statistics.geometric_mean(ratio(outcome) or 1 for outcome in outcomes)


def means(outcomes: list[Outcome]) -> Iterator[str]:
    for title, prefix in MEANS.items():
        if rows := group(outcomes, prefix):
            yield f"{title}, geometric mean: {mean_ratio(rows):.2f}x"


def verdict(gain: float) -> str:
    return "faster" if gain > 1.1 else "SLOWER" if gain < 1 / 1.1 else "within noise"


def comparison(before: list[Outcome], after: list[Outcome]) -> str:
    """Compares ratios, since times drift from one run to the next."""
    earlier = {outcome["row"]: ratio(outcome) for outcome in before}
    lines = []
    for outcome in after:
        if (old := earlier.get(outcome["row"])) and (new := ratio(outcome)):
            lines.append(f"{outcome['row']:30} {old:6.2f}x -> {new:6.2f}x  {verdict(new / old)}")
    return "\n".join(lines)
