"""Workers that claim, delegate, wait and submit, and then hand their draft to the reviewer."""

import re
from contextlib import suppress
from typing import Any
from uuid import UUID

from benchmarks.soak.client import Client, Conflict, NotFound, Permanent
from benchmarks.soak.effects import place_of_reply
from benchmarks.soak.inputs import MARK, SUBTASK_NUMBERS, Input
from benchmarks.soak.ledger import Ledger
from benchmarks.soak.reviewer import Draft, Reviewer

DELEGATES_ONE_IN = 11  # conversations, like the next
ACTS_ONE_IN = 4


class Worker:
    def __init__(self, client: Client, ledger: Ledger, reviewer: Reviewer, key: str) -> None:
        self._client, self._ledger, self._reviewer, self._key = client, ledger, reviewer, key

    async def work(self) -> None:
        while True:
            try:
                if claim := await self._client.call("/v1/claims", {"wait_seconds": 2}, self._key):
                    with suppress(Conflict):
                        await self._run_unless_erased(claim)
            except Permanent as error:
                self._ledger.errors.append(f"worker: {error}")

    async def _run_unless_erased(self, claim: dict[str, Any]) -> None:
        for opening in self._inputs_in([claim["task"]]):  # An erasure can leave a follow-up with none for a moment.
            try:
                await self._run(claim, opening)
            except NotFound:
                if not opening.conversation.is_erased:
                    raise

    async def _run(self, claim: dict[str, Any], opening: Input) -> None:
        task, subtasks = claim["task"], claim["subtasks"]
        if task["parent_id"]:
            await self._submit(claim, opening)
        elif not subtasks and opening.number % DELEGATES_ONE_IN == 0:
            part = Input(SUBTASK_NUMBERS + opening.number, opening.conversation)
            self._ledger.worked[part.number] = part
            await self._do(claim, "subtasks", subject=opening.conversation.subject, body=part.text, worker="research")
            self._ledger.delegated.add(part)
            await self._do(claim, "wait")
        elif any(subtask["phase"] != "completed" for subtask in subtasks):
            await self._do(claim, "wait")
        else:
            await self._draft(claim, opening)

    async def _draft(self, claim: dict[str, Any], opening: Input) -> None:
        about, name = opening.conversation, f"draft{UUID(claim['lease']['token']).hex}"
        effects, places = {}, {}
        if about.number % ACTS_ONE_IN == 0:
            effects["action"], places["action"] = {"draft": name, "order": about.number}, ("order", about.number)
        if place := place_of_reply(about, [opening, *self._inputs_in(claim["messages"] + claim["updates"])]):
            effects["reply"], places["reply"] = f'You wrote "{about.subject}". It is on its way, says {name}.', place
        result_id = await self._submit(claim, opening, **effects)
        self._ledger.awaiting_draft.discard(about.number)
        await self._reviewer.review(Draft(name, about, claim["task"]["id"], result_id, places))

    async def _submit(self, claim: dict[str, Any], opening: Input, **effects: Any) -> str:
        submitted = await self._do(claim, "submit", summary=f"Done: {opening.conversation.subject}", **effects)
        if not opening.conversation.is_erased:
            self._ledger.results.add(submitted["result"]["id"])
        return submitted["result"]["id"]

    def _inputs_in(self, texts: list[dict[str, Any]]) -> list[Input]:
        return [self._ledger.worked[int(mark)] for text in texts for mark in re.findall(MARK, text["body"] or "")]

    async def _do(self, claim: dict[str, Any], verb: str, **fields: Any) -> Any:
        headers = {"Taskgate-Lease": claim["lease"]["token"], "Idempotency-Key": verb}
        return await self._client.call(f"/v1/tasks/{claim['task']['id']}/{verb}", fields, self._key, headers)
