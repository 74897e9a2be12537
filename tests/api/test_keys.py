import hashlib

import asyncpg
import pytest

NEW = {"name": "Ana", "role": "reviewer"}


async def test_a_key_is_shown_once_and_stored_hashed(gateway, db):
    issued = await gateway.call("POST", "/v1/keys", NEW, expect=201)
    key = issued.pop("key")
    assert (await gateway.get("/v1/keys"))["items"] == [issued]
    connection = await asyncpg.connect(db.url)
    row = await connection.fetchrow("SELECT hash, k::text AS whole FROM taskgate.keys k")
    await connection.close()
    assert row["hash"] == hashlib.sha256(key.encode()).digest()
    assert key.removeprefix("tg_") not in row["whole"]


async def test_a_revoked_key_stops_working_on_every_node(start):
    nodes = [await start(), await start()]
    issued = await nodes[0].call("POST", "/v1/keys", NEW, expect=201)
    for node in nodes:
        await node.get("/v1/tasks", key=issued["key"])
    await nodes[0].call("DELETE", f"/v1/keys/{issued['id']}", expect=204)
    for node in nodes:
        await node.get("/v1/tasks", key=issued["key"], expect=401)
        assert (await node.get("/v1/keys"))["items"] == []


@pytest.mark.parametrize("wrong", [{"role": "worker"}, {"role": "worker", "worker": "nobody"}, {"worker": "support"}])
async def test_only_a_worker_key_names_a_worker_and_it_must_exist(gateway, wrong):
    assert (await gateway.call("POST", "/v1/keys", NEW | wrong, expect=422))["detail"].startswith("worker:")
