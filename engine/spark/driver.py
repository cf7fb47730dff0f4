"""Runs one mrlocal job's tasks on Spark, moving whole blocks and never looking inside them.

Arguments: SPLITS BYTES PARTS. Its directory has bundle/, and gets `reports` or `error`.
"""

import contextlib
import os
import re
import socket
import struct
import subprocess
import sys
import tarfile
import tempfile
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from pyspark import SparkContext, SparkFiles, TaskContext

HEADER = "<II16x"  # A part and a size.
END = bytes(struct.calcsize(HEADER))
REPORT = 0xFFFFFFFF  # In place of a part.
BYTES_PER_MAP_TASK = 1 << 30
FAILURE = re.compile(r"<mrlocal-failure>([0-9a-f]+)</mrlocal-failure>")

Block = tuple[int, bytes]
Settings = dict[str, str]


def read_blocks(pipe: IO[bytes]) -> Iterator[Block]:
    """Stops at a block that is cut short, so that the task's report is found missing."""
    while len(header := pipe.read(len(END))) == len(END):
        part, size = struct.unpack(HEADER, header)
        if len(body := pipe.read(size)) < size:
            return
        yield part, header + body


def feed(pipe: IO[bytes], blocks: Iterable[bytes]) -> None:
    """If the blocks fail to arrive, the end mark is missing, and the task says so."""
    with contextlib.suppress(BrokenPipeError), pipe:
        for block in blocks:
            pipe.write(block)
        pipe.write(END)


def run_task(share: str, conf: Settings, blocks: Iterable[bytes] = ()) -> Iterator[Block]:
    """Yields what the program writes, which ends with its report."""
    bundle = Path(SparkFiles.get("bundle")).resolve()
    name, *arguments = (bundle / "arguments").read_bytes().split(b"\0")[:-1]
    command: list[Path | str | bytes] = [
        bundle / "loader",
        "--library-path",
        bundle / "lib",
        "--argv0",
        name,
        bundle / "program",
    ]
    cores = TaskContext.get().cpus()
    task = f"{share} {cores} {cores * memory_per_core(conf)} {bundle}"
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(
            [*command, *arguments],
            env=os.environ | {"MRLOCAL_SPARK_TASK": task},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
        ) as child,
    ):
        assert child.stdin and child.stdout
        threading.Thread(target=feed, args=(child.stdin, blocks), daemon=True).start()
        last_part = None
        for last_part, block in read_blocks(child.stdout):
            yield last_part, block
        if child.wait() != 0 or last_part != REPORT:
            errors.seek(max(errors.seek(0, os.SEEK_END) - 4000, 0))
            cause = errors.read().strip() or f"it ended with status {child.returncode}".encode()
            heading = f"a {share.split()[0]} task failed on {socket.gethostname()}:\n".encode()
            # In hex, to come through Java's stack traces unharmed.
            raise RuntimeError(f"<mrlocal-failure>{(heading + cause).hex()}</mrlocal-failure>")


def memory_per_core(conf: Settings) -> int:
    """An executor that is given no number of cores takes all of its machine's."""
    size = conf.get("spark.executor.memory", "1g").lower().removesuffix("b")
    unit = 1024 ** ("kmgt".index(size[-1]) + 1) if size[-1].isalpha() else 1 << 20
    cores = int(conf.get("spark.executor.cores", "0")) or os.cpu_count() or 1
    return int(int(size.rstrip("kmgt")) * unit // cores)


def run_job(spark: SparkContext, splits: int, size: int, parts: int) -> list[bytes]:
    """Returns the reports. Those of map tasks go through the shuffle too, and so arrive once."""
    conf = dict(spark.getConf().getAll())
    tasks = max(min(splits, max(spark.defaultParallelism, size // BYTES_PER_MAP_TASK)), 1)

    def map_task(task: int, _: Iterable[int]) -> Iterator[Block]:
        return run_task(f"map {splits * task // tasks} {splits * (task + 1) // tasks}", conf)

    def reduce_task(part: int, blocks: Iterable[Block]) -> Iterator[Block]:
        reports: list[Block] = []

        def records() -> Iterator[bytes]:
            for key, block in blocks:
                if key == REPORT:
                    reports.append((key, block))
                else:
                    yield block

        yield from run_task(f"reduce {part} {part + 1}", conf, records())
        yield from reports

    blocks = spark.parallelize(range(tasks), tasks).mapPartitionsWithIndex(map_task)
    if parts > 0:
        blocks = blocks.partitionBy(parts, lambda part: part).mapPartitionsWithIndex(reduce_task)
    return list(blocks.values().collect())


def main() -> int:
    here = Path(__file__).parent
    # Spark unpacks a plain .tar in Java, which loses the files' modes.
    with tarfile.open(here / "bundle.tgz", "w:gz", compresslevel=0, dereference=True) as archive:
        archive.add(here / "bundle", arcname=".")
    with SparkContext() as spark:
        spark.addArchive(f"{here}/bundle.tgz#bundle")
        try:
            reports = run_job(spark, *map(int, sys.argv[1:]))
        except Exception as error:
            failure = FAILURE.search(str(error))
            summary = "\n".join(
                line for line in str(error).splitlines() if not line.startswith("\tat ")
            )
            (here / "error").write_bytes(
                bytes.fromhex(failure[1]) if failure else summary[:2000].encode()
            )
            return 1
    (here / "reports").write_bytes(b"".join(reports) + END)
    return 0


if __name__ == "__main__":
    sys.exit(main())
