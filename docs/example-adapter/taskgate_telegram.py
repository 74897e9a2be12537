"""Messages to a Telegram bot become tasks, and approved replies go back to the chat."""

import json
from secrets import randbelow
from typing import Any

import aiohttp
from pydantic import BaseModel, Field, ValidationError

from gateway.adapter import (
    Adapter,
    Invalid,
    MappingError,
    Normalized,
    PermanentFailure,
    Secret,
    SourceConfig,
    TemporaryFailure,
    failure_for,
    parse_json,
    require_match,
)
from gateway.model import Destination, Ignored, Inbound, Outgoing, Request, Sender

HEADER = "x-telegram-bot-api-secret-token"


class TelegramConfig(SourceConfig):
    secret: Secret  # the `secret_token` given to setWebhook
    bot_token: Secret | None = None
    api_url: str = "https://api.telegram.org"


class Party(BaseModel):
    id: int
    first_name: str = ""


class Message(BaseModel):
    message_id: int
    chat: Party
    sender: Party | None = Field(None, alias="from")
    text: str = ""
    caption: str = ""


class TelegramAdapter(Adapter[TelegramConfig]):
    config_model = TelegramConfig

    def verify(self, request: Request, now: float) -> None:
        problem = f"{HEADER} is missing or wrong: give setWebhook this source's secret as secret_token"
        require_match([request.headers.get(HEADER, "")], [self.config.secret.get_secret_value()], problem)

    def normalize(self, request: Request) -> Normalized:
        update = parse_json(request.body)
        if not isinstance(update, dict) or "message" not in update:
            return Ignored("this update is not a new message")
        try:
            message = Message.model_validate(update["message"])
        except ValidationError:
            raise MappingError("the message is not in the form that Telegram documents") from None
        text = message.text or message.caption or "A message without text: see it in Telegram."
        sender, key = message.sender or message.chat, f"{message.chat.id}:{message.message_id}"
        item = Inbound(
            subject=text.strip().partition("\n")[0],
            body=text,
            author=Sender(str(sender.id), sender.first_name),
            external_id=key,
            dedupe_key=key,
            conversation_keys=[str(message.chat.id)],
            origin={"chat_id": message.chat.id},
            payload=update,
        )
        return [item]

    def sample(self, content: bytes | None, now: float) -> Request:
        person = {"id": randbelow(10**12), "first_name": "Ana"}
        message = {"message_id": 1, "date": int(now), "chat": person, "from": person, "text": "Where is my order?"}
        body = json.dumps({"update_id": 1, "message": message}).encode() if content is None else content
        return Request(body, {"content-type": "application/json", HEADER: self.config.secret.get_secret_value()})

    def destination_of(self, origins: list[dict[str, Any]]) -> Destination:
        if not self.config.bot_token:
            raise Invalid(f"to reply, set sources.{self.name}.bot_token")
        return Destination([f"Telegram chat {origins[0]['chat_id']}"], origins[0])

    async def send(self, message: Outgoing) -> None:
        if not self.config.bot_token:
            raise PermanentFailure(f"sources.{self.name} no longer has a bot_token")
        url = f"{self.config.api_url.rstrip('/')}/bot{self.config.bot_token.get_secret_value()}/sendMessage"
        body = message.destination.details | {"text": message.text}
        try:
            async with aiohttp.request("POST", url, json=body) as answer:
                if not answer.ok:
                    raise failure_for(answer.status, f"Telegram answered: {await answer.text()}", answer.headers)
        except aiohttp.ClientError as error:  # its text may hold the URL, and so the token
            raise TemporaryFailure(f"no answer from Telegram ({type(error).__name__})") from None
