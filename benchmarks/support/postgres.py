"""A PostgreSQL server on loopback that may be crashed."""

import asyncio
import shutil
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from benchmarks.support.errors import BenchmarkError
from benchmarks.support.processes import HOST, free_port
from gateway.postgres import find_programs
from gateway.postgres.account import Account


def url_at(port: int) -> str:
    return f"postgresql://taskgate@{HOST}:{port}/postgres"


class Postgres:
    def __init__(self, programs: Path, home: Path) -> None:
        self._programs, self._account = programs, Account.choose()
        self._account.make_private_folder(home)
        self.home, self.data, self.port = home, home / "data", free_port()
        self.url = url_at(self.port)

    async def create(self, *options: str) -> None:
        await self.run("initdb", "-U", "taskgate", "-A", "trust", "-E", "UTF8", "--no-sync", *options)

    async def start(self, **settings: str) -> None:
        settings |= {"listen_addresses": HOST, "port": str(self.port), "unix_socket_directories": ""}
        with (self.data / "postgresql.conf").open("a") as file:
            file.writelines(f"{name} = '{value}'\n" for name, value in settings.items())
        await self.run("pg_ctl", "start", "-t", "300", "-l", str(self.home / "log"))

    async def crash(self) -> None:
        """Stops with no checkpoint, so that the next start must recover."""
        if (self.data / "postmaster.pid").exists():
            await self.run("pg_ctl", "stop", "-m", "immediate")

    async def remove(self) -> None:
        await self.crash()
        await asyncio.to_thread(shutil.rmtree, self.home)

    async def run(self, program: str, *arguments: str) -> None:
        command = [str(self._programs / program), "-D", str(self.data), *arguments]
        options = self._account.process_options()
        ended = await asyncio.to_thread(subprocess.run, command, capture_output=True, text=True, timeout=310, **options)
        if ended.returncode:
            raise BenchmarkError(f"{program} {' '.join(arguments)} failed: {ended.stderr}")


@asynccontextmanager
async def new_postgres(home: Path) -> AsyncIterator[Postgres]:
    """Neither created nor started yet."""
    initdb = await find_programs() / "initdb"
    server = Postgres(initdb.resolve().parent, home)  # a folder of links may lack the other programs
    try:
        yield server
    finally:
        await server.crash()
