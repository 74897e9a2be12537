"""Finds the conversations in which other people's mail has an address in To or Cc."""

from uuid import UUID

from gateway.core.db.hashing import hash_key
from gateway.core.db.runtime import Transaction

# The mail itself has no index of these. Whoever it names may join its conversation, and those lists are quick to read.
# OFFSET 0 makes PostgreSQL go by the conversation. As a join, this would read every message.
_MAIL = """
    FROM (
        SELECT conversation_id FROM taskgate.conversation_members WHERE member = ANY($1)
        UNION SELECT conversation_id FROM taskgate.conversation_guests WHERE member = ANY($1)
    ) joinable WHERE EXISTS (
        SELECT FROM taskgate.texts WHERE task_id = ANY(ARRAY(
            SELECT id FROM taskgate.tasks WHERE conversation_id = joinable.conversation_id AND parent_id IS NULL
        )) AND {names_them} OFFSET 0
    )
"""
_IS_NAMED = f"SELECT true {_MAIL.format(names_them='taskgate.named_in(metadata) ?| $2')} LIMIT 1"
_WOULD_COPY = "SELECT conversation_id" + _MAIL.format(names_them="origin->'others' ?| $2")


async def is_named(tx: Transaction, spellings: list[str], source_name: str | None = None) -> bool:
    return bool(await tx.db.fetchval(_IS_NAMED, _members(tx, spellings, source_name), spellings))


async def would_copy(tx: Transaction, spellings: list[str], source_name: str | None) -> list[UUID]:
    """The conversations in which a reply to all could reach the address."""
    return [row[0] for row in await tx.db.fetch(_WOULD_COPY, _members(tx, spellings, source_name), spellings)]


def _members(tx: Transaction, spellings: list[str], source_name: str | None) -> list[bytes]:
    sources = [source_name] if source_name else tx.config.adapters
    return [hash_key(source, address) for source in sources for address in spellings]
