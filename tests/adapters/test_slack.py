import json
from uuid import uuid4

import pytest
from slack_sdk.signature import SignatureVerifier

from adapters.slack import SlackAdapter
from gateway.adapter import Unauthorized
from gateway.adapter.conformance import NOW, example_adapter
from gateway.model import Receipt, Request

ADAPTER = example_adapter(SlackAdapter, "slack", channels=["C1"], secret="signing")


def read(**fields):
    event = {"type": "message", "channel": "C1", "user": "U1", "ts": "1.10", "text": "VPN down", **fields}
    payload = {"type": "event_callback", "event": event, "authorizations": [{"user_id": "UBOT", "is_bot": True}]}
    result = ADAPTER.normalize(Request(json.dumps(payload).encode()))
    return result[0] if isinstance(result, list) else result


def test_signatures_agree_with_slacks_library_and_expire():
    request = ADAPTER.sample(None, NOW)
    expected = SignatureVerifier("signing").generate_signature(timestamp=str(int(NOW)), body=request.body)
    assert request.headers["x-slack-signature"] == expected
    with pytest.raises(Unauthorized, match="clock"):
        ADAPTER.verify(request, NOW + 301)


def test_url_verification_is_answered():
    request = Request(b'{"type": "url_verification", "challenge": "abc"}')
    receipt = Receipt(outcome="ignored", delivery_id=uuid4(), task_ids=[], reason=ADAPTER.normalize(request).reason)
    assert ADAPTER.answer(request, receipt) == {"challenge": "abc"}


def test_a_message_and_its_twin():
    item = read(text="<@UBOT> see <https://example.com/?a&amp;b|the log>\nx &amp;lt; 3")
    assert item.body == "@UBOT see [the log](https://example.com/?a&b)\nx &lt; 3"
    assert (item.external_id, item.mentioned) == ("C1:1.10", True)
    assert item.dedupe_key == read(type="app_mention").dedupe_key


def test_a_reply_in_an_unmonitored_channel_only_joins():
    assert "not monitored" in read(channel="C2").reason
    assert "not monitored" in read(channel="C2", ts="2.0", thread_ts="1.10").only_joins
    reply = read(ts="2.0", thread_ts="1.10")
    assert (reply.only_joins, reply.conversation_keys) == (None, read().conversation_keys)


@pytest.mark.parametrize(
    ("fields", "reason"),
    [({"user": "UBOT"}, "our own"), ({"bot_id": "B1"}, "bots = true"), ({"subtype": "channel_join"}, "channel_join")],
)
def test_what_opens_nothing(fields, reason):
    assert reason in read(**fields).reason


def test_an_edit_is_new_input_and_a_link_preview_is_not():
    before = {"ts": "1.10", "user": "U1", "text": "VPN down"}
    change = {"subtype": "message_changed", "ts": "3.0", "previous_message": before}
    edit = read(**change, message=before | {"text": "VPN slow"})
    assert (edit.kind, edit.body, edit.conversation_keys) == ("change", "VPN slow", read().conversation_keys)
    assert edit.dedupe_key != read().dedupe_key
    assert "did not change" in read(**change, message=before).reason


def test_only_deleting_the_first_message_closes():
    deletion = {"subtype": "message_deleted", "ts": "3.0"}
    assert read(**deletion, deleted_ts="1.10", previous_message={"ts": "1.10"}).kind == "close"
    assert read(**deletion, deleted_ts="2.0", previous_message={"ts": "2.0", "thread_ts": "1.10"}).kind == "change"
