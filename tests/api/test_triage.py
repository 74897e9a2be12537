import asyncio
import json

import pytest

from tests.support.gateway import ADMIN_KEY, CONFIG, letter


def edit(gateway, task, expect=200, **fields):
    return gateway.call("PATCH", f"/v1/tasks/{task['id']}", fields, expect=expect)


async def mailed(gateway, *arguments, **headers):
    return await gateway.created(await gateway.mail(letter(*arguments, **headers)))


async def test_an_edit_is_recorded_and_found(gateway):
    task, other = await mailed(gateway), await gateway.create()
    await edit(gateway, task, subject=" Late\nparcel ", priority="High", labels=["a", "b", "a"], owner="Lea")
    await edit(gateway, task, priority="high", subject=None)
    [note] = await gateway.updates(task["id"], "note")
    assert {name: each["to"] for name, each in note["metadata"]["changed"].items()} == {
        "subject": "Late parcel",
        "priority": "high",
        "labels": ["a", "b"],
        "owner": "Lea",
    }
    for filters in (
        {"label": ["b", "z"]},
        {"owner": "Lea"},
        {"author": "ANA@example.org"},
        {"author": ["ana@example.org", "x"]},
        {"q": "parcel"},
        {"created_before": other["created_at"]},
        {"owned": "true", "created_after": "2020-01-01"},
    ):
        assert [each["id"] for each in await gateway.tasks(**filters)] == [task["id"]], filters
    await gateway.steer(task, "complete")
    assert (follow_up := await mailed(gateway, In_Reply_To=f"<{task['external_id']}>"))["owner"] == "Lea"
    assert (await edit(gateway, follow_up, owner=None))["owner"] is None
    for wrong in ({"subject": " "}, {"priority": "soon"}, {"worker": "support"}):
        await edit(gateway, task, 422, **wrong)


async def test_a_merge_brings_the_words_and_files_and_later_input_follows_a_chain(gateway):
    first = await mailed(gateway, "First words", [("a.txt", b"a")], Message_ID="<1@x>")
    second, third = await mailed(gateway), await gateway.create(worker="support")
    await gateway.steer(first, "notes", body="A note")
    merged = await gateway.steer(first, "merge", into=second["id"])
    assert (merged["status"], merged["merged_into"]) == ("CANCELLED", second["id"])
    assert (await gateway.mail(letter("Later words", In_Reply_To="<1@x>")))["task_ids"] == [second["id"]]
    assert not (await gateway.task(second["id"]))["needs_attention"]
    await gateway.steer(second, "merge", into=third["id"])
    assert (await gateway.mail(letter(In_Reply_To="<1@x>")))["task_ids"] == [third["id"]]
    seen = json.dumps((await gateway.claim(third)).claim)
    assert all(text in seen for text in ("First words", "a.txt", "A note", "Later words"))
    await gateway.steer(first, "retry", 409)


async def test_a_merge_withholds_trust_and_outdates_a_draft(start):
    gateway = await start(config=CONFIG.replace("[workers.support]", '[workers.support]\nauto_execute = "trusted"'))
    kept = await gateway.create(worker="support")
    await gateway.steer(await mailed(gateway), "merge", into=kept["id"])
    kept = await gateway.submitted(kept)
    await gateway.steer(await mailed(gateway), "merge", into=kept["id"])
    assert kept["status"] == "PENDING_APPROVAL"
    await gateway.steer(kept, "approve", 409)


async def test_what_cannot_be_merged(gateway):
    task, ended = await gateway.create(worker="support"), await gateway.create()
    subtask = await (await gateway.claim(task)).delegate()
    await gateway.steer(ended, "complete")
    for merged, into, status in ((task, task, 422), (task, subtask, 422), (subtask, task, 422), (task, ended, 409)):
        await gateway.steer(merged, "merge", status, into=into["id"])


async def test_of_two_opposite_merges_one_wins(gateway):
    a, b = await gateway.create(), await gateway.create()
    calls = [gateway.steer(one, "merge", into=other["id"]) for one, other in ((a, b), (b, a))]
    await asyncio.gather(*calls, return_exceptions=True)
    assert sorted(task["status"] for task in await gateway.tasks()) == ["CANCELLED", "CREATED"]


async def test_a_merged_message_that_nobody_saw_opens_a_flagged_follow_up(gateway):
    run = await gateway.claim(kept := await mailed(gateway))
    await gateway.steer(await mailed(gateway, "Unseen", From="bo@example.net"), "merge", into=kept["id"])
    await run.do("fail", error="No")
    [follow_up] = await gateway.tasks(status="QUEUED")
    assert (follow_up["body"].strip(), follow_up["needs_attention"]) == ("Unseen", True)


async def test_erasing_a_merged_task_reaches_a_follow_up_and_where_that_was_merged_to(gateway, db):
    run = await gateway.claim(kept := await mailed(gateway))
    merged = await mailed(gateway, "secret", [("a.txt", b"secret")], From="bo@example.net", Message_ID="<1@x>")
    await gateway.mail(letter("secret too", From="bo@example.net", In_Reply_To="<1@x>"))
    await gateway.steer(merged, "merge", into=kept["id"])
    await run.do("fail", error="No")
    [follow_up] = await gateway.tasks(status="QUEUED")
    await gateway.steer(follow_up, "merge", into=(await mailed(gateway))["id"])
    await gateway.call("DELETE", f"/v1/tasks/{merged['id']}", expect=204)
    for rows in ("tasks t WHERE t::text LIKE '%secret%'", "updates u WHERE u::text LIKE '%secret%'", "blobs"):
        assert await db.count(rows) == 0, rows


async def test_a_kept_and_a_merged_task_can_be_erased_at_the_same_moment(gateway, db):
    kept, merged = await mailed(gateway), await mailed(gateway)
    await gateway.steer(merged, "merge", into=kept["id"])
    erasures, admin = [], {"Authorization": f"Bearer {ADMIN_KEY}"}
    async with db.holding("SELECT pg_advisory_xact_lock(hashtext('taskgate'), 2)"):  # as the indexer does
        for task in (kept, merged):
            erasures.append(asyncio.create_task(gateway.request("DELETE", f"/v1/tasks/{task['id']}", None, admin)))
            await db.until_blocked(len(erasures))
    assert [answer.status for answer in await asyncio.gather(*erasures)] == [204, 404]
    assert await db.count("tasks") == 0


@pytest.mark.parametrize("erased", ["kept", "merged"])
async def test_erasing_either_task_leaves_nothing_of_the_merged_one(gateway, db, erased):
    tasks = {"kept": await mailed(gateway)}
    tasks["merged"] = await mailed(gateway, "secret", [("a.txt", b"secret")], Subject="secret", Message_ID="<1@x>")
    await gateway.steer(tasks["merged"], "merge", into=tasks["kept"]["id"])
    await gateway.mail(letter("secret too", In_Reply_To="<1@x>"))
    await gateway.call("DELETE", f"/v1/tasks/{tasks[erased]['id']}", expect=204)
    for rows in (
        "tasks t WHERE t::text LIKE '%secret%'",
        "updates u WHERE u::text LIKE '%secret%'",
        "blobs",
        "deliveries WHERE position('secret' IN raw) > 0",
    ):
        assert await db.count(rows) == 0, rows
    assert len(await gateway.tasks()) == (erased == "merged")


async def test_a_submitter_reads_nothing_that_was_merged_into_its_task(gateway):
    key = await gateway.key("submitter")
    own = await gateway.call("POST", "/v1/tasks", {"subject": "Mine"}, key=key, expect=201)
    await gateway.steer(await mailed(gateway, "secret"), "merge", into=own["id"])
    page = await gateway.request("GET", f"/tasks/{own['id']}", headers=await gateway.cookie(key))
    assert "secret" not in json.dumps(await gateway.get(f"/v1/tasks/{own['id']}/updates", key=key)) + page.body.decode()


async def test_a_blocked_sender_is_ignored_in_its_source_until_unblocked(gateway):
    task = await mailed(gateway, From="spam@example.net", Message_ID="<1@x>")
    await gateway.mail(letter(From="spam@example.net", In_Reply_To="<1@x>"))
    assert (await gateway.steer(task, "spam", block_sender=True))["status"] == "CANCELLED"
    ignored = [await gateway.mail(letter(From="SPAM@example.net", **more)) for more in ({}, {"In_Reply_To": "<1@x>"})]
    assert {(each["outcome"], each["reason"]) for each in ignored} == {("ignored", "its sender is blocked")}
    assert len(await gateway.tasks()) == 1
    await mailed(gateway)
    [blocked] = (await gateway.get("/v1/blocked-senders"))["items"]
    assert (blocked["sender"], blocked["source_name"]) == ("spam@example.net", "helpdesk")
    await gateway.call("DELETE", f"/v1/blocked-senders/{blocked['id']}", expect=204)
    await gateway.created(await gateway.call("POST", f"/v1/deliveries/{ignored[0]['id']}/replay"))


async def test_an_author_that_stands_for_many_is_not_blocked(start):
    gateway = await start(config=CONFIG.replace('type = "email"', 'type = "email"\nstaff = ["*@example.com"]'))
    for task in (
        await gateway.created(await gateway.deliver("hook", {"subject": "Down"})),
        await gateway.create(),
        await mailed(gateway, From="form@shop.example", Reply_To="ana@example.org"),
        await mailed(gateway, From="all@lists.example", List_Post="<mailto:all@lists.example>"),
        await mailed(gateway, From="lea@example.com"),
    ):
        await gateway.steer(task, "spam", 422, block_sender=True)
        assert (await gateway.task(task["id"]))["phase"] == "queued"
