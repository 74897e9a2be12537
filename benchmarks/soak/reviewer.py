"""A reviewer who approves, sends back, merges and asks suppliers.

A draft reaches it once, from the worker that submitted it, and nobody else decides on it. So a 409 can only mean that
an earlier try went through and its answer was lost. If it meant anything else, the task would be stuck in the end.
"""

from contextlib import suppress
from typing import Any, NamedTuple

from benchmarks.soak.client import Client, Conflict
from benchmarks.soak.effects import Approval, Place
from benchmarks.soak.inputs import MERGES, Conversation, Plot
from benchmarks.soak.ledger import Ledger

REVISES_ONE_IN = 10


class Draft(NamedTuple):
    name: str
    conversation: Conversation
    task_id: str
    result_id: str
    places: dict[str, Place]  # where each of its effects must arrive, if it is approved


class Reviewer:
    def __init__(self, client: Client, ledger: Ledger, key: str) -> None:
        self._client, self._ledger, self._key = client, ledger, key
        self._reviewed: set[int] = set()  # conversations
        self._first_halves: dict[int, Draft] = {}  # by pair. Each stays in review until the other half has a draft
        self._to_unmerge: dict[str, Draft] = {}  # by the kept task

    async def review(self, draft: Draft) -> None:
        about = draft.conversation
        is_first = about.number not in self._reviewed
        self._reviewed.add(about.number)
        if is_first and about.plot in MERGES:
            return await self._merge(draft)
        if is_first and about.plot is Plot.ASIDE:
            await self._ask_supplier(draft)
        if merged := self._to_unmerge.pop(draft.task_id, None):
            await self._unmerge(merged)
        if is_first and about.number % REVISES_ONE_IN == 1:
            return await self._revise(draft)
        return await self._approve(draft)

    async def _merge(self, kept: Draft) -> None:
        merged = self._first_halves.pop(kept.conversation.pair, None)
        if not merged:
            self._first_halves[kept.conversation.pair] = kept
            return
        await self._decide(merged, "merge", into=kept.task_id)
        self._ledger.merged[merged.task_id] = kept.task_id
        if kept.conversation.source == merged.conversation.source:
            is_one_person = kept.conversation.person == merged.conversation.person
            self._ledger.done[f"merges of {'one person' if is_one_person else 'two people'}'s mail"] += 1
        else:
            self._ledger.done["merges across sources"] += 1
        if kept.conversation.plot is Plot.UNDONE_MERGE:
            self._to_unmerge[kept.task_id] = merged
        await self._revise(kept)  # so that a worker reads both

    async def _unmerge(self, merged: Draft) -> None:
        """Its draft is then in review again."""
        await self._decide(merged, "unmerge")
        del self._ledger.merged[merged.task_id]
        self._ledger.done[Plot.UNDONE_MERGE.value] += 1
        await self._approve(merged)

    async def _ask_supplier(self, draft: Draft) -> None:
        about = draft.conversation
        name = f"draft{about.number:032x}"
        self._ledger.effects.approvals[name] = Approval(about, {"aside": ("mail", None, about.supplier)})
        self._ledger.done[Plot.ASIDE.value] += 1
        aside = {"to": [about.supplier], "text": f"Where is the parcel, asks {name}?"}
        await self._client.call(f"/v1/tasks/{draft.task_id}/replies", aside, self._key, {"Idempotency-Key": name})

    async def _revise(self, draft: Draft) -> None:
        """This draft must never go out."""
        await self._decide(draft, "revise", result_id=draft.result_id, note="Once more.")

    async def _approve(self, draft: Draft) -> None:
        self._ledger.effects.approvals[draft.name] = Approval(draft.conversation, draft.places)
        await self._decide(draft, "approve", result_id=draft.result_id, acknowledge_newer=True)

    async def _decide(self, draft: Draft, verb: str, **fields: Any) -> None:
        with suppress(Conflict):
            await self._client.call(f"/v1/tasks/{draft.task_id}/{verb}", fields, self._key)
