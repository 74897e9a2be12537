"""The check that what was acknowledged was stored, once."""

import re

from benchmarks.support.errors import BenchmarkError
from benchmarks.support.gateway import Gateway

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def check_stored(gateway: Gateway, answers: list[str], cut_off: int) -> None:
    """Each input has its own subject. Up to `cut_off` were in flight as a round ended, so stored but not answered."""
    subjects = {task["id"]: task["subject"] for task in gateway.tasks()}
    acknowledged = {found for answer in answers for found in UUID.findall(answer) if found in subjects}
    if len(acknowledged) != len(answers):
        raise BenchmarkError(f"{len(answers)} acknowledgements name {len(acknowledged)} stored tasks")
    if duplicates := len(subjects) - len(set(subjects.values())):
        raise BenchmarkError(f"{duplicates} stored tasks are duplicates")
    unanswered = len(subjects) - len(answers)
    if unanswered > cut_off:
        raise BenchmarkError(f"{unanswered} stored tasks were never acknowledged; at most {cut_off} were in flight")
    print(f"All {len(answers)} acknowledged tasks are stored, with no duplicates or errors.")
    print(f"{unanswered} more were in flight as a round ended.")
