"""Reads new mail from an IMAP folder, and waits for more."""

import asyncio
import random
from collections import Counter
from collections.abc import AsyncGenerator, Iterator
from datetime import UTC, datetime

from adapters.email import headers, mime
from adapters.email.mailbox import failures, imap
from adapters.email.mailbox.imap import Client, Connection
from adapters.email.mailbox.imap_cursor import Listed, Position, find_position, list_mails, list_new, uids_after
from adapters.email.mailbox.settings import Mailbox
from adapters.email.mailbox.tokens import Tokens
from gateway.adapter import Cursor, Poller, PollPort, Pulled, TemporaryFailure, Unfetched
from gateway.model import Request

STEP_MAILS = 150
STEP_BYTES = 1024 * 1024
IDLE_SECONDS = 20
# The library can miss news that comes just as IDLE begins, which is likeliest soon after other mail. So the
# first wait is short, and each quiet one is followed by one twice as long.
FIRST_IDLE_SECONDS = 0.7
_AS_MAIL = {"content-type": "message/rfc822"}
Step = tuple[list[Request | Unfetched], list[int], int]  # inputs, the UIDs that were fetched, and the last one done


class ImapPoller(Poller):
    def __init__(self, mailbox: Mailbox, user: str, tokens: Tokens | None) -> None:
        super().__init__("mailbox", mailbox.poll_seconds)
        self._mailbox, self._user, self._tokens = mailbox, user, tokens
        self.reads_ahead = not mailbox.move_to
        # A mail that breaks a fetch often breaks the connection too. Up to this UID, each is then fetched by itself.
        self._singly_until = 0
        self._attempts: Counter[int] = Counter()
        self._errors: dict[int, TemporaryFailure] = {}
        self._retries = failures.Hourly()

    async def poll(self, cursor: Cursor | None, port: PollPort) -> AsyncGenerator[Pulled, None]:
        async with imap.connected(self._mailbox, self._user, self._tokens) as server:
            folder = await server(imap.select, self._mailbox)
            position = await server(find_position, self._mailbox, self._user, folder, cursor)
            if position.cursor() != cursor:
                yield Pulled([], position.cursor())
            wait = FIRST_IDLE_SECONDS
            while True:
                await self._move(server, position, port)
                looked_at, uids = datetime.now(UTC), await server(uids_after, position)
                async for inputs, fetched, last in self._steps(server, position, uids, port.max_bytes):
                    position.uid, position.to_move = last, fetched if self._mailbox.move_to else []
                    yield Pulled(inputs, position.cursor())
                    await self._move(server, position, port)
                if uids:
                    wait = FIRST_IDLE_SECONDS
                    continue
                if position.floor:  # the scan is over. Without this, the older mail that it left out would be listed
                    position.uid, position.floor = max(position.uid, folder.get(b"UIDNEXT", 1) - 1), None
                position.read_at = looked_at
                yield Pulled([], position.cursor())
                if position.unfetched and self._retries.is_due():
                    async for step in self._retry(server, position, port):
                        yield step
                has_news = await server(_idle, min(wait, self.seconds))
                wait = FIRST_IDLE_SECONDS if has_news else min(2 * wait, IDLE_SECONDS)
                if has_news is None:
                    await asyncio.sleep(self.seconds)
                    await server(lambda client: client.noop())

    async def _steps(
        self, server: Connection, position: Position, uids: list[int], limit: int
    ) -> AsyncGenerator[Step, None]:
        done = 0
        while done < len(uids):
            chosen = uids[done : done + (1 if uids[done] <= self._singly_until else STEP_MAILS)]
            done += len(chosen)
            if self._attempts[chosen[0]] >= failures.ATTEMPTS:
                yield await self._give_up(server, position, chosen[0])
                continue
            try:
                new = await server(list_new, position, chosen)
                for group in _groups(new, limit):
                    if group[0].size > limit:
                        problem = failures.too_large(group[0].size, limit)
                        lost = await server(_describe, group[0].uid, problem)
                        _remember(position, group[0].uid, group[0].size)
                        yield [lost], [], group[0].uid
                    else:
                        mails = await server(_fetch, [mail.uid for mail in group])
                        yield list(mails.values()), list(mails), group[-1].uid
            except TemporaryFailure as error:
                self._singly_until = max(self._singly_until, chosen[-1])
                if len(chosen) == 1:
                    self._attempts[chosen[0]] += 1
                    self._errors[chosen[0]] = error
                raise
            if not new or new[-1].uid < chosen[-1]:
                yield [], [], chosen[-1]

    async def _give_up(self, server: Connection, position: Position, uid: int) -> Step:
        problem = failures.cannot_fetch(self._errors[uid])
        self._attempts[uid] += 1
        # Asking for its headers may break the connection once more, and then it goes without them.
        if self._attempts[uid] == failures.ATTEMPTS + 1:
            lost = await server(_describe, uid, problem)
        else:
            lost = failures.unfetched(problem, f"Mail {uid} in {self._mailbox.folder}", "", None)
        _remember(position, uid, 0)
        return [lost], [], uid

    async def _retry(self, server: Connection, position: Position, port: PollPort) -> AsyncGenerator[Pulled, None]:
        """In random order, so that one that breaks the connection does not always keep the others waiting."""
        for uid, size in random.sample(list(position.unfetched.items()), len(position.unfetched)):
            if size > port.max_bytes:
                continue
            fitting = [mail.uid for mail in await server(list_mails, [uid]) if mail.size <= port.max_bytes]
            mails = await server(_fetch, fitting)
            del position.unfetched[uid]
            position.to_move += mails if self._mailbox.move_to else []
            yield Pulled(list(mails.values()), position.cursor())

    async def _move(self, server: Connection, position: Position, port: PollPort) -> None:
        if position.to_move and self._mailbox.move_to:
            try:
                await server(_move, position.to_move, self._mailbox.move_to)
            except TemporaryFailure as error:  # a full quota, say, must not keep new mail out
                port.report(f"mail was taken, but not moved to {self._mailbox.move_to}: {error}")
        position.to_move = []


def _remember(position: Position, uid: int, size: int) -> None:
    position.unfetched = failures.remembering(position.unfetched, uid, size)


def _groups(mails: list[Listed], limit: int) -> Iterator[list[Listed]]:
    """Runs that fit in memory together. A mail that is over the limit is alone."""
    group: list[Listed] = []
    size = 0
    for mail in mails:
        if group and (size + mail.size > min(STEP_BYTES, limit)):
            yield group
            group, size = [], 0
        group.append(mail)
        size += mail.size
    if group:
        yield group


def _fetch(client: Client, uids: list[int]) -> dict[int, Request]:
    found = imap.fetch(client, uids, "BODY.PEEK[]")
    mails = {uid: Request(raw, _AS_MAIL) for uid in uids if uid in found and (raw := found[uid][1])}
    if missing := [uid for uid in uids if uid not in mails]:
        client.noop()  # lets the server say that they were deleted
        if list_mails(client, missing):
            raise TemporaryFailure("the server lists the mail, but gives nothing of it")
    return mails


def _describe(client: Client, uid: int, problem: str) -> Unfetched:
    _, raw = imap.fetch(client, [uid], "BODY.PEEK[HEADER.FIELDS (FROM SUBJECT MESSAGE-ID)]").get(uid, (b"", b""))
    mail = mime.parse((raw or b"")[:32768], headers_only=True)
    sender = next(iter(headers.addresses(mail, "from")), "")
    return failures.unfetched(problem, headers.text(mail, "subject"), sender, headers.message_id(mail))


def _move(client: Client, uids: list[int], folder: str) -> None:
    target = imap.made_if_missing(client, folder)
    if client.has_capability("MOVE"):
        client.move(uids, target)
        return
    client.copy(uids, target)
    client.delete_messages(uids)
    if client.has_capability("UIDPLUS"):  # a plain EXPUNGE would also remove what people have marked
        client.uid_expunge(uids)


def _idle(client: Client, seconds: float) -> bool | None:
    """Whether there was news, or None if the server has no IDLE. Ending it also shows that the connection is alive."""
    if not client.has_capability("IDLE"):
        return None
    if imap.was_told_of_mail(client):
        return True
    client.idle()
    news = client.idle_check(seconds)
    return bool(news + client.idle_done()[1])
