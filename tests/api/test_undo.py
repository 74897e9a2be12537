from tests.support.gateway import SECRET, WITH_WAYS_OUT, letter
from tests.support.waiting import until


async def test_an_undone_approval_tells_nobody_and_counts_in_no_report(start, service):
    node = await start(f'[subscriptions.all]\nurl = "{service.url}"\nsecret = "{SECRET}"', WITH_WAYS_OUT)
    task = await node.submitted(await node.created(await node.mail(letter(Message_ID="<1@x>"))), reply="Draft")
    await node.steer(task, "approve", reply="Edit", undo_seconds=60)
    assert "unapprove" in (await node.steer(task, "retry", 409))["detail"]
    await node.mail(letter("Never mind", In_Reply_To="<1@x>"))
    undone = await node.steer(task, "unapprove")
    assert (undone["status"], undone["result"]) == ("PENDING_APPROVAL", task["result"] | {"newer_input": True})
    assert (await node.get(f"/v1/tasks/{task['id']}/replies"))["items"] == []

    async def drained():
        return not (await node.get("/v1/jobs"))["items"]

    await until(drained)
    assert "task.approved" not in [call.json["type"] for call in service.received]
    assert (await node.get("/v1/reports/summary"))["total"]["edited"] == 0


async def test_an_approval_runs_after_its_delay_and_cannot_be_undone_then(start, service):
    node = await start(config=WITH_WAYS_OUT.replace("http://127.0.0.1:1", service.url))
    service.answers("/", {"status": 503})
    task = await node.submitted(await node.create(worker="support"), action=1)
    await node.steer(task, "approve", undo_seconds=0.2)
    await until(lambda: service.received)
    assert "too late" in (await node.steer(task, "unapprove", 409))["detail"]
