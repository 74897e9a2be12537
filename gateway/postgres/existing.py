"""Reaches an embedded database that is there already, and never creates one."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from gateway.errors import NotFound
from gateway.postgres.account import Account
from gateway.postgres.cluster import Cluster
from gateway.postgres.folders import socket_folder
from gateway.postgres.locks import open_private, try_lock
from gateway.postgres.server import embedded_postgres


@asynccontextmanager
async def existing_postgres(data_dir: Path) -> AsyncIterator[str]:
    """Yields its URL. If no `serve` is running it, it runs for the length of the block."""
    path = data_dir.resolve() / "postgres"
    if not (path / "PG_VERSION").exists():
        raise NotFound(f"there is no database in {data_dir}")
    with open_private(path.with_name("serve.lock")) as lock:
        is_stopped = try_lock(lock)
    if is_stopped:
        async with embedded_postgres(data_dir) as url:
            yield url
    else:
        account = Account.choose(path)
        yield Cluster(path, socket_folder(path, account), programs=Path(), account=account).url
