"""A standalone Spark master and two workers, on the loopback address."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class Cluster:
    def __init__(self, prefix: Path, directory: Path) -> None:
        home = next(prefix.glob("lib/python3*/site-packages/pyspark"))
        self.directory = directory
        self.port, self.status_port = free_port(), free_port()
        self.url = f"spark://127.0.0.1:{self.port}"
        (directory / "spark-defaults.conf").write_text(
            "spark.ui.enabled false\nspark.driver.host 127.0.0.1\nspark.sql.catalogImplementation in-memory\n"
        )
        self.environment = {
            "SPARK_HOME": str(home),
            "SPARK_CONF_DIR": str(directory),
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_LOCAL_DIRS": str(directory),
            "SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false",
            "JAVA_HOME": str(prefix / "lib/jvm"),
            "PYSPARK_PYTHON": str(prefix / "bin/python"),
        }

    def status(self) -> Any:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with contextlib.suppress(OSError, ValueError):
            return json.load(direct.open(f"http://127.0.0.1:{self.status_port}/json/", timeout=5))
        return {}

    def start(self, stack: contextlib.ExitStack, role: str, *arguments: object) -> None:
        command = [
            f"{self.environment['SPARK_HOME']}/bin/spark-class",
            f"org.apache.spark.deploy.{role}",
        ]
        log = stack.enter_context((self.directory / "log").open("ab"))
        process = subprocess.Popen(
            [*command, "--host", "127.0.0.1", *map(str, arguments)],
            env=os.environ | self.environment,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        stack.callback(process.wait)
        stack.callback(os.killpg, process.pid, signal.SIGKILL)

    def await_status(self, condition: Callable[[Any], bool]) -> None:
        for _ in range(600):
            if condition(self.status()):
                return
            time.sleep(0.2)
        raise TimeoutError((self.directory / "log").read_text())

    @contextlib.contextmanager
    def running(self) -> Iterator["Cluster"]:
        with contextlib.ExitStack() as stack:
            self.start(
                stack, "master.Master", "--port", self.port, "--webui-port", self.status_port
            )
            self.await_status(bool)
            for name in ("a", "b"):
                options = ["--cores", 1, "--memory", "2g", "--webui-port", free_port()]
                self.start(
                    stack, "worker.Worker", *options, "--work-dir", self.directory / name, self.url
                )
            self.await_status(lambda status: status.get("aliveworkers") == 2)
            yield self
