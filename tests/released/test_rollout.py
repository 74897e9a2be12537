"""The real release 0.1, from this repository's history, before and beside the present one."""

import asyncio
import json
import os
import sys
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

import aiohttp
import pytest

from tests.support.command import serving, taskgate
from tests.support.first_release import install_first_release, is_in_history
from tests.support.gateway import ADMIN_KEY, SECRET, Node, Run
from tests.support.waiting import until

CONFIG = f"""
[workers.support]
execute_url = "SERVICE/do"
secret = "{SECRET}"
[sources.hook]
type = "webhook"
auth = "bearer"
secret = "{SECRET}"
worker = "support"
"""


@pytest.fixture(scope="module")
def first_release(tmp_path_factory):
    if not is_in_history():
        pytest.skip("this copy lacks release 0.1's commit")
    return {"PYTHONPATH": str(install_first_release(tmp_path_factory.mktemp("first")))}


@pytest.fixture
def node(folder, service):
    (folder / "taskgate.toml").write_text(CONFIG.replace("SERVICE", service.url))

    @asynccontextmanager
    async def running(**variables):
        variables["TASKGATE_ADMIN_KEY"] = ADMIN_KEY
        async with serving(folder, **variables) as process, aiohttp.ClientSession() as session:
            yield Node.at(process.url, session)

    return running


async def post(node, **fields):
    headers = {"Authorization": f"Bearer {SECRET}", "Content-Type": "application/json"}
    headers["Idempotency-Key"] = fields["subject"]
    while (answer := await node.request("POST", "/in/hook", json.dumps(fields), headers)).status == 503:
        await asyncio.sleep(0.05)
    assert answer.status == 200, answer.body
    return answer.json


async def version_of(node):
    return (await node.get("/openapi.json"))["info"]["version"]


@pytest.mark.parametrize("place", ["data directory", "outside database"])
@pytest.mark.slow
async def test_work_in_progress_goes_on_after_the_upgrade(node, service, first_release, new_database, place):
    database = {"TASKGATE_DATABASE_URL": (await new_database("template0")).url} if place == "outside database" else {}
    service.answers("/do", {"status": 503, "headers": {"Retry-After": "3"}}, {"status": 200})
    async with node(**database, **first_release) as old:
        assert await version_of(old) == "0.1.0"
        running, draft, approved = [await old.created(await post(old, subject=name)) for name in ("A", "B", "C")]
        run, draft = await old.claim(running), await old.submitted(draft, action={"refund": 1})
        await old.steer(await old.submitted(approved, action={"refund": 2}), "approve")
        await until(lambda: service.at("/do"))
    async with node(**database) as new:
        assert await version_of(new) != "0.1.0"
        await new.reaches(approved["id"], "EXECUTED")
        await new.steer(draft, "approve")
        await new.reaches(draft["id"], "EXECUTED")
        assert (await Run(new, run.key, run.claim).do("submit", summary="Done"))["status"] == "PENDING_APPROVAL"
        assert (await post(new, subject="A"))["outcome"] == "duplicate"
    assert [call.json["data"]["task"]["result"]["action"]["refund"] for call in service.at("/do")] == [2, 2, 1]


@pytest.mark.slow
async def test_both_releases_share_a_database_and_lose_and_double_nothing(node, service, first_release, new_database):
    db, sent = await new_database("template0"), []
    async with node(TASKGATE_DATABASE_URL=db.url, **first_release) as old:
        nodes, limit = [old], 10**6

        async def send():
            while (number := len(sent)) < limit:
                sent.append(fields := {"subject": f"Input {number}", "external_id": number // 3})
                await asyncio.gather(*(post(each, **fields) for each in nodes))

        senders = asyncio.gather(*(send() for _ in range(4)))
        async with node(TASKGATE_DATABASE_URL=db.url) as new:  # which migrates under that input
            nodes, limit = [old, new], len(sent) + 150
            await senders
            assert await db.count("tasks") == len({fields["external_id"] for fields in sent})
            assert await db.count("tasks") + await db.count("updates WHERE kind = 'message'") == len(sent)
            for one, other in ((old, new), (new, old)):
                task = await one.created(await post(one, subject=f"Crossing{len(service.at('/do'))}"))
                assert [update["status"] for update in await other.updates(task["id"])] == ["QUEUED"]
                assert [found["id"] for found in await until(partial(other.tasks, q=task["subject"]))] == [task["id"]]
                await one.steer(await other.submitted(task, action={"refund": 1}), "approve")
                await other.reaches(task["id"], "EXECUTED")
    assert len(service.at("/do")) == 2


@pytest.mark.slow
async def test_its_commands_work_a_task_on_the_present_gateway(gateway, folder, first_release):
    variables = first_release | {"TASKGATE_URL": gateway.url, "TASKGATE_KEY": ADMIN_KEY}
    task = await gateway.created(await gateway.deliver("hook"))
    for command in (
        ("work", "--worker", "support", "--once", "--", "echo", "Done"),
        ("tasks", "show", task["id"]),
        ("tasks", "approve", task["id"]),
        *[(listing,) for listing in ("tasks", "deliveries", "sources", "workers", "jobs", "keys")],
    ):
        assert (ended := await taskgate(folder, *command, **variables)).status == 0, ended.err
    await gateway.reaches(task["id"], "EXECUTED")


@pytest.mark.slow
async def test_its_example_adapter_passes_its_own_tests(folder, first_release):
    example = Path(first_release["PYTHONPATH"]).with_name("source-0.1") / "docs/example-adapter"
    install = ["pip", "install", "--quiet", "--no-deps", "--no-build-isolation", "--no-index", "--target", folder]
    env = os.environ | {"PYTHONPATH": str(folder)}
    for command in (install, ["pytest", "-q", "-c", os.devnull, "--rootdir", folder, "-o", "asyncio_mode=auto"]):
        process = await asyncio.create_subprocess_exec(sys.executable, "-m", *command, example, cwd=folder, env=env)
        assert await process.wait() == 0
