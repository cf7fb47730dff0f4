"""group, sort -k, dedup and join against both databases, on the same orders in five forms.

The databases write their cheapest form, raw TSV. It is turned into ours outside their time.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ..corpora import Corpora
from ..peers import clickhouse, duckdb, mrlocal
from ..suite_inputs import SuiteInputs, generate
from ..suite_queries import QUERIES, plain
from ..timing import Contender, Row
from ..workspace import OUT

HEADER = ["id", "customer", "city", "day", "amount", "page"]

# Neither database divides exactly, so they give sums of tenths, and counts.
EXACT_MEANS = r"""
import decimal, sys
decimal.setcontext(decimal.Context(15, decimal.ROUND_HALF_UP))
for name, low, total, high, count in map(str.split, sys.stdin):
    cells = [decimal.Decimal(n) / d for n, d in ((low, 10), (total, int(count) * 10), (high, 10))]
    print(name, *(f'{cell.normalize():f}' for cell in cells), sep='\t')
"""


@dataclass(frozen=True)
class Form:
    """How the orders are saved. Each database sees a table with at least `id`, `customer`, `city`
    and `amount`, and with the `kept` columns, which are all that a row holds."""

    number: int
    options: str
    fields: dict[str, str]  # Our names for those columns, where they differ.
    in_clickhouse: str
    in_duckdb: str
    kept: str
    row: str  # An awk expression for the row, from those columns.
    joined: str  # The same for that row and a label after it.
    header: str = ""

    def field(self, column: str) -> str:
        return self.fields.get(column, column)


def delimited(number: int, name: str, row: str = "") -> Form:
    delimiter, awk = ("\t", "\\t") if name == "tsv" else (",", ",")
    row = row or f' "{awk}" '.join(f"${i}" for i in range(1, 7))
    ours = "id UInt32, customer String, city String, day String, amount Float64, page String"
    theirs = "id: 'INT', customer: 'TEXT', city: 'TEXT', day: 'TEXT', amount: 'DECIMAL(9,2)', page: 'TEXT'"
    return Form(
        number,
        f"--format {name}",
        {},
        f"file('FILE', {name.upper()}WithNames, '{ours}')",
        f"read_csv('FILE', columns={{{theirs}}}, delim='{delimiter}', header=true, auto_detect=false)",
        ", ".join(HEADER),
        row.replace("$5", 'sprintf("%.2f", $5)'),
        row.replace("$5", 'sprintf("%.2f", $5)') + f' "{awk}" $7',
        awk.join(HEADER),
    )


LINES = "read_csv('FILE', columns={line: 'TEXT'}, delim='\x01', quote='', header=false, auto_detect=false)"
FORMS = {
    "csv": delimited(0, "csv"),
    "quoted": delimited(1, "csv", r'$1 ",\"" $2 "\",\"" $3 "\"," $4 "," $5 ",\"" $6 "\""'),
    "tsv": delimited(2, "tsv"),
    "log": Form(
        3,
        "--format access-log",
        {"customer": "client", "city": "path", "amount": "bytes"},
        """(WITH splitByChar(' ', line, 11) AS f SELECT line, toUInt32(f[3]) AS id, f[1] AS customer,
          f[7] AS city, toUInt32(f[10]) AS amount FROM file('FILE', LineAsString))""",
        f"""(SELECT line, f[3]::INT AS id, f[1] AS customer, f[7] AS city,
          f[10]::DECIMAL(9,1) AS amount FROM (SELECT line, string_split(line, ' ') AS f FROM {LINES}))""",
        "line",
        "$1",
        '$1 " " $2',
    ),
    "json": Form(
        4,
        "--format jsonl",
        {"customer": "buyer.customer", "city": "buyer.city", "amount": "order.amount"},
        """(SELECT line, simpleJSONExtractUInt(line, 'id') AS id,
          simpleJSONExtractString(line, 'customer') AS customer,
          simpleJSONExtractString(line, 'city') AS city,
          simpleJSONExtractFloat(line, 'amount') AS amount FROM file('FILE', LineAsString))""",
        f"""(SELECT line, f[1]::INT AS id, f[2] AS customer, f[3] AS city, f[4]::DECIMAL(9,2) AS amount
          FROM (SELECT line, json_extract_string(line,
            ['$.id', '$.buyer.customer', '$.buyer.city', '$.order.amount']) AS f FROM {LINES}))""",
        "line",
        "$1",
        r'substr($1, 1, length($1) - 1) ",\"label\":\"" $2 "\"}"',
    ),
}


def peers(form: Form, source: Path, ways: list[str], in_duckdb: str) -> list[Contender]:
    """The queries read from ORDERS."""

    def on(query: str, table: str) -> str:
        return query.replace("ORDERS", table.replace("FILE", str(source)))

    return [
        *(clickhouse(on(way, form.in_clickhouse)) for way in ways),
        duckdb(on(in_duckdb, form.in_duckdb)),
    ]


def as_rows(contenders: list[Contender], header: str, row: str) -> list[Contender]:
    start = f'BEGIN {{ print "{header}" }}' if header else ""
    script = f"awk -F '\t' '{start} {{ print {row} }}'"
    return [replace(contender, reformat=script) for contender in contenders]


def group(form: Form, key: str, source: Path) -> list[Contender]:
    measures = ["--count", "--sum", form.field("amount")]
    query = f"SELECT {key}, count(*), {{}} FROM ORDERS GROUP BY {key} ORDER BY {key}".format
    ways = [query("sum(toInt64(round(amount * 100))) / 100")]
    return [
        mrlocal("group", *form.options.split(), "-f", form.field(key), *measures, source, OUT),
        *peers(form, source, ways, query(plain("sum(amount)"))),
    ]


def sort(form: Form, key: str, source: Path) -> list[Contender]:
    query = f"SELECT {form.kept} FROM ORDERS ORDER BY {key}, amount DESC, id"
    keys = ["-k", form.field(key), "-k", form.field("amount") + ":nr"]
    return [
        mrlocal("sort", *form.options.split(), *keys, source, OUT),
        *as_rows(peers(form, source, [query], query), form.header, form.row),
    ]


def dedup(form: Form, key: str, source: Path) -> list[Contender]:
    def first(function: str) -> str:
        firsts = ", ".join(f"{function}({name}, id) AS _{name}" for name in form.kept.split(", "))
        return f"SELECT {firsts} FROM ORDERS GROUP BY {key} ORDER BY min(id)"

    ways = [first("argMin"), f"SELECT {form.kept} FROM ORDERS ORDER BY id LIMIT 1 BY {key}"]
    return [
        mrlocal("dedup", *form.options.split(), "-f", form.field(key), source, OUT),
        *as_rows(peers(form, source, ways, first("arg_min")), form.header, form.row),
    ]


def join(form: Form, key: str, source: Path, rows: int) -> list[Contender]:
    of = 0 if key == "customer" else 2 if form.field(key) == "path" else 1
    labels = generate("labels", {"rows": rows if of == 0 else 200, "of": of})
    named = labels.with_suffix(".csv")
    if not named.exists():
        named.symlink_to(labels)
    query = f"SELECT {form.kept}, label FROM ORDERS AS o JOIN {{}} AS l ON {key} = name ORDER BY {key}, id"
    ways = [query.format(f"file('{named}', CSVWithNames, 'name String, label String')")]
    theirs = peers(form, source, ways, query.format(f"read_csv('{named}')"))
    separator = "\\t" if "\\t" in form.header else ","
    header = form.header and f"{form.header}{separator}label"
    on = f"{form.field(key)}=name"
    return [
        mrlocal("join", *form.options.split(), "--on", on, source, named, OUT),
        *as_rows(theirs, header, form.joined),
    ]


def table_rows(corpora: Corpora) -> Iterator[Row]:
    rows = 3_000_000 // corpora.divisor
    commands: dict[str, Callable[[Form, str, Path], list[Contender]]] = {
        "group": group,
        "sort": sort,
        "dedup": dedup,
        "join": partial(join, rows=rows // 2),
    }

    def orders(form: Form) -> Path:
        settings = {"form": form.number, "rows": rows, "customers": rows * 4 // 3, "cities": 200}
        return generate("orders", settings | {"skew": 0})

    def match(command: str, form: Form, key: str) -> list[Contender]:
        return commands[command](form, key, orders(form))

    def stations() -> list[Contender]:
        source = SuiteInputs(corpora.divisor, untuned=False).get("readings")
        table = QUERIES["stations"].tables[0]
        query = "SELECT station, {} FROM {} GROUP BY station ORDER BY station".format
        tenths = "toInt32(round(celsius * 10))"
        in_clickhouse = f"min({tenths}), sum({tenths}), max({tenths}), count()"
        in_duckdb = "min(celsius) * 10, sum(celsius) * 10, max(celsius) * 10, count(*)"
        measures = ["--min", 2, "--mean", 2, "--max", 2]
        theirs = [
            clickhouse(query(in_clickhouse, table.in_clickhouse(source)), csv_delimiter=";"),
            duckdb(query(in_duckdb, table.in_duckdb(source))),
        ]
        return [
            mrlocal("group", "-d", ";", "-f", 1, *measures, source, OUT),
            *(replace(peer, reformat=f'python3 -c "{EXACT_MEANS}"') for peer in theirs),
        ]

    def one_thread() -> list[Contender]:
        ours = group(FORMS["quoted"], "city", orders(FORMS["quoted"]))[0]
        return [ours, replace(ours, name="one thread", argv=[*ours.argv, "-j", "1"])]

    for command in commands:
        for name, form in FORMS.items():
            for size, key in (("few", "city"), ("many", "customer")):
                contenders = partial(match, command, form, key)
                yield Row(f"tables/{command}-{name}-{size}", contenders)
    yield Row("tables-stations/group", stations)
    yield Row("tables-threads/quoted", one_thread)
