"""What is timed, and against what. A baseline is mrlocal itself, doing a related job."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from .corpora import MB, Corpora, derived, linux_tree, joined
from .peers import (
    clickhouse,
    counters,
    duckdb,
    hadoop,
    mrlocal,
    on_spark,
    pipeline,
    program,
    word_counters,
)
from .timing import Contender, Row
from .workspace import BIN, OUT, ROOT, THREADS, cached, shell

HEADLINE = ["prose", "zipf", "code", "urls", "unique"]
AWKWARD = ["prefixed", "json", "uniform1m", "uniform5m", "oneline"]
UNTUNED = ["chinese", "docs", "longkeys", "sorted", "hotkey", "equal", "drift"]
PATTERNS = {"config": "CONFIG_[A-Z0-9_]+", "lock": r"\b[a-z]+_lock\b", "hex": "0x[0-9a-f]{8}"}
SCRIPTS = ROOT / "bench" / "scripts"

Match = Callable[[Path], list[Contender]]


def wordcount(source: Path, *options: object, label: str = "mrlocal") -> Contender:
    return mrlocal("wordcount", *options, source, OUT, label=label)


def baseline(contender: Contender) -> Contender:
    return replace(contender, checked=False)


def against_databases(source: Path) -> list[Contender]:
    only_spaces = not source.name.startswith(("code", "docs"))
    return [wordcount(source), *word_counters(source, only_spaces)]


def against_default(*options: object, same_output: bool = True) -> Match:
    return lambda source: [
        wordcount(source, *options),
        replace(wordcount(source, label="mrlocal with no option"), checked=same_output),
    ]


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
    def row(name: str, corpus: str, match: Match) -> Row:
        return Row(f"job/{name}", lambda: match(corpora.get(corpus)))

    def sorted_records() -> Path:
        script = '"$2" terasort -q "$3" "$1"'
        return cached(
            f"tera-{rows}-sorted",
            lambda path: shell(script, path, BIN / "mrlocal", tera_records(rows)),
        )

    rows = 10 * MB // corpora.divisor
    tree = "drivers/net" if corpora.divisor == 1 else "ipc"
    points = 1_000_000_000 // corpora.divisor
    yield row("sort", "records", lambda source: [mrlocal("sort", source, OUT), *sorters(source)])
    yield row(
        "terasort",
        "records",
        lambda text: [mrlocal("terasort", tera_records(rows), OUT), *map(baseline, sorters(text))],
    )
    yield row(
        "teragen",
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
        yield row(f"grep-{name}", "code", partial(grep, pattern))
    yield Row("job/index", lambda: index(next(linux_tree().iterdir()) / tree))
    yield row("secondarysort", "access", secondarysort)
    for job in ("wordmean", "wordmedian", "wordstandarddeviation"):
        yield row(job, "prose", partial(word_lengths, job))
    in_circle = f"SELECT countIf(pow(rand(1) / 4294967296, 2) + pow(rand(2) / 4294967296, 2) <= 1) FROM numbers_mt({points})"
    yield Row("job/pi", lambda: [mrlocal("pi", 1, points), baseline(clickhouse(in_circle, OUT))])


def counting_rows(corpora: Corpora) -> Iterator[Row]:
    def row(name: str, corpus: str, match: Match) -> Row:
        return Row(name, lambda: match(corpora.get(corpus)))

    def fields(source: Path) -> list[Contender]:
        in_clickhouse = "concat((splitByChar(' ', line, 7) AS f)[1], '\\t', f[7])"
        in_duckdb = "split_part(line, ' ', 1) || chr(9) || split_part(line, ' ', 7)"
        return [
            mrlocal("count", "-f", "1,7", source, OUT),
            *counters(source, in_clickhouse, in_duckdb),
        ]

    def csv(log: Path) -> list[Contender]:
        source = derived(log, ".csv", 'awk \'{ print $1 "," $10 ",\\"" $7 "\\"," $9 }\'')
        query = f"SELECT c3, count() FROM file('{source}', CSV, 'c1 String, c2 String, c3 String, c4 String') GROUP BY c3 ORDER BY c3"
        return [mrlocal("count", "-d,", "-f3", source, OUT), clickhouse(query, source)]

    def json_field(source: Path) -> list[Contender]:
        peers = counters(
            source, "JSONExtractString(line, 'user')", "json_extract_string(line, 'user')"
        )
        return [mrlocal("count", "--json-field", "user", source, OUT), peers[0]]

    def bigrams(source: Path) -> list[Contender]:
        in_clickhouse = "arrayJoin(arrayMap((a, b) -> concat(a, ' ', b), arrayPopBack(arrayFilter(x -> x != '', splitByChar(' ', line)) AS t), arrayPopFront(t)))"
        words = "list_filter(string_split(line, ' '), lambda x: x != '')"
        in_duckdb = f"unnest({words}[:-2]) || ' ' || unnest({words}[2:])"
        return [wordcount(source, "--ngram", 2), *counters(source, in_clickhouse, in_duckdb)]

    def from_stdin(source: Path) -> list[Contender]:
        piped = pipeline("mrlocal", 'cat "$2" | "$1" wordcount -q - -', BIN / "mrlocal", source)
        return [piped, wordcount(source, label="the file")]

    def gbk(source: Path) -> list[Contender]:
        encoded = derived(source, "-gbk", "iconv -f utf-8 -t gbk")
        piped = pipeline(
            "iconv, then mrlocal",
            'iconv -f gbk -t utf-8 "$2" | "$1" wordcount -q - -',
            BIN / "mrlocal",
            encoded,
        )
        return [wordcount(encoded, "--encoding", "gbk"), piped]

    yield row("count/fields", "access", fields)
    yield row("count/csv", "access", csv)
    yield row("count/json", "json", json_field)
    yield row(
        "count/lines",
        "urls",
        lambda source: [mrlocal("count", source, OUT), *counters(source, "line", "line")],
    )
    yield row("count/bigrams", "prose", bigrams)
    yield row(
        "count/words-lower",
        "prose",
        against_default("--tokens", "words", "--lower", same_output=False),
    )
    yield row(
        "count/chinese-words", "chinese", against_default("--tokens", "words", same_output=False)
    )
    yield row(
        "count/chinese-chars", "chinese", against_default("--tokens", "chars", same_output=False)
    )
    for corpus in ("zipf", "unique"):
        yield row(f"count/top10-{corpus}", corpus, against_default("--top", 10, same_output=False))
    yield row(
        "input/gzip", "prose", lambda source: against_databases(derived(source, ".gz", "gzip"))
    )
    yield row("input/stdin", "zipf", from_stdin)
    yield row("input/gbk", "chinese", gbk)


def streaming_rows(corpora: Corpora) -> Iterator[Row]:
    def streaming(source: Path, mapper: object, reducer: object, *more: object) -> Contender:
        return mrlocal(
            "streaming",
            "-input",
            source,
            "-output",
            OUT,
            "-mapper",
            mapper,
            "-reducer",
            reducer,
            *more,
        )

    def python() -> list[Contender]:
        source = Corpora(3 * corpora.divisor).get("prose")
        mapper, reducer = (
            f"{sys.executable} {SCRIPTS / name}" for name in ("mapper.py", "reducer.py")
        )
        peer = pipeline("mapper | sort | reducer", f'{mapper} <"$1" | sort | {reducer}', source)
        return [streaming(source, mapper, reducer, "-numReduceTasks", THREADS), peer]

    def cat() -> list[Contender]:
        source = corpora.get("records")
        return [
            streaming(source, "cat", "cat"),
            baseline(mrlocal("sort", source, OUT, label="mrlocal sort")),
        ]

    yield Row("streaming/python", python, any_order=True)
    yield Row("streaming/cat", cat)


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

    for corpus in HEADLINE:
        yield Row(f"library/13-lines-{corpus}", partial(thirteen_lines, corpus))
    for mode in ("memory", "chained"):
        yield Row(f"library/{mode}", partial(against_files, mode))
    points = 5_000_000 // corpora.divisor
    yield Row(
        "library/kmeans",
        lambda: [in_process(mode, points) for mode in ("kmeans", "kmeans-by-hand")],
    )


def scaling_rows(corpora: Corpora) -> Iterator[Row]:
    def row(name: str, corpus: str, match: Match) -> Row:
        return Row(f"{name}/{corpus}", lambda: match(corpora.get(corpus)))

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

    def tree() -> list[Contender]:
        return [
            wordcount(linux_tree(), "--hidden"),
            baseline(wordcount(joined("all", ""), label="one file")),
        ]

    for corpus in [*HEADLINE, "oneline"]:
        yield row(
            "threads",
            corpus,
            lambda source: [wordcount(source), wordcount(source, "-j1", label="-j 1")],
        )
    for corpus in HEADLINE:
        yield row("j64", corpus, against_default("-j64"))
        yield row("sync", corpus, synced)
    for corpus in ("unique", "code"):
        yield row("budget", corpus, against_default("--memory", "256M"))
    yield row("budget", "records", sort_in_budget)
    for corpus in ("prose", "unique"):
        yield Row(f"tenfold/{corpus}", partial(tenfold, corpus))
    yield Row("input/tree", tree)


def slow_rows(corpora: Corpora) -> Iterator[Row]:
    def no_combiner() -> list[Contender]:
        source = corpora.get("prose")
        return [
            program("example_wordcount_split", source, OUT),
            baseline(hadoop("wordcount", source, OUT)),
        ]

    def tiny_streaming() -> list[Contender]:
        source = corpora.get("twowords")
        ours = mrlocal(
            "streaming", "-input", source, "-output", OUT, "-mapper", "cat", "-reducer", "cat"
        )
        return [ours, hadoop("identity", source, OUT)]

    yield Row("hadoop/no-combiner", no_combiner, slow=True)
    yield Row("hadoop/tiny-streaming", tiny_streaming, slow=True)
    yield Row("spark/zipf", lambda: on_spark(corpora.get("zipf")), slow=True)


def feature_rows(corpora: Corpora) -> Iterator[Row]:
    def many_parts() -> list[Contender]:
        source = corpora.get("zipf")
        return [wordcount(source, "-r", 1000), *word_counters(source)]

    for group, names in (("wordcount", HEADLINE), ("awkward", AWKWARD), ("untuned", UNTUNED)):
        for name in names:
            yield Row(
                f"{group}/{name}",
                partial(lambda corpus: against_databases(corpora.get(corpus)), name),
            )
    yield Row("untuned/1000-reducers", many_parts, any_order=True)
    for rows in (job_rows, counting_rows, streaming_rows, library_rows):
        yield from rows(corpora)


def all_rows(corpora: Corpora) -> list[Row]:
    small = [replace(row, name=f"small/{row.name}") for row in feature_rows(Corpora(200))]
    tiny = Row("small/twowords", lambda: against_databases(corpora.get("twowords")))
    return [*feature_rows(corpora), *scaling_rows(corpora), tiny, *small, *slow_rows(corpora)]
