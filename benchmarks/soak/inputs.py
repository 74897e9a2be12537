"""The seeded conversations: who writes what, and what is to be done with it."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum
from itertools import count, cycle

SOURCES = {"webhook": 55, "github": 25, "slack": 5, "email": 10, "mailbox": 3, "delegation": 2}
MAIL = ("email", "mailbox")
REPLY_SHARE = 0.25  # of conversations, which get one to three
ASTRAY_SHARE = 0.05
WORKED_ONE_IN = 10  # conversations
PLOT_ONE_IN = 100  # conversations, all of them among the worked
CC_ONE_IN = 3  # conversations by mail
ROOM_FOR_A_PLOT = 8  # inputs, which is enough for both halves of a merge

FOR_A_WORKER = "urgently"
TO_BE_ERASED = "forgetme"  # is in all the texts, files and addresses that must be gone in the end
MARK = r"mark(\d+)x"
ANSWER_NUMBERS = 100_000_000  # added to a conversation's number, for its supplier's answer
SUBTASK_NUMBERS = 1_000_000_000  # added to the parent's number


class Plot(Enum):
    """What happens to a conversation besides its work."""

    MERGE = "merges"
    UNDONE_MERGE = "merges undone"
    ASIDE = "asides"
    ERASE_TASKS = "conversations erased"
    ERASE_CONTACT = "contacts erased"


MERGES = (Plot.MERGE, Plot.UNDONE_MERGE)
ERASURES = (Plot.ERASE_TASKS, Plot.ERASE_CONTACT)
# They take turns, so that a short run has them all. Each has the source of each of its conversations.
_PLOTS = [
    (Plot.MERGE, ["email", "email"]),
    (Plot.ASIDE, ["email"]),
    (Plot.ERASE_TASKS, ["webhook"]),
    (Plot.UNDONE_MERGE, ["email", "email"]),
    (Plot.ERASE_CONTACT, ["email"]),
    (Plot.MERGE, ["github", "mailbox"]),
    (Plot.ASIDE, ["email"]),
    (Plot.ERASE_TASKS, ["email"]),
    (Plot.UNDONE_MERGE, ["email", "slack"]),
]


@dataclass(frozen=True, slots=True)
class Conversation:
    number: int  # that of its first input
    source: str
    person: int  # Only the two halves of a merge can share one.
    worked: bool = False
    plot: Plot | None = None
    pair: int | None = None  # is the same for both halves of a merge

    @property
    def is_erased(self) -> bool:
        return self.plot in ERASURES

    @property
    def subject(self) -> str:
        secret = f", {TO_BE_ERASED}," if self.is_erased else ""
        return f"Please look {FOR_A_WORKER if self.worked else 'soon'}{secret} at order {self.number}"

    @property
    def requester(self) -> str:
        return f"{TO_BE_ERASED if self.is_erased else 'customer'}-{self.person}@example.org"

    @property
    def cc(self) -> str | None:
        return f"friend-of-{self.requester}" if self.number % CC_ONE_IN == 0 else None

    @property
    def supplier(self) -> str:
        return f"supplier-{self.number}@example.net"


@dataclass(frozen=True, slots=True)
class Input:
    number: int
    conversation: Conversation
    astray: bool = False  # its first acknowledgement never reaches the sender

    @property
    def is_reply(self) -> bool:
        return self.number != self.conversation.number

    @property
    def is_from_cc(self) -> bool:
        """By SMTP, the person in Cc writes the second mail."""
        about = self.conversation
        return about.source == "email" and bool(about.cc) and self.number == about.number + 1

    @property
    def text(self) -> str:
        return f"{self.conversation.subject}\n\nIt is filed as mark{self.number}x. The parcel has still not come."


def order_in(subject: str) -> int | None:
    """The number of the conversation that has this subject."""
    found = re.search(r"at order (\d+)", subject)
    return int(found[1]) if found else None


def conversations(inputs: int, seed: int) -> Iterator[list[Input]]:
    """A delegation's conversation is a task made through the API, and its subtasks."""
    chance, plots, first = random.Random(seed), cycle(_PLOTS), 1
    for turn in count(1):
        plot, sources = None, chance.choices(list(SOURCES), list(SOURCES.values()))
        if turn % PLOT_ONE_IN == 0 and first + ROOM_FOR_A_PLOT <= inputs:
            plot, sources = next(plots)
        pair = first if plot in MERGES else None
        is_one_person = pair and turn // PLOT_ONE_IN % 2 == 0
        for source in sources:
            about = Conversation(first, source, pair if is_one_person else first, plot=plot, pair=pair)
            if turn % WORKED_ONE_IN == 0:
                about = replace(about, worked=True, source="webhook" if source == "delegation" else source)
            has_replies = about.source == "delegation" or chance.random() < (0.5 if plot else REPLY_SHARE)
            numbers = range(first, min(first + (chance.randint(1, 3) if has_replies else 0), inputs) + 1)
            yield [Input(number, about, chance.random() < ASTRAY_SHARE) for number in numbers]
            first = numbers.stop
        if first > inputs:
            return
