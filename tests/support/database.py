import asyncio
from contextlib import asynccontextmanager, suppress
from urllib.parse import parse_qs, urlsplit

import asyncpg

from tests.support.waiting import until

NO_TRANSACTION = b"Z\0\0\0\5I"  # the end of the server's answer when it has committed
ROWS_READ = "SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables"


def with_name(url, name):
    return urlsplit(url)._replace(path=f"/{name}").geturl()


class Database:
    """A test's own view of its database."""

    def __init__(self, url):
        self.url = url

    async def __aenter__(self):
        self.pool = await asyncpg.create_pool(self.url, min_size=0, max_size=4)
        self.execute, self.fetch, self.value = self.pool.execute, self.pool.fetch, self.pool.fetchval
        return self

    async def __aexit__(self, *_):
        self.pool.terminate()

    async def count(self, table):
        return await self.value(f"SELECT count(*) FROM taskgate.{table}")

    async def major(self):
        return int(await self.value("SHOW server_version_num")) // 10000

    async def dump(self):
        programs = await self.value("SELECT setting FROM pg_config WHERE name = 'BINDIR'")
        process = await asyncio.create_subprocess_exec(f"{programs}/pg_dump", self.url, stdout=asyncio.subprocess.PIPE)
        dumped, _ = await process.communicate()
        assert process.returncode == 0
        return dumped.decode()

    @asynccontextmanager
    async def holding(self, statement):
        """Keeps the locks that a statement takes until the block ends."""
        async with self.pool.acquire() as connection, connection.transaction():
            await connection.execute(statement)
            yield

    async def until_blocked(self, sessions=1):
        query = """SELECT count(*) >= $1 FROM pg_stat_activity
                   WHERE datname = current_database() AND wait_event_type = 'Lock'"""
        await until(lambda: self.value(query, sessions))


class Link:
    """A TCP path to the database that a test can cut or freeze."""

    def __init__(self, url, tls=None):
        self._tls = tls
        self._parts = urlsplit(url)
        self._socket = parse_qs(self._parts.query)["host"][0] + "/.s.PGSQL.5432"
        self._writers = set()
        self.state = "up"  # or "down", or "frozen"
        self.cut_commit_of = None  # the commit of these bytes still happens, while its answer does not arrive

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._connect, "127.0.0.1", 0)
        self.port = self._server.sockets[0].getsockname()[1]
        self.url = f"postgresql://taskgate@127.0.0.1:{self.port}{self._parts.path}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        self.set("down")

    def set(self, state):
        self.state = state
        while state != "frozen" and self._writers:
            self._writers.pop().close()

    async def _connect(self, reader, writer):
        if self.state == "down":
            return writer.close()
        if self._tls:  # PostgreSQL's way to begin it
            await reader.readexactly(8)
            writer.write(b"S")
            try:
                await writer.start_tls(self._tls)
            except OSError:
                return None
        back_reader, back_writer = await asyncio.open_unix_connection(self._socket)
        self._writers |= {writer, back_writer}
        doomed = asyncio.Event()
        await asyncio.gather(self._copy(reader, back_writer, doomed), self._copy(back_reader, writer, doomed))
        return None

    async def _copy(self, reader, writer, doomed):
        with suppress(OSError):
            while data := await reader.read(65536):
                if doomed.is_set() and data.endswith(NO_TRANSACTION):
                    break
                if self.state == "up":
                    writer.write(data)
                if self.cut_commit_of and self.cut_commit_of in data:
                    self.cut_commit_of = None
                    doomed.set()
        writer.close()
