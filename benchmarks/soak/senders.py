"""Sends every conversation, and writes each acknowledgement in the ledger."""

import asyncio
from collections.abc import Iterator
from typing import Any

from benchmarks.soak import formats
from benchmarks.soak.client import PATIENCE_SECONDS, Client, Held, Permanent
from benchmarks.soak.erasers import erase
from benchmarks.soak.inputs import Conversation, Input
from benchmarks.soak.ledger import Ledger
from benchmarks.support.errors import BenchmarkError
from tests.support.dovecot import Dovecot

SENDERS = 128
# With more conversations waiting than this, none is begun. Faults then meet work too, and little is left for the end.
MOST_AWAITING_DRAFT = 200
MOST_AWAITING_SUBSCRIBER = 3000
# Nobody works on a delegation. By default its subtasks would time out after an hour, some while the ledger is compared.
OUTLASTS_THE_RUN = 86400
_POSTS = {"webhook": formats.webhook, "github": formats.github, "slack": formats.slack}


class Senders:
    def __init__(self, client: Client, ledger: Ledger, dovecot: Dovecot) -> None:
        self._client, self._ledger, self._dovecot = client, ledger, dovecot
        self._turn = asyncio.Lock()
        self.allowed = 0  # the last input that may start, so that some are left for every fault
        self.answered = 0

    async def send(self, conversations: Iterator[list[Input]]) -> None:
        async with asyncio.TaskGroup() as group:
            for _ in range(SENDERS):
                group.create_task(self._send_some(conversations))

    async def _send_some(self, conversations: Iterator[list[Input]]) -> None:
        for first, *replies in conversations:
            if asyncio.current_task().cancelling():  # the SMTP client can swallow a cancellation
                return
            about = first.conversation
            await self._wait_for_turn(about)
            if about.worked:
                self._ledger.worked |= {one.number: one for one in (first, *replies)}
                self._ledger.awaiting_draft.add(about.number)
            if not about.is_erased:
                self._ledger.awaiting_subscriber.add(about.number)
            opened = await self._deliver(first, None)
            await asyncio.gather(*(self._deliver(reply, opened) for reply in replies))
            if about.is_erased:
                await self._erase_and_repeat([first, *replies], opened)

    async def _wait_for_turn(self, about: Conversation) -> None:
        async with self._turn:  # so that only one sender polls
            while about.number > self.allowed:
                await asyncio.sleep(0.05)
            for waited in range(PATIENCE_SECONDS * 4):
                drafts, events = len(self._ledger.awaiting_draft), len(self._ledger.awaiting_subscriber)
                share = 0.5 if waited else 1  # Input then comes in bursts, which share commits, and not in a trickle.
                if drafts < share * MOST_AWAITING_DRAFT and events < share * MOST_AWAITING_SUBSCRIBER:
                    return
                await asyncio.sleep(0.25)
        raise BenchmarkError(f"stuck: {drafts} conversations get no draft, and the subscriber misses {events}")

    async def _erase_and_repeat(self, inputs: list[Input], opened: Any) -> None:
        """A late repeat must not bring back what was erased."""
        try:
            await erase(self._client, self._ledger, inputs[0].conversation, opened)
            for one in inputs:
                await self._send(one, opened)
        except Permanent as error:
            self._ledger.errors.append(f"erasure of {inputs[0].number}: {error}")

    async def _deliver(self, one: Input, opened: Any) -> Any:
        answer = None
        try:
            if one.astray:
                await self._send(one, opened)
                self._ledger.retries["acknowledgement astray"] += 1
            answer = await self._send(one, opened)
            self._ledger.acknowledged.append(one)
        except Held:
            self._ledger.acknowledged.append(one)
            self._ledger.done["held inputs left to the gateway"] += 1
        except Permanent as error:
            self._ledger.errors.append(f"input {one.number}: {error}")
        self.answered += 1
        return answer

    async def _send(self, one: Input, opened: Any) -> Any:
        source = one.conversation.source
        if source == "email":
            return await self._client.mail(*formats.mail(one))
        if source == "mailbox":
            return self._dovecot.deliver(formats.mail(one)[1])
        if source != "delegation":
            return await self._client.post(f"/in/{source}", lambda: _POSTS[source](one), source == "github")
        path = f"/v1/tasks/{opened['id']}/subtasks" if opened else "/v1/tasks"
        task = {"subject": one.conversation.subject, "body": one.text, "timeout_seconds": OUTLASTS_THE_RUN}
        return await self._client.call(path, task, headers={"Idempotency-Key": str(one.number)})
