import json

from adapters.webhook import WebhookAdapter
from gateway.adapter.conformance import example_adapter
from gateway.model import Request


def source(**settings):
    return example_adapter(WebhookAdapter, "webhook", **settings)


def read_all(payload, headers=None, **settings):
    body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    return source(**settings).normalize(Request(body, {"content-type": "application/json", **(headers or {})}))


def read(payload, headers=None, **settings):
    (item,) = read_all(payload, headers, **settings)
    return item
