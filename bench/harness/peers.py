"""The contenders. A peer is installed into the cache when it is first needed."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path

from .spark_cluster import Cluster
from .timing import Contender
from .workspace import BIN, CACHE, OUT, ROOT, SCRATCH, SERVICES, THREADS, shell

# It prints the query's seconds, and the memory that Node took by itself.
CLICKHOUSE_RUNNER = """
const node = process.memoryUsage.rss();
const chdb = require('chdb');
chdb.query('SELECT 1');
const start = process.hrtime.bigint();
chdb.query(process.argv[1]);
console.log(Number(process.hrtime.bigint() - start) / 1e9, node);
"""


def conda(name: str) -> Path:
    shell('"$1" install "$2"', ROOT / "dev", name)
    return CACHE / name


def program(name: str, *arguments: object, label: str = "", checked: bool = True) -> Contender:
    """One of our programs that has the common options."""
    argv = [str(BIN / name), *map(str, arguments), "-q", "--no-sync"]
    return Contender(label or name, argv, checked=checked)


def mrlocal(*arguments: object, label: str = "mrlocal", checked: bool = True) -> Contender:
    return program("mrlocal", *arguments, label=label, checked=checked)


def pipeline(name: str, script: str, *arguments: object, checked: bool = True) -> Contender:
    """A bash script, whose standard output is the result."""
    argv = ["bash", "-o", "pipefail", "-c", f'({script}) >"$0"', str(OUT), *map(str, arguments)]
    return Contender(name, argv, checked=checked, env={"LC_ALL": "C"})


def quoted(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"


def clickhouse(select: str, source: Path | None = None, csv_delimiter: str = ",") -> Contender:
    """`source` is the table LINES, whose column is `line`. Only the query is timed."""
    prefix = CACHE / "clickhouse"
    if not (prefix / "node_modules" / "chdb").exists():
        shell('mkdir -p "$1"; npm install --prefix "$1" chdb', prefix)
    query = select.replace("LINES", f"file({quoted(source)}, LineAsString)") if source else select
    query += f" INTO OUTFILE {quoted(OUT)} FORMAT TSVRaw SETTINGS max_threads = {THREADS}"
    query += f", format_csv_delimiter = '{csv_delimiter}'"
    env = {"NODE_PATH": str(prefix / "node_modules")}
    return Contender(
        "ClickHouse", ["node", "-e", CLICKHOUSE_RUNNER, query], prints_seconds=True, env=env
    )


def duckdb(select: str, source: Path | None = None) -> Contender:
    """As `clickhouse`, but the whole process is timed."""
    if source:
        lines = (
            f"read_csv({quoted(source)}, columns={{'line':'VARCHAR'}}, delim='\x01', quote='', "
            "escape='', header=false, auto_detect=false, ignore_errors=true)"
        )
        select = select.replace("LINES", lines)
    query = (
        f"SET threads = {THREADS}; COPY ({select}) TO {quoted(OUT)} "
        "(DELIMITER '\t', HEADER false, QUOTE '', ESCAPE '')"
    )
    return Contender("DuckDB", [str(conda("duckdb") / "bin" / "duckdb"), "-c", query])


def counters(source: Path, in_clickhouse: str, in_duckdb: str) -> list[Contender]:
    """Both databases, counting the non-empty values of an expression over `line`."""
    count = (
        "SELECT w, count(*) FROM (SELECT {} AS w FROM LINES) WHERE w != '' GROUP BY w ORDER BY w"
    )
    return [
        clickhouse(count.format(in_clickhouse), source),
        duckdb(count.format(in_duckdb), source),
    ]


def word_counters(source: Path, only_spaces: bool = True) -> list[Contender]:
    """Each with its fastest way of splitting that is right for the corpus."""
    if only_spaces:
        return counters(
            source, "arrayJoin(splitByChar(' ', line))", "unnest(string_split(line, ' '))"
        )
    spaced = "replace(replace(line, chr(9), ' '), chr(12), ' ')"
    return counters(
        source, "arrayJoin(splitByWhitespace(line))", f"unnest(string_split({spaced}, ' '))"
    )


def hadoop(*arguments: object) -> Contender:
    spark = conda("spark")
    jars = next(spark.glob("lib/python3*/site-packages/pyspark/jars"))
    argv = [str(ROOT / "tests" / "hadoop" / "oracle" / "hadoop-oracle"), *map(str, arguments)]
    return Contender(
        "Hadoop", argv, env={"HADOOP_JARS": str(jars), "PATH": f"{spark}/bin:{os.environ['PATH']}"}
    )


def on_spark(source: Path) -> list[Contender]:
    """Our word count and Spark's own, on one cluster, start-up included."""
    directory = Path(SERVICES.enter_context(tempfile.TemporaryDirectory(dir=SCRATCH)))
    cluster = SERVICES.enter_context(Cluster(conda("spark"), directory).running())
    submit = [f"{cluster.environment['SPARK_HOME']}/bin/spark-submit", "--master", cluster.url]
    script = ROOT / "bench" / "scripts" / "spark_wordcount.py"
    theirs = Contender("Spark DataFrame", [*submit, str(script), str(source), str(OUT)])
    ours = mrlocal("wordcount", "--spark", cluster.url, source, OUT)
    return [replace(contender, env=cluster.environment) for contender in (ours, theirs)]
