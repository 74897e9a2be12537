"""Leases due jobs to a node, and records how each attempt ended."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple
from uuid import UUID

from gateway.core.db.runtime import Transaction
from gateway.core.outbox.jobs import ClaimedJob
from gateway.errors import Conflict

LEASE_SECONDS = 15
UNKNOWN_SECONDS = 15 * 60  # how long a job waits for a node that can run it

_LEASE = f"""
    UPDATE taskgate.jobs
    SET attempts = attempts + 1, lease_token = gen_random_uuid(), run_at = now() + interval '{LEASE_SECONDS} s'
    WHERE id = ANY(ARRAY({{}}))
    RETURNING id, kind, task_id, destination, payload, attempts, lease_token, error, created_at
"""
# A reply waits behind an earlier one to the same people that none of them has yet, so that the two arrive in order. It
# waits ten minutes at most, since the earlier one may never get through. A reply and its job are written together.
# Without OFFSET 0, PostgreSQL may read every reply that was ever sent, to hash those that must wait.
_DUE = """
    SELECT due.id FROM jsonb_to_recordset($2) AS known (destination text, kind text, room integer), LATERAL (
        SELECT id FROM taskgate.jobs j
        WHERE status = 'pending' AND j.destination = known.destination AND j.kind = known.kind AND run_at <= now()
        AND id <> ALL((SELECT $1)::uuid[]) AND NOT (j.kind IN ('reply', 'answer') AND EXISTS (
            SELECT FROM taskgate.outgoing own JOIN taskgate.outgoing earlier USING (task_id, recipients)
            WHERE task_id = j.task_id AND own.created_at = j.created_at AND earlier.created_at < own.created_at
                AND earlier.status = 'pending' AND coalesce(earlier.reached, '{}') = '{}'
                AND earlier.created_at > now() - interval '10 minutes'
            OFFSET 0
        ))
        ORDER BY run_at LIMIT room FOR UPDATE SKIP LOCKED
    ) due
"""
# This gives one row with no job if none is due. The subqueries hide the array, by whose length PostgreSQL would
# otherwise plan the statement afresh each time.
_DELETE_AND_LEASE = f"""
    WITH deleted AS (
        DELETE FROM taskgate.jobs WHERE id = ANY(ARRAY(
            SELECT id FROM taskgate.jobs WHERE id = ANY((SELECT $1::uuid[])::uuid[]) FOR UPDATE SKIP LOCKED
        )) RETURNING id
    ), leased AS (
        {_LEASE.format(_DUE)}
    ), rest AS MATERIALIZED (
        SELECT ARRAY(
            SELECT id FROM taskgate.jobs WHERE id = ANY(ARRAY(SELECT unnest((SELECT $1)) EXCEPT TABLE deleted))
        ) AS locked, (
            SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'
        )
    )
    SELECT locked, leased.* FROM rest LEFT JOIN leased ON true
"""
_ANNOUNCE = """
    INSERT INTO taskgate.job_destinations SELECT *, now() FROM unnest($1::text[], $2::text[]) ORDER BY 1, 2
    ON CONFLICT (destination, kind) DO UPDATE SET known_at = now()
"""
# This steps from one destination to the next, so that a known one's backlog is not read.
_UNKNOWN = """
    WITH RECURSIVE waiting AS (
        (SELECT destination, kind FROM taskgate.jobs WHERE status = 'pending' ORDER BY destination LIMIT 1)
        UNION ALL
        SELECT following.* FROM waiting, LATERAL (
            SELECT destination, kind FROM taskgate.jobs
            WHERE status = 'pending' AND destination > waiting.destination ORDER BY destination LIMIT 1
        ) following
    ), unknown AS (
        TABLE waiting EXCEPT
        SELECT destination, kind FROM taskgate.job_destinations WHERE known_at >= now() - make_interval(secs => $1)
    )
    SELECT overdue.id FROM unknown, LATERAL (
        SELECT id FROM taskgate.jobs
        WHERE status = 'pending' AND destination = unknown.destination AND kind = unknown.kind
            AND run_at < now() - make_interval(secs => $1)
        LIMIT 100 FOR UPDATE SKIP LOCKED
    ) overdue
"""
_RENEW = f"""
    UPDATE taskgate.jobs SET run_at = now() + interval '{LEASE_SECONDS} s'
    WHERE id = ANY(ARRAY(
        SELECT id FROM taskgate.jobs WHERE id = ANY($1) AND lease_token = ANY($2) FOR UPDATE SKIP LOCKED
    ))
"""
_END_DEFERRAL = """
    UPDATE taskgate.tasks
    SET held_until = (SELECT max(holds_until) FROM taskgate.jobs WHERE task_id = $1 AND status = 'pending')
    WHERE id = $1 AND held_until IS NOT NULL RETURNING worker, held_until
"""
# A wake job postpones itself while claims of its task are deferred. When that ends, it should run at once.
_HASTEN_WAKES = """
    UPDATE taskgate.jobs SET run_at = now()
    WHERE task_id = $1 AND kind = 'wake' AND status = 'pending' AND lease_token IS NULL
"""


class Room(NamedTuple):
    """How many more jobs this node can start for a destination."""

    destination: str
    kind: str
    jobs: int


async def claim_jobs(
    tx: Transaction, rooms: list[Room], finished: Collection[UUID]
) -> tuple[list[ClaimedJob], list[UUID]]:
    """Deletes the finished jobs and leases due ones, in one statement that waits for no row.

    Returns the leased jobs, and the finished ones that someone had locked, which are still there.
    The attempt is counted now, so that a job that kills its process cannot run for ever.
    """
    known = [{"destination": destination, "kind": kind, "room": jobs} for destination, kind, jobs in rooms if jobs > 0]
    rows = await tx.db.fetch(_DELETE_AND_LEASE, finished, known)
    return [ClaimedJob(*row[1:]) for row in rows if row["id"]], rows[0]["locked"]


async def announce(tx: Transaction, known: Mapping[str, str]) -> None:
    """Tells other nodes that these destinations have a node, so that they do not give up on their jobs."""
    await tx.db.execute(_ANNOUNCE, list(known), list(known.values()))


async def claim_unknown_jobs(tx: Transaction) -> list[ClaimedJob]:
    """Leases jobs that have waited `UNKNOWN_SECONDS`, in which time no node has announced their destination."""
    return [ClaimedJob(**row) for row in await tx.db.fetch(_LEASE.format(_UNKNOWN), UNKNOWN_SECONDS)]


async def renew_leases(tx: Transaction, jobs: list[ClaimedJob]) -> None:
    await tx.db.execute(_RENEW, [job.id for job in jobs], [job.lease_token for job in jobs])


async def has_lease(tx: Transaction, job: ClaimedJob) -> bool:
    query = "SELECT lease_token = $2 FROM taskgate.jobs WHERE id = $1"
    return bool(await tx.db.fetchval(query, job.id, job.lease_token))


async def finish(tx: Transaction, job: ClaimedJob) -> None:
    await _under_lease(tx, job, "DELETE FROM taskgate.jobs WHERE id = $1 AND lease_token = $2 RETURNING id")
    await _end_deferral(tx, job)


async def give_up(tx: Transaction, job: ClaimedJob, error: str) -> None:
    await _require_pending(tx, job)
    statement = """
        UPDATE taskgate.jobs SET status = 'failed', lease_token = NULL, error = $3, run_at = now()
        WHERE id = $1 AND lease_token = $2 RETURNING id
    """
    await _under_lease(tx, job, statement, error)
    await _end_deferral(tx, job)


async def postpone(tx: Transaction, job: ClaimedJob, error: str, seconds: float) -> None:
    await _require_pending(tx, job)
    statement = """
        UPDATE taskgate.jobs SET lease_token = NULL, error = $3,
            run_at = now() + make_interval(secs => CASE WHEN payload ? 'stopped' THEN 0 ELSE $4::float8 END)
        WHERE id = $1 AND lease_token = $2 RETURNING id
    """
    await _under_lease(tx, job, statement, error, seconds)


async def _under_lease(tx: Transaction, job: ClaimedJob, statement: str, *values: Any) -> None:
    if not await tx.db.fetchval(statement, job.id, job.lease_token, *values):
        raise Conflict("the job's lease was lost")


async def _require_pending(tx: Transaction, job: ClaimedJob) -> None:
    if await tx.db.fetchval("SELECT status = 'failed' FROM taskgate.jobs WHERE id = $1", job.id):
        raise Conflict("the job was stopped while it ran")


async def _end_deferral(tx: Transaction, job: ClaimedJob) -> None:
    task = await tx.db.fetchrow(_END_DEFERRAL, job.task_id)
    if task:
        tx.wake_worker(task["worker"])
        if not task["held_until"]:
            await tx.db.execute(_HASTEN_WAKES, job.task_id)
