"""Servers as real processes on loopback."""

import os
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, build_opener

from benchmarks.support.errors import BenchmarkError

HOST = "127.0.0.1"
START_SECONDS = 180  # the gateway's first start may download PostgreSQL
STOP_SECONDS = 30

# A proxy named in the environment must not get loopback requests.
direct = build_opener(ProxyHandler({}))


@dataclass(frozen=True)
class Server:
    url: str
    pid: int


def require(program: str, debian_package: str) -> None:
    if not shutil.which(program):
        raise BenchmarkError(f"{program} is not installed. On Debian: apt-get install {debian_package}")


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix="taskgate-bench-") as name:
        Path(name).chmod(0o711)  # under root, PostgreSQL runs as another user, who must pass through
        yield Path(name)


@contextmanager
def serving(command: list[str], folder: Path, ready_url: str, **variables: str) -> Iterator[int]:
    """Runs a server for the length of the block, with its output in a file. Yields its process id."""
    # The caller's own settings could point a gateway at a real database.
    env = {name: value for name, value in os.environ.items() if not name.startswith("TASKGATE_")} | variables
    log = folder / f"{Path(command[0]).name}.log"
    with log.open("wb") as output:
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + START_SECONDS
        while not _answers(ready_url):
            if process.poll() is not None or time.monotonic() > deadline:
                raise BenchmarkError(f"{command[0]} did not start:\n{log.read_text()}")
            time.sleep(0.1)
        yield process.pid
    finally:
        process.terminate()
        try:
            process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def _answers(url: str) -> bool:
    try:
        with direct.open(url, timeout=1):
            return True
    except OSError:
        return False
