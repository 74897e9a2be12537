"""The seeded inputs, and each one as its source would send it."""

import base64
import hmac
import json
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from standardwebhooks import Webhook

from benchmarks.soak.nodes import FOR_A_WORKER, OBJECT_BYTES, SECRET
from benchmarks.support.wrk import Post

SOURCES = {"webhook": 55, "github": 25, "slack": 5, "email": 10, "mailbox": 3, "delegation": 2}
REPLY_SHARE = 0.1  # of conversations, which get one to three
WORKED_SHARE = 0.01  # working a task costs far more than taking it in
ASTRAY_SHARE = 0.05
LARGE_FILE_ONE_IN = 10  # mails. Such a mail and its file both go to object storage
MARK = r"mark(\d+)x"
DRAFT = r"draft[0-9a-f]{32}"  # names one submitted result, in its reply and in its action
SLACK_EPOCH = 1_700_000_000


@dataclass(frozen=True)
class Input:
    number: int
    first: int  # the number of its conversation's first input
    source: str
    worked: bool = False
    astray: bool = False  # its first acknowledgement never reaches the sender

    @property
    def is_reply(self) -> bool:
        return self.number != self.first

    @property
    def subject(self) -> str:
        return f"Please look {FOR_A_WORKER if self.worked else 'soon'} at order {self.first}"

    @property
    def text(self) -> str:
        return f"{self.subject}\n\nIt is filed as mark{self.number}x. The parcel has still not come."


def conversations(inputs: int, seed: int) -> Iterator[list[Input]]:
    """A delegation's conversation is a task made through the API, and its subtasks."""
    chance, first = random.Random(seed), 1
    while first <= inputs:
        (source,) = chance.choices(list(SOURCES), list(SOURCES.values()))
        replies = chance.randint(1, 3) if source == "delegation" or chance.random() < REPLY_SHARE else 0
        worked = source != "delegation" and chance.random() < WORKED_SHARE
        numbers = range(first, min(first + replies, inputs) + 1)
        yield [Input(number, first, source, worked, chance.random() < ASTRAY_SHARE) for number in numbers]
        first = numbers.stop


def webhook(one: Input) -> Post:
    body = json.dumps({"subject": one.subject, "body": one.text, "external_id": f"order-{one.first}"})
    name, now = f"msg_{one.number}", datetime.now(UTC)
    headers = {"webhook-id": name, "webhook-timestamp": str(int(now.timestamp()))}
    return headers | {"webhook-signature": Webhook(SECRET).sign(name, now, body)}, body.encode()


def github(one: Input) -> Post:
    user = {"login": "ana"}
    issue = {"number": one.first, "title": one.subject, "state": "open", "user": user}
    if one.is_reply:
        event = {"action": "created", "issue": issue, "comment": {"id": one.number, "body": one.text, "user": user}}
    else:
        event = {"action": "opened", "issue": issue | {"body": one.text}}
    body = json.dumps(event | {"repository": {"id": 1, "full_name": "example/shop"}, "sender": user}).encode()
    name = "issue_comment" if one.is_reply else "issues"
    return {"X-GitHub-Event": name, "X-Hub-Signature-256": f"sha256={_mac(body)}"}, body


def slack(one: Input) -> Post:
    event = {"type": "message", "channel": "C1", "user": "U1", "text": one.text, "ts": _slack_time(one.number)}
    thread = {"thread_ts": _slack_time(one.first)} if one.is_reply else {}
    body, now = json.dumps({"type": "event_callback", "team_id": "T1", "event": event | thread}), int(time.time())
    signature = _mac(f"v0:{now}:{body}".encode())
    return {"X-Slack-Request-Timestamp": str(now), "X-Slack-Signature": f"v0={signature}"}, body.encode()


def attachment(number: int) -> bytes:
    return random.Random(number).randbytes(1000 if number % LARGE_FILE_ONE_IN else OBJECT_BYTES)


def mail(one: Input) -> bytes:
    reply = f"In-Reply-To: <{one.first}@example.org>\n" if one.is_reply else ""
    text = f"""\
From: Ana <ana@example.org>
To: help@example.com
Subject: {one.subject}
Message-ID: <{one.number}@example.org>
{reply}MIME-Version: 1.0
Content-Type: multipart/mixed; boundary=edge

--edge
Content-Type: text/plain

{one.text}
--edge
Content-Type: application/octet-stream; name={one.number}.bin
Content-Transfer-Encoding: base64

{base64.encodebytes(attachment(one.number)).decode()}--edge--
"""
    return text.replace("\n", "\r\n").encode()


def _slack_time(number: int) -> str:
    return f"{SLACK_EPOCH + number}.000100"


def _mac(message: bytes) -> str:
    return hmac.new(SECRET.encode(), message, "sha256").hexdigest()
