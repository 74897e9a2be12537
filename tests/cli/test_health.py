import json

from tests.support.command import taskgate
from tests.support.gateway import ADMIN_KEY


async def test_workers_shows_who_has_work_waiting(gateway, folder):
    await gateway.deliver("hook", {"subject": "A question"})
    access = {"TASKGATE_URL": gateway.url, "TASKGATE_KEY": ADMIN_KEY}
    _, support, research = (await taskgate(folder, "workers", **access)).out.splitlines()
    assert support.split()[:2] == ["support", "1"]
    assert support.endswith("has work waiting")
    assert research.endswith("idle")
    listed = json.loads((await taskgate(folder, "workers", "--json", **access)).out)["items"]
    assert [worker["backlog"] for worker in listed] == [1, 0]
