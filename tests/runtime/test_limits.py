"""The real program under limits, signals and kills."""

import os
import random
import signal
import subprocess
from pathlib import Path

import pytest
from programs import (
    MRLOCAL,
    bash,
    listing,
    mrlocal,
    numbers,
    output,
    run,
    unsanitized,
    wait_until,
    write,
)


def staging():
    return [name for name in listing() if ".mrlocal-" in name]


def start_waiting_job(out="out"):
    before = len(staging())
    job = subprocess.Popen([MRLOCAL, "wordcount", "-q", "-", out], stdin=subprocess.PIPE)
    wait_until(lambda: len(staging()) > before)
    return job


@unsanitized
@pytest.mark.parametrize("job", ["wordcount", "wordcount --by-count", "wordcount -j 64", "sort"])
def test_a_job_larger_than_memory_gives_the_same_bytes_inside_its_budget(job):
    bash("seq 6000000 >in")
    expected = bash(f"mrlocal {job} in - | cksum").stdout
    done = bash(f"/usr/bin/time -f %M mrlocal {job} --memory 48M in - | cksum")
    assert done.stdout == expected and "spilled" in done.stderr
    assert int(done.stderr.split()[-1]) < 1.2 * 48 * 1024


@unsanitized
def test_keys_that_many_workers_pass_on_stay_inside_the_budget():
    bash("seq 1200000 >once; for i in $(seq 10); do cat once; done >in")
    done = bash("/usr/bin/time -f %M mrlocal wordcount -j16 --memory 128M in - | cut -f2 | uniq -c")
    assert done.stdout.split() == [b"1200000", b"10"] and "spilled" in done.stderr
    assert int(done.stderr.split()[-1]) < 1.2 * 128 * 1024


@unsanitized
def test_a_job_that_spilled_leaves_the_next_one_the_whole_budget():
    bash(f"seq -f '%.0f {'padding' * 8}' 1200000 >in")
    done = bash("/usr/bin/time -f %M mrlocal dedup -f1 -j8 --memory 64M in - | cksum")
    assert done.stdout == bash("cksum <in").stdout and "spilled" in done.stderr
    assert int(done.stderr.split()[-1]) < 1.2 * 64 * 1024


@unsanitized
@pytest.mark.parametrize("options", ["gz", "gz -r8", "zst -r8", "bz2 -r8"])
def test_compression_stays_inside_the_budget(options):
    bash(f"seq -f %0100.0f {80_000 if 'bz2' in options else 350_000} >in")
    done = bash(f"/usr/bin/time -f %M mrlocal sort -j8 --memory 64M --compress {options} in out")
    assert bash("mrlocal sort out - | cksum").stdout == bash("cksum <in").stdout
    assert int(done.stderr.split()[-1]) < 1.2 * 64 * 1024


@unsanitized
def test_lines_longer_than_a_chunk_do_not_stay_resident():
    write("in", "".join(f"{i}{'x' * 1_080_000}\n" for i in range(200)))
    done = bash("/usr/bin/time -f %M mrlocal sort -j1 --memory 100M in - | wc -l")
    assert done.stdout == b"200\n" and int(done.stderr.split()[-1]) < 100 * 1024


@unsanitized
@pytest.mark.parametrize(
    ("job", "lines", "size"),
    [
        ("sort -j8 in out", 20, 7_500_000),
        ("streaming -j8 -r8 -mapper cat -reducer cat -input in -output out", 20, 7_500_000),
        ("count --top 5000 in out", 5000, 30_000),
    ],
)
def test_large_records_stay_inside_the_budget_at_any_thread_count(job, lines, size):
    write("in", "".join(f"{i}{'x' * size}\n" for i in range(lines)))
    done = bash(f"/usr/bin/time -f %M mrlocal {job} --memory 64M --no-sync")
    assert bash("cut -f1 out/part* | sort | cksum").stdout == bash("sort in | cksum").stdout
    assert int(done.stderr.split()[-1]) < (1.2 * 64 + 8) * 1024


@unsanitized
@pytest.mark.parametrize(
    "limit", ["-f 100", "-n 4", "-n 5", "-n 6", "-n 8", "-v 80000", "-v 150000", "-v 600000"]
)
def test_a_resource_limit_gives_the_result_or_a_clear_error(limit):
    bash("seq 2000000 >in")
    done = bash(f"(ulimit {limit}; exec mrlocal wordcount -q -j 8 in out) || echo $?")
    if done.stdout:
        assert done.stdout == b"1\n" and listing() == ["in"]
        assert any(cause in done.stderr for cause in ("too large", "open files", "memory"))
    else:
        assert output().count("\t1\n") == 2_000_000


@pytest.mark.parametrize("options", ["", "--memory 16M"])
def test_a_full_disk_is_a_clear_error_and_is_left_empty(options):
    if subprocess.run(["unshare", "-rm", "true"]).returncode != 0:
        pytest.skip("this system allows no mount namespace")
    bash("seq 2000000 >in; mkdir disk")
    script = f"mount -t tmpfs -o size=1M none disk; ! {MRLOCAL} wordcount {options} in disk/out; ls -A disk"
    done = run("unshare", "-rm", "sh", "-c", script)
    assert "No space left on device" in done.stderr and done.stdout == b""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stops_the_job_and_it_cleans_up(number):
    previous = signal.signal(number, signal.SIG_DFL)  # In case we were started with it ignored.
    job = start_waiting_job()
    signal.signal(number, previous)
    job.send_signal(number)
    assert job.wait(30) == -number
    assert listing() == []


def test_the_next_run_removes_a_dead_runs_staging_but_not_a_live_ones():
    live, dead = start_waiting_job("live"), start_waiting_job()
    dead.kill()
    dead.wait()
    mrlocal("wordcount", write("in", "a"), "out")
    assert [name.split(".")[1] for name in staging()] == ["live"]
    live.communicate(b"b")
    assert output("live") == "b\t1\n"


def test_a_kill_at_any_moment_leaves_a_whole_output():
    write("in", numbers(300_000))
    command = [MRLOCAL, "wordcount", "-q", "-r", "4", "--overwrite", "in", "out"]
    run(*command)
    whole = output()
    moments = random.Random(5)
    for _ in range(25):
        job = subprocess.Popen(command)
        try:
            job.wait(moments.uniform(0, 0.04))
        except subprocess.TimeoutExpired:
            os.kill(job.pid, signal.SIGKILL)
            job.wait()
        assert output() == whole and Path("out/_SUCCESS").exists()
    run(*command)
    assert listing() == ["in", "out"]
