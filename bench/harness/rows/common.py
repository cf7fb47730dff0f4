"""What the groups of rows share."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ..corpora import Corpora
from ..peers import mrlocal, word_counters
from ..timing import Contender, Row
from ..workspace import BIN, OUT

# The corpora of about 1 GB, on which options and interfaces are timed too.
LARGE = ["prose", "zipf", "code", "urls", "unique"]

# The headline is the mean over these two lists. The engine has been profiled on the first, and
# never on the second.
TUNED = [*LARGE, "prefixed", "json", "uniform1m", "uniform5m", "chinese", "docs-zh", "docs"]
TUNED += ["longkeys", "sorted", "hotkey", "equal", "drift"]
UNTUNED = ["dictionary", "wordnet", "fortunes-zh", "devicetrees", "access"]

Match = Callable[[Path], list[Contender]]


def row_on(corpora: Corpora, name: str, corpus: str, match: Match) -> Row:
    return Row(name, lambda: match(corpora.get(corpus)))


def wordcount(source: Path, *options: object, label: str = "mrlocal") -> Contender:
    return mrlocal("wordcount", *options, source, OUT, label=label)


def streaming(source: Path, mapper: object, reducer: object, *more: object) -> Contender:
    scripts = ["-mapper", mapper, "-reducer", reducer]
    return mrlocal("streaming", "-input", source, "-output", OUT, *scripts, *more)


def baseline(contender: Contender) -> Contender:
    return replace(contender, checked=False)


def against_databases(source: Path) -> list[Contender]:
    only_spaces = not source.name.startswith(("code", "docs", "devicetrees", "fortunes"))
    return [wordcount(source), *word_counters(source, only_spaces)]


def against_plain_design(source: Path) -> list[Contender]:
    argv = [str(BIN / "bench_plain_wordcount"), str(source), str(OUT)]
    return [wordcount(source), Contender("oneTBB and Abseil", argv)]


def against_default(*options: object, same_output: bool = True) -> Match:
    return lambda source: [
        wordcount(source, *options),
        replace(wordcount(source, label="mrlocal with no option"), checked=same_output),
    ]
