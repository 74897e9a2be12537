"""Runs the commands of docs/operations.md as they are written there."""

import asyncio
import json
import os
import re
import shutil
from pathlib import Path

import pytest

from gateway.postgres.programs import find_programs
from tests.support.command import serving, taskgate
from tests.support.gateway import letter

MANUAL = Path(__file__).parents[2] / "docs/operations.md"


async def follow(heading, folder, user=None, **variables):
    commands = re.search(rf"### {heading}\n.*?```sh\n(.*?)```", MANUAL.read_text(), re.S)[1]
    env = {"PATH": f"{await find_programs()}:{os.environ['PATH']}", "DATA": str(folder / "data"), **variables}
    process = await asyncio.create_subprocess_exec("sh", "-ec", commands, cwd=folder, env=env, user=user)
    return await process.wait()


async def tasks(folder):
    return json.loads((await taskgate(folder, "tasks", "--json")).out)["items"]


@pytest.fixture
async def saved(folder):
    """The tasks of an embedded database that is now gone, but for its dump."""
    (folder / "mail.eml").write_bytes(letter("Grüße", files=[("scan.bin", bytes(range(256)))]))
    async with serving(folder):
        await taskgate(folder, "send", "email", "mail.eml")
        assert await follow("Back up the embedded database", folder) == 0
        before = await tasks(folder)
    shutil.rmtree(folder / "data/postgres")
    assert [file["status"] for task in before for file in task["attachments"]] == ["stored"]
    return before


@pytest.mark.slow
async def test_a_dump_restores_to_the_embedded_database(folder, saved):
    await taskgate(folder, "migrate")
    (folder / "taskgate.dump").chmod(0o644)
    assert await follow("Restore to the embedded database", folder, (folder / "data/postgres").stat().st_uid) == 0
    async with serving(folder):
        assert (await taskgate(folder, "send", "email", "mail.eml")).status == 0  # a repeat, so no new task
        assert await tasks(folder) == saved


@pytest.mark.slow
async def test_a_dump_moves_to_an_outside_database_and_on_from_there(folder, saved, new_database):
    first, second = await new_database("template0"), await new_database("template0")
    assert await follow("Restore to an outside database", folder, TASKGATE_DATABASE_URL=first.url) == 0
    assert await follow("Back up an outside database", folder, TASKGATE_DATABASE_URL=first.url) == 0
    assert await follow("Restore to an outside database", folder, TASKGATE_DATABASE_URL=second.url) == 0
    assert await follow("Restore to an outside database", folder, TASKGATE_DATABASE_URL=second.url) == 1
    async with serving(folder, "--database-url", second.url):
        assert await tasks(folder) == saved
    assert await second.count("blobs") == await first.count("blobs") > 0
