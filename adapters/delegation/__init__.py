"""Tasks made through the API: subtasks (`delegation`) and tasks of their own (`manual`).

The API has checked the key and the body's shape by now. Leases, limits and the tree belong to the core.
"""

import json
import uuid

from adapters.webhook.attachments import read_attachments
from gateway.adapter import Adapter, Malformed, Normalized, SourceConfig, Unauthorized, parse_json
from gateway.model import Inbound, Request, Sender, parse_priority


class DelegationAdapter(Adapter[SourceConfig]):
    config_model = SourceConfig
    takes_http = False

    def verify(self, request: Request, now: float) -> None:
        raise Unauthorized("these tasks come only through the API, with a key")

    def normalize(self, request: Request) -> Normalized:
        fields = parse_json(request.body)
        if not isinstance(fields, dict) or "subject" not in fields:
            raise Malformed("the body must be a JSON object with a subject")
        # The API names the scope: the parent for a subtask, and the API key otherwise.
        scope = request.headers.get("taskgate-scope", "")
        key = request.headers.get("idempotency-key", "").strip().strip('"')
        text = {
            name: None if fields.get(name) is None else str(fields[name]) for name in ("body", "external_id", "url")
        }
        stated = fields.get("priority")
        return [
            Inbound(
                subject=str(fields["subject"]),
                body=text["body"] or "",
                author=Sender(self.name),
                external_id=text["external_id"],
                priority=None if stated is None else parse_priority(stated) or "normal",
                url=text["url"],
                labels=[str(label) for label in fields.get("labels") or []],
                metadata=fields.get("metadata") or {},
                files=read_attachments(fields.get("attachments") or []),
                dedupe_key=f"{scope} {key}" if key else None,
                payload=fields,
            )
        ]

    def sample(self, content: bytes | None, now: float) -> Request:
        example = {"subject": "Look up the order's history", "body": "Has this customer had a late parcel before?"}
        headers = {"content-type": "application/json", "idempotency-key": str(uuid.uuid4())}
        return Request(json.dumps(example).encode() if content is None else content, headers)
