"""The parts of GitHub's payloads that we read."""

import hashlib
import json
import re
from datetime import datetime
from typing import Annotated, Any

import msgspec
from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, ValidationError

from gateway.adapter import Malformed, parse_form, parse_json
from gateway.model import Request

POLLED = "polled:"  # starts the delivery id of an event that was made from what the API lists
FORM = "application/x-www-form-urlencoded"
# The events that concern a task, and the kind of item that each is about.
EVENTS = {
    "issues": "issue",
    "issue_comment": "issue",
    "pull_request": "pull_request",
    "pull_request_review": "pull_request",
    "pull_request_review_comment": "pull_request",
    "discussion": "discussion",
    "discussion_comment": "discussion",
}
_SURROUNDINGS = {"repository", "organization", "enterprise", "installation"}
_BEYOND_ASCII = re.compile(r"[^\x00-\x7e]+")


class User(BaseModel):
    login: str
    type: str = "User"


class Label(BaseModel):
    name: str


class Repository(BaseModel):
    id: int
    full_name: str


class Post(BaseModel):
    body: str | None = None
    user: User | None = None
    html_url: str | None = None


class Comment(Post):
    """A comment, a review (with `state`), or a comment on code (with `path`)."""

    id: int | None = None
    node_id: str | None = None
    written_at: datetime | None = Field(None, validation_alias=AliasChoices("created_at", "submitted_at"))
    in_reply_to_id: int | None = None
    parent_id: int | None = None  # in a discussion
    state: str | None = None
    path: str | None = None
    line: int | None = None
    original_line: int | None = None
    diff_hunk: str | None = None


class Branch(BaseModel):
    ref: str


class Milestone(BaseModel):
    title: str


class Team(BaseModel):
    login: str = Field(validation_alias="name")


class Item(Post):
    """An issue, a pull request or a discussion."""

    number: int
    title: str
    node_id: str | None = None
    state: str | None = None
    state_reason: str | None = None
    labels: list[Label] | None = None
    comments: int | None = None
    updated_at: datetime | None = None
    merged: bool | None = None
    draft: bool | None = None
    head: Branch | None = None
    base: Branch | None = None
    pull_request: Any = None  # marks an "issue" that is a pull request


class Edit(BaseModel):
    before: str | None = Field(None, validation_alias="from")


class Changes(BaseModel, frozen=True):
    title: Edit | None = None
    body: Edit | None = None
    base: Any = None
    old_item: Item | None = Field(None, validation_alias=AliasChoices("old_issue", "old_discussion"))
    new_item: Item | None = Field(None, validation_alias=AliasChoices("new_issue", "new_discussion"))
    old_repository: Repository | None = None
    new_repository: Repository | None = None


class Event(BaseModel):
    action: str
    repository: Repository
    item: Item = Field(validation_alias=AliasChoices("issue", "pull_request", "discussion"))
    item_kind: str = "issue"
    comment: Comment | None = None
    review: Comment | None = None
    changes: Annotated[Changes, BeforeValidator(lambda value: value or {})] = Changes()
    sender: User | None = None
    label: Label | None = None
    assignee: User | None = None
    milestone: Milestone | None = None
    requested_reviewer: User | None = None
    requested_team: Team | None = None

    @property
    def is_transfer(self) -> bool:
        return bool(self.changes.old_item or self.changes.new_item)


def read_payload(request: Request, floats: list[str] | None = None) -> dict[str, Any]:
    if not (body := request.body):
        raise Malformed("the event has no payload")
    if request.content_type == FORM and not body.lstrip().startswith(b"{"):
        field = parse_form(body).get("payload")
        if not isinstance(field, str):
            raise Malformed("a form from GitHub has one `payload` field; or send Content-Type application/json")
        body = field.encode()
    payload = parse_json(body, floats=floats)
    if not isinstance(payload, dict):
        raise Malformed("a GitHub event is a JSON object")
    return payload


def read_event(name: str, payload: dict[str, Any]) -> Event:
    try:
        event = Event.model_validate(payload)
    except ValidationError as error:
        first = error.errors()[0]
        raise Malformed(f"not a GitHub {name} event: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    event.item_kind = "pull_request" if event.item.pull_request else EVENTS[name]
    return event


def fingerprint(event: Event, payload: dict[str, Any], has_floats: bool = True) -> str:
    """The same however the JSON is spelled or ordered, and whichever hook sent it. The delivery's id is unsigned."""
    what_happened = {name: value for name, value in payload.items() if name not in _SURROUNDINGS}
    return hashlib.sha256(_canonical([event.repository.id, what_happened], has_floats)).hexdigest()


def _canonical(value: Any, has_floats: bool) -> bytes:
    """What `json.dumps(sort_keys=True)` writes, which stored keys were made of. msgspec takes a third of the time,
    but spells floats and characters beyond ASCII its own way."""
    if has_floats:
        return json.dumps(value, sort_keys=True).encode()
    text = msgspec.json.format(msgspec.json.encode(value, order="sorted"), indent=0)
    if text.isascii() and b"\x7f" not in text:
        return text
    return _BEYOND_ASCII.sub(lambda run: json.dumps(run[0])[1:-1], text.decode()).encode()
