from itertools import permutations

import pytest

from tests.support.github import ISSUE, REPOSITORY, event
from tests.support.waiting import until

UPLOAD = "https://github.com/user-attachments/assets/0a1b"
SOURCE = '[sources.gh]\ntype = "github"\nsecret = "s"\n'


async def test_one_task_and_one_file_in_any_order(gateway):
    for number, order in enumerate(permutations(["opened", "labeled", "assigned"])):
        item = {"number": number, "body": f"![x]({UPLOAD})", "labels": [{"name": "P1"}]}
        (task_id,) = {(await gateway.deliver("repo", event(action, item=item)))["task_ids"][0] for action in order}
        task = await gateway.task(task_id)
        assert (task["author"]["id"], task["priority"], len(task["attachments"])) == ("ana", "high", 1)
        assert not any(update["attachments"] for update in await gateway.updates(task_id))


@pytest.mark.parametrize("step", [1, -1])
async def test_a_task_follows_a_transfer_and_a_rename(gateway, db, step):
    task = await gateway.created(await gateway.deliver("repo", event("opened")))
    new, there = ISSUE | {"number": 2}, {"id": 9, "full_name": "acme/api"}
    left = event("transferred", changes={"new_issue": new, "new_repository": there})
    came = event("opened", item=new, repository=there, changes={"old_issue": ISSUE, "old_repository": REPOSITORY})
    for payload in [left, came][::step]:
        assert (await gateway.deliver("repo", payload))["task_ids"] == [task["id"]]
        assert (await gateway.task(task["id"]))["external_id"] == "acme/api#2"
    renamed = there | {"full_name": "acme/core"}
    await gateway.deliver("repo", event("created", item=new, repository=renamed, comment={"body": "Hi"}))
    assert (await gateway.task(task["id"]))["external_id"] == "acme/core#2"
    assert await db.value("SELECT origin::jsonb->>'repository' FROM taskgate.tasks") == "acme/core"


async def test_a_reply_goes_to_where_a_commented_issue_was_transferred(start):
    node = await start(f'{SOURCE}token = "t"\napi_url = "http://127.0.0.1:1"\nworker = "support"')
    task = await node.created(await node.deliver("gh", event("opened")))
    await node.deliver("gh", event("created", comment={"body": "This belongs elsewhere."}))
    changes = {"new_issue": ISSUE | {"number": 2}, "new_repository": {"id": 9, "full_name": "acme/api"}}
    await node.deliver("gh", event("transferred", changes=changes))
    assert (await node.submitted(task, reply="Fixed."))["result"]["recipients"] == ["acme/api#2"]


@pytest.mark.parametrize("when", ["", 'when = "true"'])
async def test_only_a_review_that_asks_for_something_opens_a_follow_up(start, when):
    node = await start(f'{SOURCE}on_close = "cancel"\n{when}')
    for action in ("opened", "closed"):
        await node.deliver("gh", event(action, "pull_request"))
    review = {"state": "approved", "body": None, "user": {"login": "bo"}}
    assert (await node.deliver("gh", event("submitted", "pull_request", review=review)))["outcome"] == "ignored"
    review["state"] = "changes_requested"
    task = await node.created(await node.deliver("gh", event("submitted", "pull_request", review=review)))
    assert task["body"].startswith("bo requested changes.")


async def test_the_token_stays_with_its_own_host(start, service):
    storage = f"localhost:{service.port}"
    service.answers("/user-attachments/files/1/a.log", {"status": 302, "headers": {"Location": f"http://{storage}/a"}})
    service.answers("/a", {"body": b"log"})
    service.answers("/user-attachments/files/2/b.log", {"status": 404})
    downloads = f'[downloads]\nallow_hosts = ["127.0.0.1:{service.port}", "{storage}"]'
    node = await start(f'{SOURCE}token = "t"\napi_url = "{service.url}/api/v3"\n{downloads}')
    body = f"[a]({service.url}/user-attachments/files/1/a.log), {service.url}/user-attachments/files/2/b.log."
    task = await node.created(await node.deliver("gh", event("opened", item={"body": body})))

    async def settled():
        states = [file["status"] for file in (await node.task(task["id"]))["attachments"]]
        return "pending" not in states and states

    assert await until(settled) == ["stored", "unavailable"]
    assert service.at("/user-attachments/files/1/a.log")[0].headers["Authorization"] == "Bearer t"
    assert "Authorization" not in service.at("/a")[0].headers
