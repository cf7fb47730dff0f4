"""The jobs of apps/examples/suite: A against both databases, B against loops written by hand."""

from collections.abc import Iterator
from functools import partial

from ..corpora import Corpora
from ..peers import clickhouse, duckdb, program
from ..suite_inputs import SuiteInputs
from ..suite_queries import QUERIES, Query
from ..timing import Contender, Row
from ..workspace import BIN, OUT

LOOP_INPUTS = {
    "histogram": "pixels",
    "regression": "byte_pairs",
    "pagerank": "edges",
    "components": "edges",
    "kmeans": "points",
}


def suite_job(name: str, *arguments: object) -> Contender:
    return program(f"example_suite_{name}", *arguments, OUT, label="mrlocal")


def against_query(query: Query, inputs: SuiteInputs) -> list[Contender]:
    paths = {table: inputs.get(table.name) for table in query.tables}
    in_clickhouse = {table.name: table.in_clickhouse(path) for table, path in paths.items()}
    in_duckdb = {table.name: table.in_duckdb(path) for table, path in paths.items()}
    delimiter = query.tables[0].delimiter
    return [
        suite_job(*query.job.split(), *paths.values()),
        *(
            clickhouse(way.format_map(in_clickhouse), csv_delimiter=delimiter)
            for way in query.clickhouse
        ),
        duckdb(query.duckdb.format_map(in_duckdb)),
    ]


def against_loop(job: str, inputs: SuiteInputs) -> list[Contender]:
    source = inputs.get(LOOP_INPUTS[job])
    loop = [str(BIN / "bench_loops"), job, str(source), str(OUT)]
    options = []
    if nodes := inputs.settings(LOOP_INPUTS[job]).get("nodes"):
        options = ["--nodes", str(nodes)]
        loop.append(str(nodes))
    return [suite_job(job, *options, source), Contender("oneTBB loop", loop)]


def suite_rows(corpora: Corpora) -> Iterator[Row]:
    for suffix in ("", "-untuned"):
        inputs = SuiteInputs(corpora.divisor, untuned=bool(suffix))
        for name, query in QUERIES.items():
            yield Row(f"suite-a/{name}{suffix}", partial(against_query, query, inputs))
        for job in LOOP_INPUTS:
            yield Row(f"suite-b/{job}{suffix}", partial(against_loop, job, inputs))
