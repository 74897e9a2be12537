"""Tells subscribers, workers and people what has happened, through jobs."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from uuid import UUID

from msgspec import Struct
from msgspec.structs import astuple

from gateway.config import Config
from gateway.core.db.bulk import Row
from gateway.core.db.ids import new_id
from gateway.core.db.runtime import Transaction
from gateway.core.outbox.jobs import TOPIC, destination_of, enqueue, new_job
from gateway.model import Event
from gateway.text import code_span

# The body is stored with the job, so that every attempt to send it says the same.
_ENQUEUE_CALLS = """
    INSERT INTO taskgate.jobs (id, kind, task_id, destination, payload)
    SELECT job_id, kind, t.id, destination, extra || jsonb_build_object('to', name, 'body', jsonb_build_object(
        'type', event, 'timestamp', now(), 'data', jsonb_build_object('task', to_jsonb(t), 'worker', t.worker)
    ))
    FROM unnest($1::uuid[], $2::text[], $3::text[], $4::text[], $5::text[], $6::uuid[])
            AS calls (job_id, destination, kind, name, event, task_id)
        JOIN taskgate.tasks_v1 t ON t.id = task_id, (SELECT $7::jsonb AS extra) given
"""
_NOTICES: dict[Event, str] = {
    "task.review_requested": "A result is waiting for review",
    "task.blocked": "A task is blocked, and needs a person",
    "task.needs_attention": "A task needs attention",
    "task.failed": "A task has failed",
    "task.timed_out": "A task has timed out",
}


class TaskEvent(Struct):
    event: Event
    task_id: UUID
    worker: str | None
    notifies: bool = True  # whether the worker's `notify` may be told


class HttpCall(NamedTuple):
    kind: str  # of the job
    name: str  # of the subscription or the worker
    event: Event
    task_id: UUID


def has_calls(config: Config, events: Iterable[TaskEvent]) -> bool:
    return any(True for _ in _calls(config, events))


async def emit(tx: Transaction, events: Sequence[TaskEvent]) -> None:
    await enqueue_calls(tx, list(_calls(tx.config, events)))
    told = {name for name, worker in tx.config.workers.items() if worker.notify}
    if notices := [each for each in events if each.notifies and each.event in _NOTICES and each.worker in told]:
        query = "SELECT id, subject FROM taskgate.tasks WHERE id = ANY($1)"
        subjects = {row[0]: row[1] for row in await tx.db.fetch(query, [each.task_id for each in notices])}
        await enqueue(tx, [_notice(tx.config, each, subjects[each.task_id]) for each in notices])


def _calls(config: Config, events: Iterable[TaskEvent]) -> Iterator[HttpCall]:
    if not config.subscriptions and not any(worker.wake_url for worker in config.workers.values()):
        return
    for event, task_id, worker, _ in map(astuple, events):
        for name, subscription in config.subscriptions.items():
            if subscription.wants(event):
                yield HttpCall("event", name, event, task_id)
        if event == "task.assigned" and worker in config.workers and config.workers[worker].wake_url:
            yield HttpCall("wake", worker, event, task_id)


async def enqueue_calls(tx: Transaction, calls: list[HttpCall], **payload: object) -> None:
    """Writes a job for each call. Its body holds the task as it is now."""
    if calls:
        ids, destinations = [new_id() for _ in calls], [destination_of(call.kind, call.name) for call in calls]
        await tx.db.execute(_ENQUEUE_CALLS, ids, destinations, *zip(*calls, strict=True), payload)
        tx.topics.add(TOPIC)


async def tell_of_pause(tx: Transaction, worker: str, task_id: UUID, reason: str) -> None:
    """A job belongs to a task, so this names the one whose run caused the pause."""
    if worker in tx.config.workers and tx.config.workers[worker].notify:
        subject = f"The worker {worker} has paused itself"
        text = f"{subject}, and will try again later: {code_span(reason)}\n\n<{tx.config.http.url}/health>"
        await enqueue(tx, [new_job("notice", worker, task_id, {"to": worker, "subject": subject, "text": text})])


def _notice(config: Config, about: TaskEvent, subject: str) -> Row:
    # The subject is outside text, so it must not be able to become a link beside ours.
    text = (
        f"{_NOTICES[about.event]} ({about.worker}): {code_span(subject)}\n\n<{config.http.url}/tasks/{about.task_id}>"
    )
    payload = {"to": about.worker, "subject": f"{_NOTICES[about.event]}: {subject}", "text": text}
    return new_job("notice", about.worker or "", about.task_id, payload)
