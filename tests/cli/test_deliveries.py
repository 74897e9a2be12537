import json

from tests.support.command import taskgate
from tests.support.gateway import ADMIN_KEY

SOURCE = '[sources.shop]\ntype = "webhook"\nauth = "none"\nsubject = "Refund {{ payload.%s }}"'


async def test_what_failed_is_replayed_once_after_the_config_is_fixed(start, folder):
    broken, fixed = await start(SOURCE % "order"), await start(SOURCE % "number")
    receipts = [await broken.deliver("shop", {"number": number}) for number in (1, 2)]
    assert all(receipt["outcome"] == "failed" and "order" in receipt["reason"] for receipt in receipts)

    async def replay(node, *what):
        ended = await taskgate(
            folder, "deliveries", "replay", *what, "--json", TASKGATE_URL=node.url, TASKGATE_KEY=ADMIN_KEY
        )
        return [row["outcome"] for row in json.loads(ended.out)]

    assert await replay(broken, "--failed") == ["failed", "failed"]
    assert await replay(fixed, "--failed") == ["created", "created"]
    assert await replay(fixed, "--failed") == []
    assert await replay(fixed, receipts[0]["delivery_id"]) == ["duplicate"]
    assert [task["subject"] for task in await fixed.tasks()] == ["Refund 2", "Refund 1"]
