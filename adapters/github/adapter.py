"""Checks GitHub's signature, and picks the events that concern a task."""

import hashlib
from uuid import uuid4

from pydantic import Field, SecretStr
from pydantic_core import to_json

from adapters.github import samples
from adapters.github.events import to_inbound
from adapters.github.payloads import read_event, read_payload
from gateway.adapter import (
    Adapter,
    Malformed,
    Normalized,
    Secrets,
    SourceConfig,
    Unauthorized,
    hmac_sha256,
    require_match,
)
from gateway.model import Ignored, Request

_EVENTS = ("issues", "pull_request", "issue_comment", "pull_request_review_comment")


class GitHubConfig(SourceConfig):
    secret: Secrets = Field(min_length=1)
    bots: bool = False


class GitHubAdapter(Adapter[GitHubConfig]):
    config_model = GitHubConfig

    def verify(self, request: Request, now: float) -> None:
        given = request.headers.get("x-hub-signature-256")
        if not given:
            raise Unauthorized("X-Hub-Signature-256 is missing: set the secret in the webhook's settings on GitHub")
        expected = (_signature(secret, request.body) for secret in self.config.secret)
        require_match([given], expected, "X-Hub-Signature-256 does not match: give GitHub this source's secret")

    def normalize(self, request: Request) -> Normalized:
        payload = read_payload(request)
        name = request.headers.get("x-github-event")
        if not name:
            raise Malformed("the X-GitHub-Event header is missing")
        if name == "ping":
            return Ignored("GitHub's ping: the webhook is set up correctly", subject=name)
        if name not in _EVENTS:
            return Ignored(f"{name} events make no tasks; these do: {', '.join(_EVENTS)}", subject=name)
        event = read_event(name, payload)
        item = to_inbound(event)
        if event.sender and event.sender.type == "Bot" and item.kind != "close" and not self.config.bots:
            reason = "a bot did this; set bots = true to take such events"
            return Ignored(reason, item.subject, event.sender.login, item.external_id)
        item.event, item.payload = name, payload
        # The delivery's id is unsigned. Writing the payload out again makes JSON and a form of it the same.
        item.dedupe_key = hashlib.sha256(to_json(payload)).hexdigest()
        return [item]

    def sample(self, content: bytes | None, now: float) -> Request:
        body = samples.example() if content is None else content
        headers = {"x-github-delivery": str(uuid4()), "x-hub-signature-256": _signature(self.config.secret[0], body)}
        return Request(body, samples.unsigned_headers(body) | headers)


def _signature(secret: SecretStr, body: bytes) -> str:
    return "sha256=" + hmac_sha256(secret, body).hex()
