import json

import pytest

from tests.support.command import taskgate
from tests.support.gateway import ADMIN_KEY


@pytest.mark.slow
async def test_a_key_is_created_listed_and_revoked(gateway, folder):
    async def keys(*arguments):
        return (await taskgate(folder, "keys", *arguments, TASKGATE_URL=gateway.url, TASKGATE_KEY=ADMIN_KEY)).out

    key = (await keys("create", "bot", "--worker", "support")).strip()
    await gateway.call("POST", "/v1/claims", key=key, expect=204)
    (listed,) = json.loads(await keys("--json"))["items"]
    assert (listed["name"], listed["role"]) == ("bot", "worker")
    assert "revoked" in await keys("revoke", listed["id"])
    await gateway.get("/v1/tasks", key=key, expect=401)
