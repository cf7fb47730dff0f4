"""On a real cluster, a job gives the bytes and the record counters of a local run."""

import os
import random
import signal
import subprocess
from pathlib import Path

import pytest
from harness.spark_cluster import Cluster
from programs import (
    BUILD,
    MRLOCAL,
    counters,
    is_running,
    listing,
    mrlocal,
    parts,
    run,
    wait_until,
    write,
)

SMALL_SPLITS = "-Dfs.local.block.size=200000"
RECORD_COUNTERS = [
    "Map input records",
    "Map output records",
    "Reduce input groups",
    "Reduce output records",
    "n",
]


@pytest.fixture(scope="module")
def running_cluster(tmp_path_factory):
    with Cluster(
        Path(os.environ["MRLOCAL_SPARK"]), tmp_path_factory.mktemp("spark")
    ).running() as cluster:
        yield cluster


@pytest.fixture
def cluster(running_cluster, monkeypatch):
    for name, value in running_cluster.environment.items():
        monkeypatch.setenv(name, value)
    rng = random.Random(1)
    for name in ("a", "b"):
        write(
            f"in/{name}",
            "".join(f"k{rng.randrange(9000)}\t{name}{i} 中{i % 7}\n" for i in range(40_000)),
        )
    return running_cluster


def assert_same_as_local(cluster, *command, before_cluster=lambda: None):
    """OUT in the command stands for the output."""

    def outcome(out, *more):
        done = run(*[out if word == "OUT" else word for word in command], "-v", SMALL_SPLITS, *more)
        return parts(out) if "OUT" in command else done.stdout, counters(done.stderr)

    local, local_counters = outcome("local")
    before_cluster()
    remote, remote_counters = outcome(
        "remote", "--spark", cluster.url, "--spark-conf", "spark.executor.memory=600m"
    )
    assert remote == local and local
    assert [*map(remote_counters.get, RECORD_COUNTERS)] == [
        *map(local_counters.get, RECORD_COUNTERS)
    ]
    assert not [name for name in listing() if name.startswith(".")]


@pytest.mark.parametrize(
    "command",
    [
        "mrlocal wordcount --top 50 --stopwords stop in OUT",
        "mrlocal count -f 3,1 -r 3 --compress gz in OUT",
        "mrlocal group --format blanks -f 3 --count --distinct 1 -r 2 in OUT",
        "mrlocal grep in OUT k1[0-9]+",
        "mrlocal index --counts --ngram 1-2 --normalize nfkc -r 2 --compress snappy in OUT",
        "example_suite_inverted_index -r 2 documents OUT",
        "mrlocal wordcount -r 0 in -",
        "example_suite_stripes -r 2 in OUT",
        "example_suite_histogram -r 2 pixels OUT",
        "example_join -r 2 in/a in/b OUT",
    ],
)
def test_jobs_give_the_same_bytes(cluster, command):
    write("stop", "中0")
    write("documents", "".join(f"{i}\tw{i % 7} w{i % 500}\n" for i in range(50_000)))
    write("pixels", random.Random(1).randbytes(900_000))
    program, *arguments = command.split()
    assert_same_as_local(cluster, BUILD / "bin" / program, *arguments)


def test_subdirectories_are_as_on_one_machine(cluster):
    def files(out, *more):
        mrlocal(
            *["group", "--format", "blanks", "-f", "3", "--partition-by", "3", "-r", "2", "in"],
            out,
            *more,
        )
        return {str(path.relative_to(out)): path.read_bytes() for path in Path(out).glob("*/*")}

    assert files("remote", "--spark", cluster.url) == files("local") != {}


# Once armed, it kills its nearest ancestor of the given name, after some output and a counter.
SABOTEUR = """#!/bin/bash
echo reporter:counter:G,n,1 >&2
cat
if rmdir "armed/$1" 2>/dev/null; then
  victim=$PPID
  until [[ $1 == task || $(cat /proc/$victim/comm) == java ]]; do victim=$(cut -d' ' -f4 /proc/$victim/stat); done
  grep -qE 'CoarseGrainedExecutorBackend|bundle/program' /proc/$victim/cmdline && kill -9 $victim && touch "armed/$1.done"
fi
true
"""


def test_streaming_survives_a_killed_executor_and_a_killed_task(cluster):
    write("far/cat.sh", SABOTEUR)
    os.mkdir("armed")

    def arm():
        os.mkdir("armed/executor")
        os.mkdir("armed/task")

    options = [
        "-files",
        "far/cat.sh",
        "-mapper",
        "cat.sh executor",
        "-reducer",
        "cat.sh task",
        "-r",
        2,
    ]
    assert_same_as_local(
        cluster,
        MRLOCAL,
        "streaming",
        "-input",
        "in",
        "-output",
        "OUT",
        *options,
        before_cluster=arm,
    )
    assert listing("armed") == ["executor.done", "task.done"]


def test_streaming_tasks_have_directories_of_their_own_and_their_files_are_kept(cluster):
    write("dict", "unshipped\n")
    side = "${mapreduce_task_output_dir#file:}/$mapreduce_task_ismap-$mapreduce_task_partition"
    script = f"sh -c 'cat >chunk.tmp; cat chunk.tmp dict; wc -l <chunk.tmp >{side}'"
    options = ["-input", "in", "-output", "OUT", "-mapper", script, "-reducer", script, "-r2"]
    assert_same_as_local(cluster, MRLOCAL, "streaming", *options)
    run("diff", "-r", "--exclude=.mrlocal", "local", "remote")
    assert {"r-00001", "m-00003"} < set(listing("remote/.tasks")) and "true-3" in listing("remote")
    assert listing() == ["dict", "in", "local", "remote"]


def test_streaming_warnings_come_back_from_the_tasks(cluster):
    options = ["-input", "in/a", "-output", "out", "-mapper", "sh -c 'read a; echo >left'", "-r0"]
    log = mrlocal("streaming", *options, "-v", "--spark", cluster.url).stderr
    assert "kept in 'out/.tasks'" in log and "39999 line(s) of input 'in/a' unread" in log
    assert counters(log)["Map input records"] == 1


def test_a_failing_task_fails_the_job_with_its_message(cluster):
    options = [
        "-input",
        "in",
        "-output",
        "out",
        "--spark",
        cluster.url,
        "--spark-conf",
        "spark.task.maxFailures=2",
    ]
    log = mrlocal(
        "streaming", *options, "-mapper", "sh -c 'echo boom >&2; exit 3'", status=1
    ).stderr
    assert "a map task failed" in log and "status 3" in log and "boom" in log and "\tat " not in log
    assert listing() == ["in"]


def test_a_path_that_workers_cannot_see_is_named(cluster):
    with open("in/a") as private:
        os.dup2(private.fileno(), 200)
    log = mrlocal(
        "wordcount", "/proc/self/fd/200", "out", "--spark", cluster.url, pass_fds=[200], status=1
    ).stderr
    os.close(200)
    assert "this worker cannot see '/proc/self/fd/200'" in log


def test_an_interrupt_cancels_the_spark_job(cluster):
    mapper = "sh -c 'echo $$ >in/_pid; exec sleep 600'"
    job = subprocess.Popen(
        [
            MRLOCAL,
            "streaming",
            "-input",
            "in/a",
            "-output",
            "out",
            "-mapper",
            mapper,
            "--spark",
            cluster.url,
        ],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    pid = wait_until(lambda: Path("in/_pid").exists() and Path("in/_pid").read_text().strip(), 120)
    job.send_signal(signal.SIGINT)
    assert job.wait(30) == -signal.SIGINT
    wait_until(lambda: cluster.status()["activeapps"] == [] and not is_running(pid))
    assert listing() == ["in"]


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("pi 1 1", "reads no files"),
        ("sort -r 2 in out", "total order"),
        ("wordcount - out", "standard input"),
        ("sort -k 1 in out", "header"),
        ("dedup in out", "header"),
        ("join --on 1 in in out", "several inputs"),
        ("streaming -input in -output out -inputformat CombineTextInputFormat", "combines files"),
    ],
)
def test_a_job_that_cannot_run_there_says_so_first(cluster, command, reason):
    assert reason in mrlocal(*command.split(), "--spark", cluster.url, input=b"", status=2).stderr
