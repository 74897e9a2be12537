"""The parser process: prepares each arrival that it reads on standard input, until that closes."""

import math
import os
import pickle
import signal
import sys
from typing import BinaryIO

from gateway.errors import Malformed
from gateway.intake.prepare import prepare
from gateway.logs import configure_logs
from gateway.model import Request


def main() -> None:
    # A shutdown signals the whole group, but the gateway still needs this process for what is in flight.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, signal.SIG_IGN)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # an adapter's stray print must not corrupt an answer
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        _answer_one(answers)


def _answer_one(answers: BinaryIO) -> None:
    """A function of its own, so that nothing of one input stays in memory during the next."""
    arrival, seconds, logging = pickle.load(sys.stdin.buffer)
    configure_logs(logging.level, logging.format)
    signal.alarm(math.ceil(seconds) + 5)  # in case the gateway, which keeps the time, has been killed
    try:
        entry = prepare(arrival)
        entry.request = Request(b"")  # the gateway has it already
        pickle.dump(entry, answers)
    except Malformed as error:
        pickle.dump(error, answers)
    answers.flush()
    signal.alarm(0)


if __name__ == "__main__":
    main()
