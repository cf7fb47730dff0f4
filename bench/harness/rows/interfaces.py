"""Streaming, the library, and the slow peers."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..corpora import Corpora
from ..peers import (
    hadoop,
    mrlocal,
    on_spark,
    pipeline,
    program,
)
from ..timing import Contender, Row
from ..workspace import BIN, OUT, ROOT, THREADS
from .common import LARGE, baseline, streaming, wordcount

SCRIPTS = ROOT / "bench" / "scripts"


def streaming_rows(corpora: Corpora) -> Iterator[Row]:
    def python() -> list[Contender]:
        source = Corpora(10 * corpora.divisor).get("prose")
        mapper, reducer = (
            f"{sys.executable} -E {SCRIPTS / name}" for name in ("mapper.py", "reducer.py")
        )
        peer = pipeline("mapper | sort | reducer", f'{mapper} <"$1" | sort | {reducer}', source)
        return [streaming(source, mapper, reducer, "-numReduceTasks", THREADS), peer]

    def cat(*others: Callable[[Path], Contender]) -> list[Contender]:
        source = corpora.get("records")
        return [streaming(source, "cat", "cat"), *(other(source) for other in others)]

    def shell_sort(source: Path) -> Contender:
        script = f'cat "$1" | sort -S 8G --parallel={THREADS} | cat'
        return replace(pipeline("cat | sort | cat", script, source), reformat="sed 's/$/\\t/'")

    def built_in(source: Path) -> Contender:
        return baseline(mrlocal("sort", source, OUT, label="mrlocal sort"))

    def pipes(source: Path) -> Contender:
        return baseline(pipeline("four pipes", 'cat "$1" | cat | cat | cat | cat', source))

    yield Row("streaming/python", python, any_order=True)
    yield Row("streaming/cat", partial(cat, shell_sort))
    yield Row("streaming/cat-over-sort", partial(cat, built_in))
    yield Row("streaming/cat-over-pipes", partial(cat, pipes))


def library_rows(corpora: Corpora) -> Iterator[Row]:
    def in_process(mode: str, argument: object) -> Contender:
        return Contender(
            mode,
            [str(BIN / "bench_library"), mode, str(argument)],
            prints_seconds=True,
            checked=False,
        )

    def thirteen_lines(corpus: str) -> list[Contender]:
        source = corpora.get(corpus)
        return [
            program("bench_wordcount_o2", source, OUT),
            wordcount(source, label="mrlocal wordcount"),
        ]

    def against_files(mode: str) -> list[Contender]:
        return [in_process(each, corpora.get("zipf")) for each in (mode, "files")]

    for corpus in LARGE:
        yield Row(f"library/13-lines-{corpus}", partial(thirteen_lines, corpus))
    for mode in ("memory", "chained"):
        yield Row(f"library/{mode}", partial(against_files, mode))
    points = 5_000_000 // corpora.divisor
    yield Row(
        "library/kmeans",
        lambda: [in_process(mode, points) for mode in ("kmeans", "kmeans-by-hand")],
    )


def slow_rows(corpora: Corpora) -> Iterator[Row]:
    def no_combiner() -> list[Contender]:
        source = corpora.get("prose")
        return [
            program("example_wordcount_split", source, OUT),
            baseline(hadoop("wordcount", source, OUT)),
        ]

    def tiny_streaming() -> list[Contender]:
        source = corpora.get("twowords")
        return [streaming(source, "cat", "cat"), hadoop("identity", source, OUT)]

    yield Row("hadoop/no-combiner", no_combiner, slow=True)
    yield Row("hadoop/tiny-streaming", tiny_streaming, slow=True)
    yield Row("spark/zipf", lambda: on_spark(corpora.get("zipf")), slow=True)
