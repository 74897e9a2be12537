import pytest

from tests.support.gateway import ADMIN_KEY


async def test_an_idempotency_key_gives_the_same_task_for_the_same_body(gateway):
    async def create(body, key, expect=201):
        return await gateway.call("POST", "/v1/tasks", body, headers={"Idempotency-Key": key}, expect=expect)

    first = await create({"subject": "A", "body": "b"}, "k")
    assert await create({"body": "b", "subject": "A"}, '"k"') == first
    assert "another body" in (await create({"subject": "B"}, "k", expect=422))["detail"]


async def test_a_subtasks_key_is_scoped_to_its_parent(gateway):
    parents = [await gateway.create(priority="high"), await gateway.create()]
    children = [
        await gateway.call(
            "POST", f"/v1/tasks/{p['id']}/subtasks", {"subject": "Part"}, headers={"Idempotency-Key": "k"}, expect=201
        )
        for p in (parents[0], parents[0], parents[1])
    ]
    assert children[0]["id"] == children[1]["id"] != children[2]["id"]
    assert (children[0]["source"], children[0]["priority"]) == ("delegation", "high")


async def test_the_limits_of_delegation(start):
    gateway = await start("[limits]\ndelegation_depth = 1\nsubtasks = 1")

    async def delegate(parent, expect):
        return await gateway.call("POST", f"/v1/tasks/{parent['id']}/subtasks", {"subject": "Part"}, expect=expect)

    child = await delegate(root := await gateway.create(), 201)
    assert "limits.subtasks" in (await delegate(root, 422))["detail"]
    assert "limits.delegation_depth" in (await delegate(child, 422))["detail"]


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({}, "subject"),
        ({"subject": " "}, "subject"),
        ({"subject": "x", "worker": "nobody"}, "worker"),
        ({"subject": "x", "attachments": [{"filename": "a", "content_base64": "*"}]}, "base64"),
    ],
)
async def test_a_bad_body_names_its_field(gateway, body, named):
    assert named in (await gateway.call("POST", "/v1/tasks", body, expect=422))["detail"]


async def test_pages_go_from_newest_to_oldest(gateway):
    for number in range(5):
        await gateway.create(f"Task {number}")
    seen, cursor = [], ""
    while cursor is not None:
        page = await gateway.get("/v1/tasks", limit=2, cursor=cursor)
        seen, cursor = [*seen, [task["subject"][-1] for task in page["items"]]], page["next_cursor"]
    assert seen == [["4", "3"], ["2", "1"], ["0"]]


async def test_filters(gateway):
    wanted = await gateway.create("Überweisung fehlt", worker="research", external_id=42, priority="HIGH")
    await gateway.deliver("hook", {"subject": "Other"})
    for query in (
        {"source": "manual"},
        {"source_name": "manual"},
        {"external_id": "42"},
        {"status": "assigned"},
        {"worker": "research"},
        {"priority": "high"},
        {"q": "überweisung"},
    ):
        assert [task["id"] for task in await gateway.tasks(**query)] == [wanted["id"]], query
    assert await gateway.tasks(q="%") == await gateway.tasks(q="' OR 1=1 --") == []
    await gateway.call("GET", "/v1/tasks", stauts="QUEUED", expect=422)


async def test_an_attachment_is_served_as_a_download(gateway):
    file = {"filename": 'a"b.html', "content_type": "text/html", "content_base64": "PGI+"}
    path = f"/v1/attachments/{(await gateway.create(attachments=[file]))['attachments'][0]['id']}"
    assert (await gateway.request("GET", path)).status == 401
    answer = await gateway.request("GET", path, headers={"Authorization": f"Bearer {ADMIN_KEY}"})
    assert (answer.body, answer.headers["X-Content-Type-Options"]) == (b"<b>", "nosniff")
    assert answer.headers["Content-Disposition"] == "attachment; filename*=UTF-8''a_b.html"
