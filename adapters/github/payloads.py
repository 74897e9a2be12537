"""The parts of GitHub's payloads that we read."""

from typing import Any

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from gateway.adapter import Malformed, parse_form, parse_json
from gateway.model import Request

FORM = "application/x-www-form-urlencoded"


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


class Item(Post):
    """An issue or a pull request."""

    number: int
    title: str
    state: str | None = None
    labels: list[Label] | None = None


class Event(BaseModel):
    action: str
    repository: Repository
    item: Item = Field(validation_alias=AliasChoices("issue", "pull_request"))
    comment: Post | None = None
    sender: User | None = None
    label: Label | None = None
    assignee: User | None = None


def read_payload(request: Request) -> dict[str, Any]:
    body = request.body
    if request.content_type == FORM and not body.lstrip().startswith(b"{"):
        field = parse_form(body).get("payload")
        if not isinstance(field, str):
            raise Malformed("a form from GitHub has one `payload` field; or send Content-Type application/json")
        body = field.encode()
    payload = parse_json(body)
    if not isinstance(payload, dict):
        raise Malformed("a GitHub event is a JSON object")
    return payload


def read_event(name: str, payload: dict[str, Any]) -> Event:
    try:
        return Event.model_validate(payload)
    except ValidationError as error:
        first = error.errors()[0]
        raise Malformed(f"not a GitHub {name} event: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
