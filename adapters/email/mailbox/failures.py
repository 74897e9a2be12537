"""Mail that is in the mailbox but cannot be taken. It is recorded, stepped over, and tried again now and then."""

import time
from typing import TypeVar

from gateway.adapter import Unfetched

Id = TypeVar("Id")
ATTEMPTS = 3
RETRY_SECONDS = 3600
MOST_REMEMBERED = 1000


def too_large(size: int, limit: int) -> str:
    return f"the mail has {size:,} bytes, over the {limit:,} of limits.mail_bytes; raise that, and it is fetched"


def cannot_fetch(error: Exception) -> str:
    return f"the mail could not be fetched, and is tried again every hour: {error}"


def unfetched(problem: str, subject: str, sender: str, message_id: str | None) -> Unfetched:
    return Unfetched(f"{problem}. It is still in the mailbox", subject, sender, message_id)


def remembering(sizes: dict[Id, int], mail: Id, size: int) -> dict[Id, int]:
    return dict([*sizes.items(), (mail, size)][-MOST_REMEMBERED:])


class Hourly:
    """Due at once, since a restart may have come with a higher limit."""

    def __init__(self) -> None:
        self._next = 0.0

    def is_due(self) -> bool:
        if (now := time.monotonic()) < self._next:
            return False
        self._next = now + RETRY_SECONDS
        return True
