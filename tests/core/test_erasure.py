from tests.support.gateway import letter


async def everything(db):
    tables = await db.fetch("SELECT tablename FROM pg_tables WHERE schemaname = 'taskgate'")
    return repr([await db.fetch(f"TABLE taskgate.{name}") for (name,) in tables])


async def test_erasing_leaves_nothing_that_was_said_and_a_redelivery_revives_nothing(gateway, db):
    private = letter(
        "Zanzibar", files=[("Zanzibar.txt", b"Zanzibar"), ("logo", b"shared")], From="zanzibar@example.org"
    )
    other = await gateway.created(await gateway.mail(letter(files=[("logo", b"shared")])))
    delivery = await gateway.mail(private)
    task = await gateway.created(delivery)
    await (await gateway.claim(task)).delegate("Look up Zanzibar")
    await gateway.call("DELETE", f"/v1/tasks/{task['id']}", expect=204)
    assert (await gateway.mail(private))["outcome"] == "duplicate"
    assert "zanzibar" not in (await everything(db)).lower()
    await gateway.call("GET", f"/v1/deliveries/{delivery['id']}/raw", expect=404)
    assert [each["id"] for each in await gateway.tasks()] == [other["id"]]
    assert await gateway.get(f"/v1/attachments/{other['attachments'][0]['id']}") == b"shared"


async def test_erasing_the_last_open_subtask_wakes_its_parent(gateway):
    run = await gateway.claim(parent := await gateway.create(worker="support"))
    child = await run.delegate()
    await run.do("wait")
    await gateway.call("DELETE", f"/v1/tasks/{child['id']}", expect=204)
    assert (await gateway.task(parent["id"]))["status"] == "QUEUED"


async def test_an_erased_subtask_stays_a_gap_without_its_words(gateway, db):
    run = await gateway.claim(parent := await gateway.create(worker="support"))
    child = await run.delegate("Zanzibar")
    await (await gateway.claim(child)).do("fail", error="Zanzibar")
    await run.do("submit", summary="Done")
    await gateway.call("DELETE", f"/v1/tasks/{child['id']}", expect=204)
    assert (await gateway.task(parent["id"]))["result"]["gaps"][0]["phase"] == "failed"
    assert "Zanzibar" not in await everything(db)


async def test_erasing_a_follow_up_erases_the_input_that_opened_it(gateway):
    run = await gateway.claim(await gateway.created(await gateway.deliver("hook", {"external_id": 1})))
    unseen = await gateway.deliver("hook", {"external_id": 1, "body": "Private"})
    await run.do("fail", error="No")
    await gateway.call("DELETE", f"/v1/tasks/{(await gateway.tasks())[0]['id']}", expect=204)
    await gateway.call("GET", f"/v1/deliveries/{unseen['delivery_id']}/raw", expect=404)
