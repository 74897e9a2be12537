"""Workers that claim, delegate, wait and submit, and a reviewer who approves."""

import re
from contextlib import suppress
from typing import Any

from benchmarks.soak.client import Client, Conflict, Permanent
from benchmarks.soak.inputs import MARK, Input
from benchmarks.soak.ledger import Ledger

DELEGATES_ONE_IN = 4
SUBTASK_NUMBERS = 1_000_000_000  # added to the parent's number


class Worker:
    def __init__(self, client: Client, ledger: Ledger, key: str) -> None:
        self._client, self._ledger, self._key = client, ledger, key

    async def work(self) -> None:
        while True:
            try:
                if claim := await self._client.call("/v1/claims", {"wait_seconds": 2}, self._key):
                    with suppress(Conflict):
                        await self._run(claim)
            except Permanent as error:
                self._ledger.errors.append(f"worker: {error}")

    async def _run(self, claim: dict[str, Any]) -> None:
        task, subtasks = claim["task"], claim["subtasks"]
        number = int(re.findall(MARK, task["body"])[0])
        if not subtasks and not task["parent_id"] and number % DELEGATES_ONE_IN == 0:
            part = Input(SUBTASK_NUMBERS + number, number, "delegation")
            await self._do(claim, "subtasks", subject=part.subject, body=part.text)
            self._ledger.delegated.append(part)
            await self._do(claim, "wait")
        elif any(subtask["phase"] != "completed" for subtask in subtasks):
            await self._do(claim, "wait")
        else:
            await self._finish(claim)

    async def _finish(self, claim: dict[str, Any]) -> None:
        task = await self._do(claim, "submit", summary="Done")
        self._ledger.results.add(task["result"]["id"])
        if task["phase"] == "finalizing":
            decision = {"result_id": task["result"]["id"], "acknowledge_newer": True}
            await self._client.call(f"/v1/tasks/{task['id']}/approve", decision)

    async def _do(self, claim: dict[str, Any], verb: str, **fields: str) -> Any:
        headers = {"Taskgate-Lease": claim["lease"]["token"], "Idempotency-Key": verb}
        return await self._client.call(f"/v1/tasks/{claim['task']['id']}/{verb}", fields, self._key, headers)
