"""The ledger's part for actions, replies and asides. Each goes out at least once, and a repeat must keep its id."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from benchmarks.soak.formats import slack_thread
from benchmarks.soak.inputs import Conversation, Input

DRAFT = r"draft[0-9a-f]{32}"  # names one submitted result, in its reply and in its action, or one aside

Place = tuple[object, ...]  # a kind of receiver, and where in it. For mail, the thread and the envelope's recipients


class Arrival(NamedTuple):
    """An effect, as its receiver saw it."""

    effect: str
    place: Place
    message_id: str  # by which the receiver can tell a repeat


class Approval(NamedTuple):
    conversation: Conversation
    places: dict[str, Place]  # by effect


def place_of_reply(about: Conversation, read: list[Input]) -> Place | None:
    """Where the reply of a worker that has read these inputs must go. The gateway has no say in this."""
    if about.source == "github":
        return "issue", about.number
    if about.source == "slack":
        return "thread", *slack_thread(about.number)
    if about.source == "webhook":
        return None
    has_cc_written = any(one.is_from_cc and one.conversation == about for one in read)
    is_cc_answered = about.cc and (has_cc_written or about.source == "mailbox")  # The mailbox has `reply_all`.
    return "mail", about.number, *sorted([about.requester, about.cc] if is_cc_answered else [about.requester])


@dataclass
class Effects:
    approvals: dict[str, Approval] = field(default_factory=dict)  # by draft, noted just before the call
    arrivals: dict[str, list[Arrival]] = field(default_factory=lambda: defaultdict(list))
    unapproved: list[object] = field(default_factory=list)

    def note(self, text: str, arrival: Arrival) -> None:
        for draft in set(re.findall(DRAFT, text)) or [text]:
            if draft in self.approvals and arrival.effect in self.approvals[draft].places:
                self.arrivals[draft].append(arrival)
            else:
                self.unapproved.append((draft, arrival))

    def compare(self) -> dict[str, list[object]]:
        lost, doubled, misdirected, disordered = ([] for _ in range(4))
        for draft, (conversation, places) in self.approvals.items():
            distinct = list(dict.fromkeys(self.arrivals[draft]))
            effects = [arrival.effect for arrival in distinct]
            if not conversation.is_erased:  # An erasure stops what has not gone yet.
                lost += [(draft, effect) for effect in places if effect not in effects]
            doubled += [(draft, effect) for effect in places if effects.count(effect) > 1]
            misdirected += [(one, "is for", places[one.effect]) for one in distinct if one.place != places[one.effect]]
            disordered += [draft] if "action" in places and effects[:1] == ["reply"] else []
        return {
            "actions, replies or asides lost": lost,
            "actions, replies or asides doubled under another id": doubled,
            "actions, replies or asides misdirected": misdirected,
            "actions, replies or asides without approval": self.unapproved,
            "replies ahead of their action": disordered,
        }
