"""Whatever was accepted can be shown and worked on."""

import json

import pytest

from tests.support.command import taskgate
from tests.support.gateway import ADMIN_KEY, WITH_WAYS_OUT, letter


@pytest.mark.slow
async def test_json_at_the_depth_limit_goes_through_every_command(start, folder):
    gateway = await start(config=WITH_WAYS_OUT)
    env, deep = {"TASKGATE_URL": gateway.url, "TASKGATE_KEY": ADMIN_KEY}, json.loads('{"a": ' * 199 + "1" + "}" * 199)
    for _ in range(2):
        (task_id,) = (await gateway.deliver("hook", {"external_id": "7", "metadata": deep}))["task_ids"]
    await gateway.steer(await gateway.submitted(await gateway.task(task_id), action=deep), "revise", note="Again")
    for command in (["work", "--once", "--worker", "support", "--", "true"], ["tasks"], ["tasks", "show", task_id]):
        assert (await taskgate(folder, *command, **env)).status == 0
    (task,) = json.loads((await taskgate(folder, "tasks", "--json", **env)).out)["items"]
    assert (task["status"], task["metadata"]) == ("PENDING_APPROVAL", deep)
    cookie = await gateway.cookie()
    assert (await gateway.request("GET", f"/tasks/{task_id}", headers=cookie)).status == 200


async def test_text_in_any_script_is_printed_under_an_ascii_locale(gateway, folder):
    env = {
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
        "TASKGATE_URL": gateway.url,
        "TASKGATE_KEY": ADMIN_KEY,
    }
    (folder / "mail.eml").write_bytes(mail := letter(Subject="Grüße, 世界"))
    assert json.loads((await taskgate(folder, "preview", "email", "mail.eml", **env)).out)["subject"] == "Grüße, 世界"
    await gateway.mail(mail)
    assert "Grüße, 世界" in (await taskgate(folder, "tasks", **env)).out


async def test_commands_repeat_filters_name_what_was_read_and_erase_a_delivery(gateway, folder):
    env = {"TASKGATE_URL": gateway.url, "TASKGATE_KEY": ADMIN_KEY}
    await gateway.create()
    receipts = [await gateway.deliver("hook", {"external_id": "7", "body": body}) for body in ("One", "Two")]
    listed = await taskgate(folder, "tasks", "--status", "CREATED", "--status", "QUEUED", "--json", **env)
    assert len(json.loads(listed.out)["items"]) == 2
    cancel = await taskgate(folder, "tasks", "cancel", receipts[0]["task_ids"][0], "--seen-seq", 1, **env)
    assert "a message came after you looked" in cancel.err
    await taskgate(folder, "deliveries", "erase", receipts[0]["delivery_id"], "--yes", **env)
    await gateway.get(f"/v1/deliveries/{receipts[0]['delivery_id']}/raw", expect=404)
