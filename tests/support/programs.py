"""Running the programs that were built, and looking at what they wrote."""

import os
import re
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("MRLOCAL_BUILD", ROOT / "build-release"))
MRLOCAL = BUILD / "bin" / "mrlocal"
SANITIZED = "sanitize" in os.environ.get("MRLOCAL_CXX_FLAGS", "")
unsanitized = pytest.mark.skipif(SANITIZED, reason="a sanitizer changes or does not affect this")


def run(*argv, status=0, **more):
    """Checks the exit status. Standard error comes back as text."""
    done = subprocess.run([*map(str, argv)], capture_output=True, timeout=600, **more)
    done.stderr = done.stderr.decode(errors="replace")
    assert done.returncode == status, done.stderr
    return done


def mrlocal(*arguments, **more):
    return run(MRLOCAL, *arguments, **more)


def example(name, *arguments, **more):
    return run(BUILD / "bin" / f"example_{name}", *arguments, **more)


def bash(script, **more):
    path = f"{MRLOCAL.parent}:{os.environ['PATH']}"
    return run("bash", "-eo", "pipefail", "-c", script, env=os.environ | {"PATH": path}, **more)


def write(name, content, mode=0o644):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    path.chmod(mode)
    return path


def numbers(count):
    return "".join(f"{i * 7919 % count}\n" for i in range(count))


def counts(*arguments, job="wordcount", **more):
    """What a counting job writes to standard output, in order."""
    lines = (
        mrlocal(job, *arguments, "-", **more).stdout.decode(errors="surrogateescape").split("\n")
    )
    return {key: int(count) for key, _, count in (line.rpartition("\t") for line in lines[:-1])}


def parts(directory="out"):
    files = sorted(Path(directory).iterdir())
    return {file.name: file.read_bytes() for file in files if re.search(r"-\d{5}", file.name)}


def output(directory="out"):
    return b"".join(parts(directory).values()).decode()


def counters(log):
    """The first job's, from what -v printed."""
    first = log.split("Counters: ")[1]
    return {name: int(value) for name, value in re.findall(r"^\t\t(.+)=(-?\d+)$", first, re.M)}


def listing(directory="."):
    return sorted(os.listdir(directory))


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return result


def is_running(pid):
    try:
        return ") Z" not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False
