"""Signed requests, each unlike any other."""

import base64
import hmac
import json
import secrets
import time

from benchmarks.support.gateway import SECRET
from benchmarks.support.texts import Text, random_text
from benchmarks.support.wrk import Post

JSON = {"Content-Type": "application/json"}


def webhook_post(size: int = 1024, external_id: str | None = None, text: Text = random_text) -> Post:
    """For the source `signed`. With the `external_id` of an open task, it is a reply."""
    order, timestamp = secrets.token_hex(12), str(int(time.time()))
    payload = {"subject": f"Refund order {order}", "external_id": external_id or order, "body": ""}
    body = json.dumps(payload | {"body": text(size - len(json.dumps(payload)))}).encode()
    digest = hmac.digest(SECRET.encode(), f"msg_{order}.{timestamp}.".encode() + body, "sha256")
    signature = f"v1,{base64.b64encode(digest).decode()}"
    return JSON | {"webhook-id": f"msg_{order}", "webhook-timestamp": timestamp, "webhook-signature": signature}, body


def slack_post() -> Post:
    """For the source `chat`."""
    seconds, nanoseconds = divmod(time.time_ns(), 10**9)
    stamp = f"{seconds}.{nanoseconds // 1000:06}"
    event = {"type": "message", "channel": "C0123456", "user": "U0123456", "text": f"Outage at {stamp}", "ts": stamp}
    body = json.dumps({"type": "event_callback", "team_id": "T0123456", "event": event}).encode()
    digest = hmac.digest(SECRET.encode(), f"v0:{seconds}:".encode() + body, "sha256")
    return JSON | {"X-Slack-Request-Timestamp": str(seconds), "X-Slack-Signature": f"v0={digest.hex()}"}, body
