"""Runs the contenders of a row in turns, and checks that they write the same bytes."""

import hashlib
import math
import os
import statistics
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypedDict

from .workspace import BIN, OUT, SCRATCH, SERVICES, remove, shell


class WrongOutput(Exception):
    """A peer wrote something other than we did."""


@dataclass(frozen=True)
class Contender:
    """A command that writes its result to OUT, as a file or as a directory of parts."""

    name: str
    argv: list[str]
    # It runs inside another program. So it prints its own seconds, and may go on with how many bytes
    # of the process's memory are not its own.
    prints_seconds: bool = False
    checked: bool = True  # False for a baseline that does other work.
    reformat: str = ""  # A shell filter that puts its output into our format, outside its time.
    env: dict[str, str] = field(default_factory=dict)
    uncached: Path | None = None  # A file to drop from the page cache before each run.


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float


@dataclass(frozen=True)
class Figure:
    """What a row is judged by in place of wall time. `read` is called after each run."""

    unit: str
    read: Callable[[Usage], float]
    more_is_better: bool = False


@dataclass(frozen=True)
class Row:
    name: str
    # Ours, then the peers. A function, so that only the chosen rows make their corpora.
    contenders: Callable[[], list[Contender]]
    slow: bool = False
    any_order: bool = False
    figure: Figure | None = None


class Timing(TypedDict):
    name: str
    seconds: float
    cpu_seconds: float
    peak_mb: float
    figure: float  # The row's Figure, or else `seconds` again.
    runs: int


class Outcome(TypedDict):
    row: str
    unit: str  # Of the row's Figure, or else empty.
    more_is_better: bool
    ours: Timing
    peers: list[Timing]


def best_peer(outcome: Outcome) -> Timing | None:
    return min(outcome["peers"], key=lambda peer: peer["seconds"], default=None)


def ratio(outcome: Outcome) -> float | None:
    """How many times better ours is than the fastest peer."""
    peer = best_peer(outcome)
    if not peer:
        return None
    ours, theirs = outcome["ours"]["figure"], peer["figure"]
    if outcome["more_is_better"]:
        ours, theirs = theirs, ours
    return theirs / ours if ours else math.inf if theirs else 1


def digest(output: Path, any_order: bool) -> str:
    files = sorted(output.glob("part-*")) if output.is_dir() else [output]
    total = hashlib.sha1()
    if any_order:
        total.update(
            b"\n".join(sorted(line for f in files for line in f.read_bytes().split(b"\n") if line))
        )
        return total.hexdigest()
    for path in files:
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                total.update(block)
    return total.hexdigest()


def run_once(contender: Contender) -> Usage:
    remove(OUT)
    if contender.uncached:
        with contender.uncached.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    printed, log, used = SCRATCH / "stdout", SCRATCH / "stderr", SCRATCH / "used"
    with printed.open("wb") as stdout, log.open("wb") as stderr:
        done = subprocess.run(
            [BIN / "bench_stopwatch", used, *contender.argv],
            stdout=stdout,
            stderr=stderr,
            env=os.environ | contender.env,
            cwd=SCRATCH,
            check=False,
        )
    if done.returncode != 0:
        raise RuntimeError(f"{contender.name} failed:\n{log.read_text(errors='replace')[-2000:]}")
    seconds, cpu_seconds, peak = map(float, used.read_text().split())
    if contender.prints_seconds:
        seconds, *not_its_own = map(float, printed.read_text().splitlines()[-1].split())
        peak -= sum(not_its_own)
    return Usage(seconds, cpu_seconds, peak / 1e6)


def measure(row: Row, rounds: int) -> Outcome:
    SCRATCH.mkdir(parents=True, exist_ok=True)
    with SERVICES:
        return take_turns(row, row.contenders(), rounds)


def take_turns(row: Row, contenders: list[Contender], rounds: int) -> Outcome:
    def sample(contender: Contender) -> tuple[float, ...]:
        usage = run_once(contender)
        return *usage, row.figure.read(usage) if row.figure else usage.seconds

    # The first round is not timed. It warms the page cache, and compares the outputs.
    checks = any(peer.checked for peer in contenders[1:])
    digests: list[str] = []
    for contender in contenders:
        run_once(contender)
        if contender.reformat:
            shell(f'export LC_ALL=C; ({contender.reformat}) <"$1" >"$1.new"; mv "$1.new" "$1"', OUT)
        if checks and (contender.checked or not digests):
            digests.append(digest(OUT, row.any_order))
            if digests[-1] != digests[0]:
                raise WrongOutput(f"the output of {contender.name} is not ours")
    turns = [[sample(contender) for contender in contenders] for _ in range(rounds)]
    remove(OUT)

    timings = [
        Timing(
            name=contender.name,
            seconds=statistics.median(run[0] for run in runs),
            cpu_seconds=statistics.median(run[1] for run in runs),
            peak_mb=max(run[2] for run in runs),
            figure=statistics.median(run[3] for run in runs),
            runs=len(runs),
        )
        for contender, runs in zip(contenders, zip(*turns, strict=True), strict=True)
    ]
    return Outcome(
        row=row.name,
        unit=row.figure.unit if row.figure else "",
        more_is_better=bool(row.figure and row.figure.more_is_better),
        ours=timings[0],
        peers=timings[1:],
    )
