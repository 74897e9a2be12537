"""Sends every conversation, and writes each acknowledgement in the ledger."""

import asyncio
from collections.abc import Iterator
from typing import Any

from benchmarks.soak import inputs
from benchmarks.soak.client import Client, Permanent
from benchmarks.soak.inputs import Input
from benchmarks.soak.ledger import Ledger
from tests.support.dovecot import Dovecot

SENDERS = 128
_POSTS = {"webhook": inputs.webhook, "github": inputs.github, "slack": inputs.slack}


class Senders:
    def __init__(self, client: Client, ledger: Ledger, dovecot: Dovecot) -> None:
        self._client, self._ledger, self._dovecot = client, ledger, dovecot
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
            while first.number > self.allowed:
                await asyncio.sleep(0.05)
            opened = await self._deliver(first, None)
            await asyncio.gather(*(self._deliver(reply, opened) for reply in replies))

    async def _deliver(self, one: Input, opened: Any) -> Any:
        answer = None
        try:
            if one.astray:
                await self._send(one, opened)
                self._ledger.retries["acknowledgement astray"] += 1
            answer = await self._send(one, opened)
            self._ledger.acknowledged.append(one)
        except Permanent as error:
            self._ledger.errors.append(f"input {one.number}: {error}")
        self.answered += 1
        return answer

    async def _send(self, one: Input, opened: Any) -> Any:
        if one.source == "email":
            return await self._client.mail(inputs.mail(one))
        if one.source == "mailbox":
            return self._dovecot.deliver(inputs.mail(one))
        if one.source != "delegation":
            return await self._client.post(f"/in/{one.source}", lambda: _POSTS[one.source](one))
        path = f"/v1/tasks/{opened['id']}/subtasks" if opened else "/v1/tasks"
        task = {"subject": one.subject, "body": one.text}
        return await self._client.call(path, task, headers={"Idempotency-Key": str(one.number)})
