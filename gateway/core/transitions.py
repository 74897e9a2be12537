"""Which status may follow which, and who may cause it."""

from dataclasses import dataclass
from typing import Literal

from gateway.config import Flow
from gateway.model import Status as S

Party = Literal["worker", "person", "gateway"]

READY = frozenset({S.QUEUED, S.ASSIGNED})
RUNNING = frozenset({S.PROCESSING, S.IN_PROGRESS})
REVIEW = frozenset({S.PENDING_APPROVAL, S.IN_REVIEW})
DONE = frozenset({S.EXECUTED, S.COMPLETED})
ENDED = DONE | {S.REJECTED, S.FAILED, S.CANCELLED, S.TIMED_OUT}
OPEN = frozenset(S) - ENDED


@dataclass(frozen=True)
class Move:
    party: Party
    sources: frozenset[S]
    proposal: S
    external: S

    def target(self, flow: Flow | None) -> S:
        """A task with no worker has no flow, and no queue to go to."""
        if flow is None and self.proposal in READY:
            return S.CREATED
        return self.proposal if flow == "proposal" else self.external


MOVES = {
    "assign": Move("person", READY | {S.CREATED, S.BLOCKED}, S.QUEUED, S.ASSIGNED),
    "cancel": Move("person", OPEN, S.CANCELLED, S.CANCELLED),
}
