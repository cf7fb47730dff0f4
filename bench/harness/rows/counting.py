"""The options of wordcount and count, and the kinds of input."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..corpora import Corpora, derived
from ..peers import clickhouse, counters, mrlocal, pipeline
from ..timing import Contender, Row
from ..workspace import BIN, OUT, THREADS
from .common import against_databases, against_default, baseline, row_on, wordcount


def counting_rows(corpora: Corpora) -> Iterator[Row]:
    row = partial(row_on, corpora)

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

    def compressed(codec: str, tool: str, source: Path) -> list[Contender]:
        script = f'"$1" wordcount -q "$2" - | {tool}'
        piped = pipeline(f"mrlocal, then {tool}", script, BIN / "mrlocal", source)
        return [wordcount(source, "--compress", codec), baseline(piped)]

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
        "count/chinese-words", "docs-zh", against_default("--tokens", "words", same_output=False)
    )
    yield row(
        "count/chinese-chars", "docs-zh", against_default("--tokens", "chars", same_output=False)
    )
    for corpus in ("zipf", "unique"):
        yield row(f"count/top10-{corpus}", corpus, against_default("--top", 10, same_output=False))
    yield row(
        "input/gzip", "prose", lambda source: against_databases(derived(source, ".gz", "gzip"))
    )
    yield row("input/stdin", "zipf", from_stdin)
    yield row("input/gbk", "chinese", gbk)
    for codec, tool in (("gz", "gzip -1"), ("zst", f"zstd -T{THREADS}"), ("bz2", "bzip2")):
        yield row(f"output/{codec}", "zipf", partial(compressed, codec, tool))
