"""Reads new mail from a folder at Microsoft 365, by delta queries."""

import hashlib
from collections import Counter
from collections.abc import AsyncGenerator
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from pydantic import AliasPath, BaseModel, Field

from adapters.email.mailbox import ID_HEADER, failures, graph
from adapters.email.mailbox.graph import Gone, Graph, Throttled, TooLarge
from adapters.email.mailbox.settings import Mailbox
from adapters.email.mailbox.tokens import Tokens
from gateway.adapter import Cursor, PermanentFailure, Poller, PollPort, Pulled, TemporaryFailure, Unfetched
from gateway.model import Request

# A delta query also names mail that someone has only read or flagged. Past this age, that is not fetched again.
LOOK_BACK = timedelta(days=30)
_FIELDS = "receivedDateTime,isDraft,subject,from,internetMessageId"


class _Listed(BaseModel):
    id: str
    arrived_at: datetime | None = Field(None, alias="receivedDateTime")
    is_draft: bool | None = Field(None, alias="isDraft")
    subject: str | None = None
    sender: str | None = Field(None, validation_alias=AliasPath("from", "emailAddress", "address"))
    message_id: str | None = Field(None, alias="internetMessageId")


class _Position(BaseModel):
    place: str
    since: datetime | None
    start: datetime  # mail that arrived before this is old
    read_at: datetime
    delta_link: str | None = None
    to_move: list[str] = []
    unfetched: dict[str, int] = {}  # sizes by id, to be tried again

    def step(self, *inputs: Request | Unfetched) -> Pulled:
        return Pulled(inputs, self.model_dump(mode="json"))


class GraphPoller(Poller):
    def __init__(self, mailbox: Mailbox, tokens: Tokens) -> None:
        super().__init__("mailbox", mailbox.poll_seconds)
        self._mailbox, self._tokens = mailbox, tokens
        self._attempts: Counter[str] = Counter()
        self._retries = failures.Hourly()

    async def poll(self, cursor: Cursor | None, port: PollPort) -> AsyncGenerator[Pulled, None]:
        async with graph.opened(self._mailbox, self._tokens) as api:
            position = await self._position(api, cursor)
            if position.step().cursor != cursor:
                yield position.step()
            await self._move(api, position, port)
            began = api.now
            new, delta_link = await self._changes(api, position)
            known = await port.known([_delivery_id(mail.id) for mail in new])
            for mail in new:
                if _delivery_id(mail.id) in known or mail.id in position.unfetched:
                    continue
                if fetched := await self._fetch(api, position, mail, port.max_bytes):
                    yield position.step(fetched)
                    await self._move(api, position, port)
            position.delta_link, position.read_at = delta_link, began
            yield position.step()
            if position.unfetched and self._retries.is_due():
                async for step in self._retry(api, position, port):
                    yield step

    async def _position(self, api: Graph, cursor: Cursor | None) -> _Position:
        place, since = f"{self._mailbox.owner.lower()}/{self._mailbox.folder}", self._mailbox.since
        stored = _Position.model_validate(cursor) if cursor and "delta_link" in cursor else None
        if stored and stored.place == place and since in (None, stored.since):
            return stored
        await api.json("GET", api.url("mailFolders", await api.folder_id(self._mailbox.folder), select="id"))
        # After a change of the folder, or from IMAP to Graph, it goes on from the last look.
        last_look = datetime.fromisoformat(cursor["read_at"]) if cursor else api.now
        return _Position(place=place, since=since, start=since or last_look, read_at=since or last_look)

    async def _changes(self, api: Graph, position: _Position) -> tuple[list[_Listed], str]:
        """Oldest first. The first query lists the whole folder, since one with a filter stops at 5,000 mails."""
        if position.delta_link:
            with suppress(Gone):
                return await _follow(api, position, position.delta_link)
        folder = await api.folder_id(self._mailbox.folder)
        return await _follow(api, position, api.url("mailFolders", folder, "messages", "delta", select=_FIELDS))

    async def _fetch(self, api: Graph, position: _Position, mail: _Listed, limit: int) -> Request | Unfetched | None:
        try:
            return await self._download(api, position, mail.id, limit)
        except Gone:
            return None
        except TooLarge as large:
            problem, size = failures.too_large(large.size, limit), large.size
        except (TemporaryFailure, PermanentFailure) as error:
            self._attempts[mail.id] += not isinstance(error, Throttled)
            if self._attempts[mail.id] < failures.ATTEMPTS:
                raise
            problem, size = failures.cannot_fetch(error), 0
        position.unfetched = failures.remembering(position.unfetched, mail.id, size)
        return failures.unfetched(problem, mail.subject or "", mail.sender or "", (mail.message_id or "").strip("<>"))

    async def _download(self, api: Graph, position: _Position, mail_id: str, limit: int) -> Request:
        raw = await api.call("GET", api.url("messages", mail_id, "$value"), limit)
        position.to_move += [mail_id] if self._mailbox.move_to else []
        return Request(raw, {"content-type": "message/rfc822", ID_HEADER: _delivery_id(mail_id)})

    async def _retry(self, api: Graph, position: _Position, port: PollPort) -> AsyncGenerator[Pulled, None]:
        for mail_id in [one for one, size in position.unfetched.items() if size <= port.max_bytes]:
            try:
                inputs = [await self._download(api, position, mail_id, port.max_bytes)]
            except Gone:
                inputs = []
            except (TooLarge, TemporaryFailure, PermanentFailure):
                continue
            del position.unfetched[mail_id]
            yield position.step(*inputs)

    async def _move(self, api: Graph, position: _Position, port: PollPort) -> None:
        for mail_id in position.to_move if self._mailbox.move_to else []:
            try:
                target = await api.folder_id(self._mailbox.move_to or "", create=True)
                await api.json("POST", api.url("messages", mail_id, "move"), {"destinationId": target})
            except Throttled:
                raise
            except (TemporaryFailure, PermanentFailure) as error:
                port.report(f"mail was taken, but not moved to {self._mailbox.move_to}: {error}")
        position.to_move = []


async def _follow(api: Graph, position: _Position, url: str) -> tuple[list[_Listed], str]:
    floor, new = max(position.start, position.read_at - LOOK_BACK), {}
    while True:
        page: dict[str, Any] = await api.json("GET", url)
        for mail in (_Listed.model_validate(entry) for entry in page["value"] if "@removed" not in entry):
            # An entry that only says that a mail was read has no date.
            if mail.arrived_at and mail.arrived_at >= floor and not mail.is_draft:
                new[mail.id] = mail
        if not (url := page.get("@odata.nextLink", "")):
            return sorted(new.values(), key=lambda mail: mail.arrived_at or floor), page["@odata.deltaLink"]


def _delivery_id(mail_id: str) -> str:
    return hashlib.sha256(mail_id.encode()).hexdigest()
