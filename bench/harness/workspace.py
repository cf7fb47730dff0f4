"""Where the harness finds the build and keeps what it makes."""

import contextlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = ROOT / "build-release" / "bin"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mrlocal"
SCRATCH = CACHE / "scratch"
OUT = SCRATCH / "out"
SERVICES = contextlib.ExitStack()  # What a row has started; stopped when the row ends.
THREADS = len(os.sched_getaffinity(0))


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def shell(script: str, *arguments: object) -> None:
    """Runs bash, with the arguments as $1, $2 and so on."""
    command = ["bash", "-euo", "pipefail", "-c", script, "bash", *map(str, arguments)]
    subprocess.run(command, check=True, stdout=sys.stderr)


def cached(name: str, make: Callable[[Path], None]) -> Path:
    """The file or directory of that name, which `make` creates the first time."""
    path = CACHE / "corpora" / name
    if not path.exists():
        print(f"making {name}", file=sys.stderr)
        draft = path.with_name(f"draft-{name}")
        draft.parent.mkdir(parents=True, exist_ok=True)
        remove(draft)
        make(draft)
        draft.rename(path)
        os.sync()
    return path
