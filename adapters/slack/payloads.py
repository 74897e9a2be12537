"""The parts of Slack's payloads that we read."""

from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from gateway.adapter import Malformed, parse_json


class Part(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class SharedFile(Part):
    id: str = ""
    name: str | None = None
    mimetype: str | None = None
    url_private_download: str | None = None
    url_private: str | None = None


class Card(Part):
    """What Slack calls an attachment: an alert's details, a shared message or a link preview."""

    pretext: str | None = None
    title: str | None = None
    text: str | None = None
    fallback: str | None = None


class Message(Part):
    ts: str | None = None
    thread_ts: str | None = None
    subtype: str | None = None
    text: str | None = None
    user: str | None = None
    username: str | None = None
    bot_id: str | None = None
    edited: dict[str, Any] | None = None
    files: list[SharedFile] | None = None
    attachments: list[Card] | None = None


class Event(Message):
    type: str
    channel: str
    deleted_ts: str | None = None
    message: Message | None = None
    previous_message: Message | None = None


class Authorization(Part):
    user_id: str | None = None
    is_bot: bool = True


class Callback(Part):
    event: Event
    team_id: str | None = None
    authorizations: list[Authorization] | None = None

    @property
    def own_users(self) -> list[str]:
        """An app that a person authorized lists that person too, whose posts are not ours."""
        return [one.user_id for one in self.authorizations or [] if one.is_bot and one.user_id]


def read_payload(body: bytes) -> dict[str, Any]:
    payload = parse_json(body)
    if not isinstance(payload, dict):
        raise Malformed("a Slack event is a JSON object")
    return payload


def read_callback(payload: dict[str, Any]) -> Callback:
    try:
        return Callback.model_validate(payload)
    except ValidationError as error:
        first = error.errors()[0]
        raise Malformed(f"not a Slack message event: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
