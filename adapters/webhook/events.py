"""Takes a request apart into its payload and the sender's id for it."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from adapters.webhook.auth import standard_header
from gateway.adapter import Malformed, decode_text, parse_form, parse_json
from gateway.model import Request

JSON = "application/json"
FORM = "application/x-www-form-urlencoded"
CLOUDEVENT = "application/cloudevents+json"
_JSON_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*[{\[]")
_FORM_BODY = re.compile(rb"[\w.%\[\]-]+=\S*\s*")
_CHARSET = re.compile(r"charset=\"?([\w.:-]+)", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True)
class Event:
    payload: Any
    id: str | None = None
    key: str | None = None  # what a retry shares with the first attempt
    type: str | None = None


def read_event(request: Request) -> Event:
    payload = _read_payload(request)
    if request.content_type == CLOUDEVENT:
        if not isinstance(payload, dict) or payload.get("id") in (None, ""):
            raise Malformed("a CloudEvent must be a JSON object with an id")
        return _cloudevent(request, payload, payload.get("data", payload))
    if request.headers.get("ce-id"):
        attributes = {name: unquote(request.headers.get(f"ce-{name}", "")) for name in ("id", "source", "type")}
        return _cloudevent(request, attributes, payload)
    delivery_id = _delivery_id(request)
    return Event(payload, delivery_id, delivery_id and f"delivery:{delivery_id}")


def _delivery_id(request: Request) -> str | None:
    return standard_header(request, "id") or request.headers.get("idempotency-key", "").strip('" ') or None


def _cloudevent(request: Request, attributes: dict[str, Any], data: Any) -> Event:
    event_id, delivery_id = str(attributes["id"]), _delivery_id(request)
    key = f"delivery:{delivery_id}" if delivery_id else "event:" + json.dumps([attributes.get("source"), event_id])
    return Event(data, event_id, key, str(attributes.get("type") or "") or None)


def _read_payload(request: Request) -> Any:
    content_type, body = request.content_type, request.body
    if content_type.endswith(("/json", "+json")):
        return parse_json(body)
    if content_type == FORM:
        # Plain `curl -d` labels everything as a form.
        if _JSON_START.match(body):
            return parse_json(body)
        if b"=" in body:
            return parse_form(body)
    if content_type.startswith("multipart/"):
        raise Malformed(f"multipart bodies are not read: send Content-Type {JSON}, with files in `attachments`")
    if _JSON_START.match(body):
        with suppress(Malformed):  # it never claimed to be JSON, and "[ALERT] disk full" is not
            return parse_json(body)
    charset = _CHARSET.search(request.headers.get("content-type", ""))
    return decode_text(body, charset[1] if charset else None)


def content_type_of(content: bytes) -> str:
    """The label that a sender would give this file."""
    if _JSON_START.match(content):
        return CLOUDEVENT if b'"specversion"' in content else JSON
    return FORM if _FORM_BODY.fullmatch(content) else "text/plain"
