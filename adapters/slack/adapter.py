"""Checks Slack's signature, and picks the messages that concern a task."""

import json
import secrets
from typing import Any, ClassVar

from pydantic import Field, SecretStr

from adapters.slack.messages import content_of, to_inbound
from adapters.slack.payloads import Callback, read_callback, read_payload
from gateway.adapter import (
    Adapter,
    Normalized,
    Secrets,
    SourceConfig,
    Strings,
    Unauthorized,
    hmac_sha256,
    require_match,
    require_recent,
)
from gateway.model import Ignored, Inbound, Receipt, Request


class SlackConfig(SourceConfig):
    secret: Secrets = Field(min_length=1)
    channels: Strings = Field(default=[])
    bots: bool = False


class SlackAdapter(Adapter[SlackConfig]):
    config_model = SlackConfig
    example_config: ClassVar[dict[str, Any]] = {"channels": ["*"]}

    def verify(self, request: Request, now: float) -> None:
        given, timestamp = request.headers.get("x-slack-signature"), request.headers.get("x-slack-request-timestamp")
        if not given or not timestamp:
            raise Unauthorized("send X-Slack-Signature and X-Slack-Request-Timestamp, as Slack's Events API does")
        require_recent(timestamp, now)
        expected = (_signature(secret, timestamp, request.body) for secret in self.config.secret)
        require_match([given], expected, "X-Slack-Signature does not match: use the Slack app's signing secret")

    def normalize(self, request: Request) -> Normalized:
        payload = read_payload(request.body)
        if payload.get("type") == "url_verification":
            return Ignored("Slack's URL verification: the challenge was answered", subject="url_verification")
        event = payload.get("event")
        name = (event if isinstance(event, dict) else payload).get("type", "untyped")
        if name not in ("message", "app_mention"):
            return Ignored(f"{name} events make no tasks; messages do", subject=str(name))
        callback = read_callback(payload)
        item = to_inbound(callback)
        if isinstance(item, Ignored):
            return item
        item.payload = payload
        return self._filter(item, callback)

    def _filter(self, item: Inbound, callback: Callback) -> Normalized:
        message, channel = content_of(callback.event), callback.event.channel
        if message.user in callback.own_users:
            return _ignored(item, "this is our own post")
        if (message.bot_id or message.subtype == "bot_message") and not self.config.bots:
            return _ignored(item, "a bot posted this; set bots = true to take such posts")
        if "*" not in self.config.channels and channel not in self.config.channels:
            reason = f"channel {channel} is not monitored; add that id to `channels`"
            if not message.thread_ts:
                return _ignored(item, reason)
            item.only_joins = reason
        return [item]

    def answer(self, request: Request, receipt: Receipt) -> dict[str, Any]:
        payload = read_payload(request.body) if receipt.outcome == "ignored" else {}
        return {"challenge": payload.get("challenge")} if payload.get("type") == "url_verification" else {}

    def sample(self, content: bytes | None, now: float) -> Request:
        body, timestamp = self._example(now) if content is None else content, str(int(now))
        headers = {
            "content-type": "application/json",
            "x-slack-request-timestamp": timestamp,
            "x-slack-signature": _signature(self.config.secret[0], timestamp, body),
        }
        return Request(body, headers)

    def _example(self, now: float) -> bytes:
        event = {
            "type": "message",
            "channel": next((channel for channel in self.config.channels if channel != "*"), "C0123456"),
            "user": "U0123456",
            "text": "The VPN drops every ten minutes. Could someone have a look?",
            "ts": f"{int(now)}.{secrets.randbelow(10**6):06}",
        }
        return json.dumps({"type": "event_callback", "team_id": "T0123456", "event": event}).encode()


def _ignored(item: Inbound, reason: str) -> Ignored:
    return Ignored(reason, item.subject, item.author.id, item.external_id)


def _signature(secret: SecretStr, timestamp: str, body: bytes) -> str:
    return "v0=" + hmac_sha256(secret, f"v0:{timestamp}:".encode() + body).hex()
