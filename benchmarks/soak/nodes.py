"""`taskgate serve` processes that keep their ports from one life to the next."""

import asyncio
import os
import secrets
import signal
import sys
from contextlib import suppress
from pathlib import Path

from benchmarks.soak.inputs import FOR_A_WORKER
from benchmarks.support.errors import BenchmarkError
from benchmarks.support.gateway import TASKGATE
from benchmarks.support.memory import family, resident_mib
from benchmarks.support.processes import HOST, STOP_SECONDS, free_port
from tests.support.dovecot import PASSWORD

ADMIN_KEY = secrets.token_hex(24)
SECRET = f"whsec_{secrets.token_hex(16)}"
DATABASE_SECONDS = 3
OBJECT_BYTES = 3000


def config(receivers: str, relay: str, imap_port: int, storage: str, version: int) -> str:
    """With short clocks, so that a fault can outlast them and the run still be short."""
    return f"""
database.timeout_seconds = {DATABASE_SECONDS}
database.connections = 6  # After most faults, each must plan all its statements again.
downloads.enabled = false
feed.keep_days = 7
core = {{ function = "soak.ingest", events = ["task.completed"], reads_storage = true }}
rules = [{{ when = "'{FOR_A_WORKER}' in subject", worker = "support" }}]

{storage}
[workers]
research = {{ lease_seconds = 10, max_attempts = 50, flow = "external" }}

[workers.support]
lease_seconds = 10
max_attempts = 50
delegates_to = ["research"]
execute_url = "{receivers}/execute?version={version}"
secret = "{SECRET}"

[subscriptions.audit]
url = "{receivers}/events"
secret = "{SECRET}"
events = ["task.created", "task.completed"]

[sources]
email = {{ type = "email", addresses = ["help@example.com"], relay = "{relay}" }}
github = {{ type = "github", secret = "{SECRET}", token = "soak", api_url = "{receivers}" }}
webhook = {{ type = "webhook", secret = "{SECRET}" }}
version-{version} = {{ type = "webhook", secret = "{SECRET}" }}

[sources.mailbox]
type = "email"
addresses = ["box@example.com"]
reply_all = true
relay = "{relay}"

[sources.mailbox.mailbox]
url = "imap://{HOST}:{imap_port}"
username = "help@example.com"
password = "{PASSWORD}"
since = 2020-01-01

[sources.slack]
type = "slack"
secret = "{SECRET}"
channels = ["*"]
bot_token = "xoxb-soak"
api_url = "{receivers}/slack"
"""


class Node:
    def __init__(self, home: Path, settings: str, database_url: str, processes: int, acknowledge_early: bool) -> None:
        home.mkdir()
        self._config = home / "taskgate.toml"
        self._config.write_text(settings)
        self.name, self.log = home.name, home / "log"
        self.smtp_port, http = free_port(), f"{HOST}:{free_port()}"
        self.url = f"http://{http}"
        program = [sys.executable, "-m", "benchmarks.soak.acknowledge_early"] if acknowledge_early else [TASKGATE]
        self._command = [*program, "serve", "--config", str(self._config), "--data-dir", str(home / "data")]
        self._command += ["--http", http, "--smtp", f"{HOST}:{self.smtp_port}", "--database-url", database_url]
        self._command += ["--processes", str(processes)]
        self._process: asyncio.subprocess.Process | None = None

    async def start(self) -> None:
        env = {name: value for name, value in os.environ.items() if not name.startswith("TASKGATE_")}
        with self.log.open("ab") as log:
            self._process = await asyncio.create_subprocess_exec(
                *self._command, env=env | {"TASKGATE_ADMIN_KEY": ADMIN_KEY}, stdout=log, stderr=log
            )

    def reload(self, settings: str) -> None:
        self._config.write_text(settings)
        self._process.send_signal(signal.SIGHUP)

    def children(self) -> list[int]:
        """Those that answer on its ports."""
        return [pid for pid in family(self._process.pid) if b"gateway.processes" in _command_of(pid)]

    def require_alive(self) -> None:
        if self._process and self._process.returncode is not None:
            raise BenchmarkError(f"{self.name} exited by itself:\n{self.log.read_text()[-2000:]}")

    async def stop(self, how: signal.Signals = signal.SIGKILL) -> int | None:
        process, self._process = self._process, None
        if not process or process.returncode is not None:
            return process.returncode if process else None
        process.send_signal(how)
        try:
            return await asyncio.wait_for(process.wait(), STOP_SECONDS)
        except TimeoutError:
            process.kill()
            return await process.wait()

    def resident_mib(self) -> float:
        """Of all its processes."""
        return sum(map(resident_mib, family(self._process.pid))) if self._process else 0


def _command_of(pid: int) -> bytes:
    with suppress(FileNotFoundError, ProcessLookupError):  # it has just ended
        return Path(f"/proc/{pid}/cmdline").read_bytes()
    return b""
