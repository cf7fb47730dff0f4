"""The built-in jobs other than wordcount and count."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..corpora import MB, Corpora, derived, linux_tree
from ..peers import clickhouse, duckdb, mrlocal, pipeline
from ..timing import Contender, Row
from ..workspace import BIN, OUT, THREADS, cached, shell
from .common import baseline, row_on

PATTERNS = {"config": "CONFIG_[A-Z0-9_]+", "lock": r"\b[a-z]+_lock\b", "hex": "0x[0-9a-f]{8}"}


def sorters(source: Path) -> list[Contender]:
    gnu = pipeline("GNU sort", f'sort -S 8G --parallel={THREADS} "$1"', source)
    return [gnu, duckdb("SELECT line FROM LINES ORDER BY line", source)]


def tera_records(rows: int) -> Path:
    return cached(
        f"tera-{rows}", lambda path: shell('"$2" teragen -q "$3" "$1"', path, BIN / "mrlocal", rows)
    )


def grep(pattern: str, source: Path) -> list[Contender]:
    peer = pipeline("ripgrep", 'rg -oN "$1" "$2" | sort | uniq -c', pattern, source)
    ranked = replace(peer, reformat="awk '{ print $1 \"\\t\" $2 }' | sort -k1,1nr -k2")
    return [mrlocal("grep", source, OUT, pattern), ranked]


def index(tree: Path) -> list[Contender]:
    pairs = "awk -F '[ \\t\\f\\r]+' '{ for (i = 1; i <= NF; i++) if ($i != \"\") print $i \"\\t\" FILENAME }'"
    join = 'awk -F \'\\t\' \'{ printf "%s%s", (NR > 1 && $1 "" == w ? "," : (NR > 1 ? "\\n" : "") $1 "\\t"), $2; w = $1 } END { print "" }\''
    script = f'find "$1" -type f -print0 | xargs -0 {pairs} | sort -u -S 4G | {join}'
    return [mrlocal("index", "--hidden", tree, OUT), pipeline("awk and sort", script, tree)]


def secondarysort(source: Path) -> list[Contender]:
    pairs = derived(source, "-pairs", "awk '{ print NR * 7919 % 100003, $10 }'")
    peer = pipeline("GNU sort", f'sort -S 8G --parallel={THREADS} -k1,1n -k2,2n "$1"', pairs)
    rules = (
        "awk '{ if (NR == 1 || $1 != k) print \"" + "-" * 48 + '"; k = $1; print $1 "\\t" $2 }\''
    )
    return [mrlocal("secondarysort", pairs, OUT), replace(peer, reformat=rules)]


def word_lengths(job: str, source: Path) -> list[Contender]:
    words = "SELECT arrayJoin(splitByChar(' ', line)) w FROM LINES"
    what = {
        "wordmean": "avg",
        "wordmedian": "quantileTiming",
        "wordstandarddeviation": "stddevPop",
    }[job]
    query = f"SELECT {what}(length(w)) FROM ({words}) WHERE w != ''"
    return [mrlocal(job, source, OUT), baseline(clickhouse(query, source))]


def job_rows(corpora: Corpora) -> Iterator[Row]:
    row = partial(row_on, corpora)

    def sorted_records() -> Path:
        script = '"$2" terasort -q "$3" "$1"'
        return cached(
            f"tera-{rows}-sorted",
            lambda path: shell(script, path, BIN / "mrlocal", tera_records(rows)),
        )

    rows = 10 * MB // corpora.divisor
    tree = "drivers/net" if corpora.divisor == 1 else "ipc"
    points = 1_000_000_000 // corpora.divisor
    yield row(
        "job/sort", "records", lambda source: [mrlocal("sort", source, OUT), *sorters(source)]
    )
    yield row(
        "job/terasort",
        "records",
        lambda text: [mrlocal("terasort", tera_records(rows), OUT), *map(baseline, sorters(text))],
    )
    yield row(
        "job/teragen",
        "records",
        lambda text: [
            mrlocal("teragen", rows, OUT),
            baseline(mrlocal("sort", "-r0", text, OUT, label="copying as much")),
        ],
    )
    yield Row(
        "job/teravalidate",
        lambda: [
            mrlocal("teravalidate", sorted_records(), OUT),
            baseline(pipeline("sum", 'sum "$1"/part*', sorted_records())),
        ],
    )
    for name, pattern in PATTERNS.items():
        yield row(f"job/grep-{name}", "code", partial(grep, pattern))
    yield Row("job/index", lambda: index(next(linux_tree().iterdir()) / tree))
    yield row("job/secondarysort", "access", secondarysort)
    for job in ("wordmean", "wordmedian", "wordstandarddeviation"):
        yield row(f"job/{job}", "prose", partial(word_lengths, job))
    in_circle = f"SELECT countIf(pow(rand(1) / 4294967296, 2) + pow(rand(2) / 4294967296, 2) <= 1) FROM numbers_mt({points})"
    yield Row("job/pi", lambda: [mrlocal("pi", 1, points), baseline(clickhouse(in_circle, OUT))])
