import json
from dataclasses import replace
from urllib.parse import urlencode

import pytest

from adapters.github import GitHubAdapter
from gateway.adapter import Malformed, Unauthorized
from gateway.adapter.conformance import NOW, example_adapter
from gateway.model import Request

ISSUE = {"number": 7, "title": "Crash", "body": "At start.", "state": "open", "user": {"login": "ana"}}


def event(action, **fields):
    repository = {"id": 1, "full_name": "acme/shop"}
    return {"action": action, "issue": ISSUE, "repository": repository, "sender": {"login": "bo"}, **fields}


def read(payload, **settings):
    adapter = example_adapter(GitHubAdapter, "github", **settings)
    body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    result = adapter.normalize(adapter.sample(body, NOW))
    return result[0] if isinstance(result, list) else result


def test_githubs_published_signature():
    adapter = example_adapter(GitHubAdapter, "github", secret=["new", "It's a Secret to Everybody"])
    digest = "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    request = Request(b"Hello, World!", {"x-hub-signature-256": f"sha256={digest}"})
    adapter.verify(request, NOW)
    with pytest.raises(Unauthorized, match="does not match"):
        adapter.verify(replace(request, body=b"Hello"), NOW)


def test_an_opened_issue():
    item = read(event("opened"))
    assert (item.subject, item.body, item.author.id, item.external_id) == ("Crash", "At start.", "ana", "acme/shop#7")
    assert (item.kind, item.is_first) == ("message", True)


def test_a_pull_request_with_no_body_by_a_deleted_user():
    payload = event("opened", pull_request=ISSUE | {"body": None, "user": None})
    del payload["issue"]
    item = read(payload)
    assert (item.event, item.body, item.author.id) == ("pull_request", "", "ghost")


def test_a_form_is_the_same_input_as_its_json():
    assert read(urlencode({"payload": json.dumps(event("opened"), indent=1)}).encode()) == read(event("opened"))


def test_a_label_can_open_the_first_task_of_an_open_item():
    item = read(event("labeled", label={"name": "agent"}))
    assert (item.kind, item.opens_first, item.label, item.actor.id) == ("change", True, "agent", "bo")
    assert (item.opening.body, item.opening.author.id) == ("At start.", "ana")
    assert not read(event("labeled", issue=ISSUE | {"state": "closed"})).opens_first


@pytest.mark.parametrize(
    ("action", "kind", "renames"),
    [("closed", "close", False), ("reopened", "message", False), ("edited", "change", True)],
)
def test_kinds(action, kind, renames):
    item = read(event(action))
    assert (item.kind, item.renames) == (kind, renames)


def test_a_comment_brings_its_item_along_even_after_a_rename():
    comment = {"body": "Me too.", "user": {"login": "bo"}}
    item = read(event("created", comment=comment, repository={"id": 1, "full_name": "acme/store"}))
    assert (item.body, item.conversation_keys) == ("Me too.", read(event("opened")).conversation_keys)
    assert "At start." in item.opening.body
    assert [sender.id for sender in item.opening.quotes] == ["ana"]
    assert read(event("deleted", comment=comment)).kind == "change"


def test_bots_open_nothing_by_default_but_may_close():
    bot = {"login": "tidy[bot]", "type": "Bot"}
    assert "bots = true" in read(event("opened", sender=bot)).reason
    assert read(event("opened", sender=bot), bots=True).kind == "message"
    assert read(event("closed", sender=bot)).kind == "close"


def test_other_events_are_ignored_with_a_reason():
    assert "push" in read({"pusher": {}}).reason


def test_a_missing_field_is_named():
    with pytest.raises(Malformed, match=r"issue\.title"):
        read(event("opened", issue={"number": 1}))
