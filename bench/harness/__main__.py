import argparse
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from . import results
from .chart import chart
from .corpora import Corpora
from .other_build import MissingProgram, against
from .peers import word_counters
from .rows import all_rows
from .rows.common import wordcount
from .timing import Outcome, Row, WrongOutput, measure, ratio


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev bench", description="Times mrlocal beside its peers."
    )
    add = parser.add_argument
    add(
        "filter",
        nargs="?",
        default="^(wordcount|untuned)/",
        help="a regex on row names; . is all (default: %(default)s)",
    )
    add("--list", action="store_true", help="name the rows, and run none")
    add("--quick", action="store_true", help="a tenth of the input, and one round")
    add("--slow", action="store_true", help="include the rows with Hadoop and Spark")
    add(
        "--rounds",
        type=int,
        default=5,
        help="how many to take the median of (default: %(default)s)",
    )
    add("--file", type=Path, help="count the words of your own file instead")
    add(
        "--against",
        type=Path,
        metavar="BUILD_DIR",
        help="time this build beside that one, in place of the peers",
    )
    add("--json", type=Path, help="write the results there")
    add("--chart", type=Path, help="draw the ratios there, as SVG")
    add("--load", type=Path, nargs="+", metavar="JSON", help="show these results, and run nothing")
    add(
        "--compare", type=Path, nargs=2, metavar="JSON", help="compare two results, and run nothing"
    )
    return parser.parse_args()


def compare_builds(rows: list[Row], build: Path, rounds: int) -> Iterator[Outcome]:
    print(f"{'verdict':12} {'row':30} {'ratio':>7}  this build  |  the other")
    for row in rows:
        try:
            outcome = measure(against(build, row), rounds)
        except MissingProgram as missing:
            print(f"{'skipped':12} {row.name:30} there is no {missing}")
            continue
        print(f"{results.verdict(ratio(outcome) or 0):12} {results.line_of(outcome)}", flush=True)
        yield outcome


def compare_with_peers(rows: list[Row], rounds: int) -> Iterator[Outcome]:
    print(
        f"{'row':30} {'ratio':>7}  ours  |  the peers; the ratio is the best one's time over ours"
    )
    for row in rows:
        try:
            outcome = measure(row, rounds)
        except WrongOutput as wrong:
            print(f"{row.name:30} FAILED: {wrong}", flush=True)
            continue
        print(results.line_of(outcome), flush=True)
        yield outcome


def sum_up(outcomes: list[Outcome], chart_path: Path | None) -> None:
    for line in results.means(outcomes):
        print(line)
    if chart_path:
        chart_path.write_text(chart(outcomes))


def main() -> int:
    arguments = parse_arguments()
    if arguments.compare:
        print(results.comparison(*(json.loads(path.read_text()) for path in arguments.compare)))
        return 0

    if arguments.load:
        loaded = [outcome for path in arguments.load for outcome in json.loads(path.read_text())]
        print(*map(results.line_of, loaded), sep="\n")
        sum_up(loaded, arguments.chart)
        return 0

    rows = all_rows(Corpora(10 if arguments.quick else 1))
    if arguments.list:
        print("\n".join(row.name + " (slow)" * row.slow for row in rows))
        return 0
    rows = [
        row
        for row in rows
        if re.search(arguments.filter, row.name) and (arguments.slow or not row.slow)
    ]
    if arguments.file:
        own = arguments.file.resolve()
        rows = [
            Row(
                f"wordcount/{own.name}",
                lambda: [wordcount(own), *word_counters(own, only_spaces=False)],
            )
        ]
    if not rows:
        sys.exit("no row matches; see --list, and pass --slow for the slow ones")

    if arguments.against and not (arguments.against / "bin").is_dir():
        sys.exit(f"{arguments.against} has no bin/; name a build directory, such as build-release")

    rounds = 1 if arguments.quick else arguments.rounds
    outcomes = []
    for outcome in (
        compare_builds(rows, arguments.against, rounds)
        if arguments.against
        else compare_with_peers(rows, rounds)
    ):
        outcomes.append(outcome)
        if arguments.json:
            arguments.json.write_text(json.dumps(outcomes, indent=1) + "\n")
    if arguments.against:
        slower = [o["row"] for o in outcomes if results.verdict(ratio(o) or 0) == "SLOWER"]
        print(f"{len(slower)} of {len(outcomes)} rows are slower", *slower, sep="\n  ")
        return 0
    sum_up(outcomes, arguments.chart)
    return 0 if len(outcomes) == len(rows) else 1


if __name__ == "__main__":
    sys.exit(main())
