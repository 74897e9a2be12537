import json
from dataclasses import replace

import pytest
from pydantic import ValidationError

from adapters.webhook import WebhookAdapter
from adapters.webhook.attachments import read_attachments
from gateway.adapter import Malformed, Unauthorized
from gateway.adapter.conformance import NOW, AdapterConformance, example_adapter
from gateway.model import File, Request

FORM = "application/x-www-form-urlencoded"


def source(**settings):
    return example_adapter(WebhookAdapter, "webhook", **settings)


def read(payload, headers=None, **settings):
    body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    (item,) = source(**settings).normalize(Request(body, {"content-type": "application/json", **(headers or {})}))
    return item


class TestTokenAuth(AdapterConformance):
    @pytest.fixture(params=["bearer", "basic"])
    def adapter(self, request):
        return source(auth=request.param)


@pytest.mark.parametrize("settings", [{"secret": []}, {"secret": "plain"}, {"auth": "none"}])
def test_a_secret_must_fit_its_auth(settings):
    with pytest.raises(ValidationError) as error:
        source(**settings)
    assert error.value.errors()[0]["loc"] == ("secret",)


def test_an_old_secret_still_signs_but_not_another_body_or_a_stale_one():
    request = source(secret="whsec_b2xk").sample(None, NOW)
    adapter = source(secret=["whsec_bmV3", "whsec_b2xk"])
    adapter.verify(request, NOW)
    with pytest.raises(Unauthorized, match="does not match"):
        adapter.verify(replace(request, body=b"{}"), NOW)
    with pytest.raises(Unauthorized, match="clock"):
        adapter.verify(request, NOW + 301)


def test_default_fields_in_any_case():
    item = read({"Title": "Refund", "TEXT": "Now", "External_ID": 42, "priority": "High", "labels": "a, b"})
    assert (item.subject, item.body, item.priority, item.labels) == ("Refund", "Now", "high", ["a", "b"])
    assert (item.external_id, item.conversation_keys) == ("42", ["42"])


def test_an_unknown_payload_is_the_body():
    assert "boiler" in read({"sensor": "boiler", "attachments": [{"color": "red"}]}).body
    assert read({"subject": "Only", "body": None}).body == ""


@pytest.mark.parametrize("body", [b"title=Hi+there", b'{"title": "Hi there"}'])
def test_forms_and_json_labelled_as_one(body):
    assert read(body, {"content-type": FORM}).subject == "Hi there"


def test_plain_text_in_its_charset():
    assert read(b"[1] K\xf6ln", {"content-type": "text/plain; charset=latin1"}).body == "[1] Köln"


def test_what_counts_as_a_repeat():
    assert read({"subject": "a"}).dedupe_key is None
    assert read({"a": 1}, {"idempotency-key": '"k"'}).dedupe_key == read({}, {"idempotency-key": "k"}).dedupe_key
    assert read({"external_id": 1, "a": 1}).dedupe_key == read({"a": 1, "external_id": 1}).dedupe_key
    assert read({"external_id": 1, "a": 1}).dedupe_key != read({"external_id": 1, "a": 2}).dedupe_key


def test_a_cloudevent_is_the_same_in_both_modes():
    event = {"id": "1", "source": "/shop", "data": {"subject": "Refund"}}
    structured = read(event, {"content-type": "application/cloudevents+json"})
    assert structured == read(event["data"], {"ce-id": "1", "ce-source": "%2Fshop"})
    assert structured.subject == "Refund"


def test_no_conversation_from_a_delivery_id_or_without_auth():
    item = read({}, {"webhook-id": "msg_1"})
    assert (item.external_id, item.conversation_keys) == ("msg_1", [])
    assert read({"external_id": "1"}, auth="none", secret=[]).conversation_keys == []


def test_attachments():
    given = [{"filename": "a.txt", "content_base64": "aG\nk"}, {"url": "https://example.com/b%20c.pdf?x=1"}]
    assert read({"attachments": given}).files == [File("a.txt", content=b"hi"), File("b c.pdf", url=given[1]["url"])]


@pytest.mark.parametrize("value", ["a", [1], [{"filename": "a"}], [{"content_base64": "é!"}], [{"url": "a.txt"}]])
def test_bad_attachments_are_named(value):
    with pytest.raises(Malformed, match="attachments"):
        read_attachments(value)
