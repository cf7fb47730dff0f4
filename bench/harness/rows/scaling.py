"""Threads, memory budgets, syncing, size and a cold page cache."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..corpora import Corpora, joined, linux_tree
from ..peers import mrlocal, pipeline
from ..timing import Contender, Row
from ..workspace import BIN, OUT, THREADS
from .common import LARGE, against_default, baseline, row_on, wordcount


def scaling_rows(corpora: Corpora) -> Iterator[Row]:
    row = partial(row_on, corpora)

    def synced(source: Path) -> list[Contender]:
        default = Contender(
            "mrlocal", [str(BIN / "mrlocal"), "wordcount", "-q", str(source), str(OUT)]
        )
        return [default, wordcount(source, label="--no-sync")]

    def sort_in_budget(source: Path) -> list[Contender]:
        gnu = pipeline("sort -S 256M", f'sort -S 256M --parallel={THREADS} "$1"', source)
        return [
            mrlocal("sort", "--memory", "256M", source, OUT),
            mrlocal("sort", source, OUT, label="no limit"),
            gnu,
        ]

    def tenfold(corpus: str) -> list[Contender]:
        return [
            wordcount(corpora.get(corpus, 10)),
            baseline(wordcount(corpora.get(corpus), label="a tenth")),
        ]

    def cold(source: Path) -> list[Contender]:
        cat = baseline(pipeline("cat", 'cat "$1" >/dev/null', source))
        return [replace(contender, uncached=source) for contender in (wordcount(source), cat)]

    def tree() -> list[Contender]:
        return [
            wordcount(linux_tree(), "--hidden"),
            baseline(wordcount(joined("all", ""), label="one file")),
        ]

    for corpus in [*LARGE, "oneline"]:
        yield row(
            f"threads/{corpus}",
            corpus,
            lambda source: [wordcount(source), wordcount(source, "-j1", label="-j 1")],
        )
    for corpus in LARGE:
        yield row(f"j64/{corpus}", corpus, against_default("-j64"))
        yield row(f"sync/{corpus}", corpus, synced)
    for corpus in ("unique", "code"):
        yield row(f"budget/{corpus}", corpus, against_default("--memory", "256M"))
    yield row("budget/sort", "records", sort_in_budget)
    for corpus in ("prose", "unique"):
        yield Row(f"tenfold/{corpus}", partial(tenfold, corpus))
    yield row(
        "j64/tenfold",
        "zipf",
        lambda source: [
            wordcount(source, "-j64", *[source] * 9),
            baseline(wordcount(source, "-j64", label="a tenth")),
        ],
    )
    for corpus in ("prose", "zipf"):
        yield row(f"cold/{corpus}", corpus, cold)
    yield Row("input/tree", tree)
