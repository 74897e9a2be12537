"""The check that what was acknowledged was stored, once."""

import re

from benchmarks.support.errors import BenchmarkError
from benchmarks.support.gateway import Gateway

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_ACKNOWLEDGED = """
SELECT count(DISTINCT t.id) FROM taskgate.deliveries d JOIN taskgate.tasks t ON t.id = d.task_ids[1]
WHERE d.id = ANY($1) AND d.outcome = 'created' AND d.source_name = $2
"""
_STORED = "SELECT count(*), count(DISTINCT subject) FROM taskgate.tasks WHERE source_name = $1"


async def check_stored(gateway: Gateway, source: str, answers: list[str], cut_off: int = 0) -> str:
    """Each input has its own subject, and each answer names its delivery first. Returns the finding, in words.

    Up to `cut_off` inputs were in flight as a round ended, so stored but not answered.
    """
    deliveries = [found[0] for answer in answers if (found := UUID.search(answer))]
    if (acknowledged := await gateway.value(_ACKNOWLEDGED, deliveries, source)) != len(answers):
        raise BenchmarkError(f"{len(answers)} acknowledgements name {acknowledged} stored tasks")
    stored, distinct = await gateway.value(f"SELECT counts FROM ({_STORED}) counts", source)
    if stored != distinct:
        raise BenchmarkError(f"{stored - distinct} stored tasks are duplicates")
    if (unanswered := stored - acknowledged) > cut_off:
        raise BenchmarkError(f"{unanswered} stored tasks were never acknowledged; at most {cut_off} were in flight")
    return f"All {acknowledged} acknowledged tasks are stored, once; {unanswered} more were in flight as a round ended."
