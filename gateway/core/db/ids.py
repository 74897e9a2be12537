"""Ids of stored things. They sort by the time of their making."""

from uuid import UUID

import uuid_utils
from asyncpg.pgproto import pgproto


def new_id() -> UUID:
    """asyncpg's subclass, which is what a query returns too. It is several times faster to make, hash and print."""
    return pgproto.UUID(uuid_utils.uuid7().bytes)
