"""Reads a payload by the default field names."""

import json
from typing import Any

from adapters.webhook.attachments import is_attachment, read_attachments
from gateway.model import File, Inbound, Sender, parse_priority

_KNOWN = frozenset({"subject", "title", "external_id", "priority", "labels", "url", "metadata", "attachments"})


def read_fields(payload: Any, author: Sender) -> Inbound:
    fields = {name.lower(): value for name, value in payload.items()} if isinstance(payload, dict) else {}
    subject, metadata = _text(fields, "subject", "title"), fields.get("metadata")
    files = _files(fields.get("attachments"))
    return Inbound(
        subject=subject,
        body=_body(payload, fields, files),
        author=author,
        external_id=_text(fields, "external_id").strip() or None,
        priority=parse_priority(fields.get("priority")),
        url=_text(fields, "url") or None,
        labels=_labels(fields.get("labels")),
        metadata=metadata if isinstance(metadata, dict) else {},
        files=files,
        payload=payload,
    )


def _text(fields: dict[str, Any], *names: str) -> str:
    """The first of these fields that holds text or a number."""
    for name in names:
        value = fields.get(name)
        if type(value) in (str, int, float) and value != "":
            return str(value)
    return ""


def _body(payload: Any, fields: dict[str, Any], files: list[File]) -> str:
    if text := _text(fields, "body", "description", "text"):
        return text
    if isinstance(payload, str):
        return payload
    # With no body to show, fields that we do not know are probably what the sender had to say.
    unread = any(value not in (None, "") for name, value in fields.items() if name not in _KNOWN)
    if not unread and (files or _text(fields, "subject", "title")):
        return ""
    if files:
        payload = {name: value for name, value in payload.items() if name.lower() != "attachments"}
    return f"```json\n{json.dumps(payload, indent=2, ensure_ascii=False)}\n```"


def _files(value: Any) -> list[File]:
    items = value if isinstance(value, list) else [value]
    return read_attachments(items) if any(map(is_attachment, items)) else []


def _labels(value: Any) -> list[str] | None:
    items = value.split(",") if isinstance(value, str) else value
    if not isinstance(items, list):
        return None
    return [label for item in items if isinstance(item, str | int) and (label := str(item).strip())]
