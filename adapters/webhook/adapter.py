"""Turns any program's HTTP call into a task."""

import hashlib
import json
from uuid import uuid4

from adapters.webhook import auth
from adapters.webhook.config import WebhookConfig
from adapters.webhook.events import content_type_of, read_event
from adapters.webhook.fields import read_fields
from gateway.adapter import Adapter, Normalized
from gateway.model import Inbound, Request, Sender


class WebhookAdapter(Adapter[WebhookConfig]):
    config_model = WebhookConfig

    def verify(self, request: Request, now: float) -> None:
        auth.verify(self.config, request, now)

    def normalize(self, request: Request) -> Normalized:
        event = read_event(request)
        item = read_fields(event.payload, Sender(self.name, self.name))
        item.event = event.type
        item.dedupe_key = event.key or _content_key(item)
        # Without authentication, anyone who guessed an id could write into that task.
        if item.external_id and self.config.auth != "none":
            item.conversation_keys = [item.external_id]
        item.external_id = item.external_id or event.id
        return [item]

    def sample(self, content: bytes | None, now: float) -> Request:
        body = _example() if content is None else content
        return Request(body, {"content-type": content_type_of(body), **auth.credentials(self.config, body, now)})


def _content_key(item: Inbound) -> str | None:
    """With no id at all, two equal payloads may well be two events."""
    if not item.external_id:
        return None
    return (
        "content:" + hashlib.sha256(json.dumps([item.external_id, item.payload], sort_keys=True).encode()).hexdigest()
    )


def _example() -> bytes:
    order = uuid4().hex[:10]
    payload = {
        "subject": f"Refund order {order}",
        "body": "The kettle arrived with a cracked lid, and the customer would like their money back.",
        "external_id": f"order-{order}",
        "labels": ["refund"],
    }
    return json.dumps(payload).encode()
