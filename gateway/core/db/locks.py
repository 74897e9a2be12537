"""Advisory locks on hashed keys and on conversations. They can lock something that is not stored yet.

To avoid deadlocks, whoever waits takes locks in one order: a conversation, then its tasks' rows, then recipients' keys,
sorted. Batches and sweeps never wait: they try a lock, and come back later. What a lock guards must be read in a
later statement, because a statement sees only what was committed before it began.
"""

from collections.abc import Iterable
from uuid import UUID

from gateway.core.db.runtime import Transaction

_TRY = "SELECT ARRAY(SELECT n FROM unnest($1::bigint[]) n WHERE NOT pg_try_advisory_xact_lock(n))"


def key_lock(key: bytes) -> int:
    return int.from_bytes(key[:8], signed=True)


def conversation_lock(column: str) -> str:
    """SQL for the number of a conversation's lock: the second half of its UUIDv7, which is the random one."""
    return f"('x' || right(replace({column}::text, '-', ''), 16))::bit(64)::bigint"


async def lock_keys(tx: Transaction, keys: Iterable[bytes]) -> None:
    numbers = sorted({key_lock(key) for key in keys})
    await tx.db.execute("SELECT count(pg_advisory_xact_lock(n)) FROM unnest($1::bigint[]) n", numbers)


async def try_lock_keys(tx: Transaction, keys: set[bytes]) -> set[bytes]:
    """Returns the keys that someone else has locked."""
    busy = set(await tx.db.fetchval(_TRY, sorted(map(key_lock, keys))))
    return {key for key in keys if key_lock(key) in busy}


async def lock_conversation_of(tx: Transaction, task_id: UUID) -> None:
    query = f"SELECT pg_advisory_xact_lock({conversation_lock('conversation_id')}) FROM taskgate.tasks WHERE id = $1"
    await tx.db.execute(query, task_id)


async def lock_conversations_of(tx: Transaction, task_ids: list[UUID]) -> None:
    """In sorted order, so that two callers with the same pair cannot each hold one."""
    locks = f"SELECT {conversation_lock('conversation_id')} FROM taskgate.tasks WHERE id = ANY($1) ORDER BY 1"
    await tx.db.execute(f"SELECT count(pg_advisory_xact_lock(n)) FROM unnest(ARRAY({locks})) n", task_ids)


async def try_lock_conversation(tx: Transaction, conversation: UUID) -> bool:
    query = f"SELECT pg_try_advisory_xact_lock({conversation_lock('$1::uuid')})"
    return bool(await tx.db.fetchval(query, conversation))
