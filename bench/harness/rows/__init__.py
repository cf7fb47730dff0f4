"""What is timed, and against what. A baseline does related work, and its output is not compared."""

from collections.abc import Iterator
from dataclasses import replace

from ..corpora import Corpora
from ..peers import word_counters
from ..timing import Contender, Row
from .common import (
    LARGE,
    TUNED,
    UNTUNED,
    against_databases,
    against_plain_design,
    row_on,
    wordcount,
)
from .cores import cores_rows
from .counting import counting_rows
from .interfaces import library_rows, slow_rows, streaming_rows
from .jobs import job_rows
from .scaling import scaling_rows
from .stored import stored_rows
from .suites import suite_rows
from .tables import table_rows


def feature_rows(corpora: Corpora) -> Iterator[Row]:
    def many_parts() -> list[Contender]:
        source = corpora.get("zipf")
        return [wordcount(source, "-r", 1000), *word_counters(source)]

    for group, names in (("wordcount", TUNED), ("untuned", UNTUNED)):
        for name in names:
            yield row_on(corpora, f"{group}/{name}", name, against_databases)
    for name in ("oneline", "oneword"):  # DuckDB does not read a line so long.
        yield row_on(corpora, f"awkward/{name}", name, lambda text: against_databases(text)[:2])
    for name in LARGE:
        yield row_on(corpora, f"plain/{name}", name, against_plain_design)
    yield Row("awkward/1000-reducers", many_parts, any_order=True)
    for rows in (job_rows, counting_rows, streaming_rows, library_rows, suite_rows, table_rows):
        yield from rows(corpora)


def all_rows(corpora: Corpora) -> list[Row]:
    small = [replace(row, name=f"small/{row.name}") for row in feature_rows(Corpora(200))]
    tiny = Row("small/twowords", lambda: against_databases(corpora.get("twowords")))
    return [
        *feature_rows(corpora),
        *scaling_rows(corpora),
        *cores_rows(corpora),
        *stored_rows(corpora),
        tiny,
        *small,
        *slow_rows(corpora),
    ]
