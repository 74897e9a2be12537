"""Puts the feed's events in order, reads them from a cursor, and removes the old ones.

Commits finish in any order, so an event gets its position only once it is committed. Positions are given under one
lock, so nothing can appear behind a reader.
"""

import re
import zlib
from typing import NamedTuple
from uuid import UUID

from gateway.core.db.hashing import hash_key
from gateway.core.db.ids import new_id
from gateway.core.db.locks import lock_keys
from gateway.core.db.runtime import Runtime, Transaction
from gateway.errors import Gone, Invalid, NotFound
from gateway.schemas import FeedEvent, FeedPage, FeedQuery

BATCH = 2000  # rows that one transaction places
REMOVAL_BATCH = 200  # Readers wait meanwhile, and an event can hold megabytes.
PAGE_BYTES = 4 * 1024 * 1024  # A page ends with the event that passes this.
NOW = "now"

_LOCK = hash_key("", "", "feed")
_OFF = "the feed is off: to turn it on, add `[feed]` with `keep_days = 7` to every node's config, and reload"
_GONE = (
    "events after this cursor are missing: it is older than feed.keep_days, a node has run with the feed off, or the "
    "database has gone back to an earlier state. Take a new cursor with `cursor=now`, list the tasks again, and follow "
    "from that cursor"
)
_MISTYPED = "cursor: this is not a cursor of the feed; pass an event's `cursor` or a `next_cursor` unchanged, or `now`"

# This has no join. Statistics seldom catch a row without a place, and a join planned for one row takes quadratic time.
_PLACE = f"""
    WITH next AS (
        SELECT ARRAY(SELECT serial FROM taskgate.feed WHERE position IS NULL ORDER BY serial LIMIT {BATCH}) AS serials
    ), placed AS (
        UPDATE taskgate.feed
        SET position = array_position((TABLE next), serial) + (SELECT coalesce(max(position), 0) FROM taskgate.feed)
        WHERE serial = ANY((TABLE next)::bigint[])
    )
    SELECT cardinality(serials) = {BATCH} FROM next
"""
# An empty feed gets a row with no event, so that there is something for a cursor to name.
_BEGIN_FEED = """
    INSERT INTO taskgate.feed (id, position) SELECT $1, 1 WHERE (SELECT max(position) FROM taskgate.feed) IS NULL
"""
_LAST = "SELECT position, id FROM taskgate.feed WHERE position IS NOT NULL ORDER BY position DESC LIMIT 1"
_LAST_GAP = "SELECT coalesce(max(position), 0) FROM taskgate.feed WHERE is_gap"
_ID_AT = "SELECT id FROM taskgate.feed WHERE position = $1"
_PAGE = f"""
    SELECT position, id, type, created_at AS timestamp, data FROM (
        SELECT position, id, created_at, type, data, sum(bytes) OVER (ORDER BY position) - bytes AS bytes_before
        FROM (
            SELECT position, id, created_at, type, data, bytes
            FROM taskgate.feed,
                LATERAL (SELECT type, data, bytes FROM taskgate.events WHERE id = feed.id OFFSET 0) event
            WHERE position > $1 ORDER BY position LIMIT $2
        ) next
    ) sized WHERE bytes_before < {PAGE_BYTES} ORDER BY position
"""
# Rows go in order, so all that follow a cursor's row are still there. The last stays without its event, for a reader
# who has got that far and has missed nothing. With $1 = 0 the feed is off, and nothing stays.
_REMOVE = f"""
    WITH oldest AS (
        SELECT serial, id, position, created_at FROM taskgate.feed
        WHERE position IS NOT NULL ORDER BY position LIMIT {REMOVAL_BATCH}
    ), old AS (
        SELECT * FROM oldest WHERE position < ALL(
            SELECT min(position) FROM oldest WHERE created_at > now() - $1::float8 * interval '24 h' HAVING count(*) > 0
        )
    ), events AS (
        DELETE FROM taskgate.events WHERE id = ANY(ARRAY(SELECT id FROM old))
    ), places AS (
        DELETE FROM taskgate.feed
        WHERE serial = ANY(ARRAY(SELECT serial FROM old WHERE $1 = 0 OR position < (SELECT max(position) FROM old)))
    )
    SELECT count(*) = {REMOVAL_BATCH} FROM old
"""


class Cursor(NamedTuple):
    position: int
    mark: str  # from the row's id. After a restore or a failover, another row may have its position

    @classmethod
    def at(cls, position: int, row_id: UUID) -> "Cursor":
        return cls(position, row_id.hex[-12:])

    @classmethod
    def parse(cls, typed: str) -> "Cursor":
        found = re.fullmatch(r"([0-9]{1,18})-([0-9a-f]{12})[0-9a-f]{4}", typed)
        if not found or str(cursor := cls(int(found[1]), found[2])) != typed:
            raise Invalid(_MISTYPED)
        return cursor

    def __str__(self) -> str:
        """It ends with a checksum, so that a slip of the hand is not taken for lost events."""
        text = f"{self.position}-{self.mark}"
        return f"{text}{zlib.crc32(text.encode()) & 0xFFFF:04x}"


async def read_page(runtime: Runtime, query: FeedQuery) -> FeedPage:
    """A page is empty only if there is nothing more to read."""
    if not runtime.config.feed.is_on:
        raise NotFound(_OFF)
    typed = (query.cursor or "").strip().lower()
    if typed == NOW:
        while await runtime.run(_place_for_reader):
            pass
        return FeedPage(items=[], next_cursor=await runtime.read(_end))
    cursor = Cursor.parse(typed) if typed else None
    while True:
        has_more = await runtime.run(_place_for_reader)
        page = await runtime.read(_read_after, cursor, query.limit)
        if page.items or not has_more:
            return page


async def _place(tx: Transaction) -> bool:
    """Gives positions to a batch of committed rows, and says whether there may be more."""
    await lock_keys(tx, [_LOCK])
    return bool(await tx.db.fetchval(_PLACE))


async def _place_for_reader(tx: Transaction) -> bool:
    has_more = await _place(tx)
    await tx.db.execute(_BEGIN_FEED, new_id())
    return has_more


async def _read_after(tx: Transaction, cursor: Cursor | None, limit: int) -> FeedPage:
    start = await tx.db.fetchval(_LAST_GAP)
    if cursor:
        row_id = await tx.db.fetchval(_ID_AT, cursor.position)
        if not row_id or Cursor.at(cursor.position, row_id) != cursor or cursor.position < start:
            raise Gone(_GONE)
        start = cursor.position
    rows = await tx.db.fetch(_PAGE, start, limit)
    events = [FeedEvent(**row, cursor=str(Cursor.at(row["position"], row["id"]))) for row in rows]
    return FeedPage(items=events, next_cursor=events[-1].cursor if events else await _end(tx))


async def _end(tx: Transaction) -> str:
    last = await tx.db.fetchrow(_LAST)
    if not last:  # A node whose feed is off has just emptied it.
        raise Gone(_GONE)
    return str(Cursor.at(*last))


async def remove_old_events(runtime: Runtime) -> None:
    """This also places what no reader has asked for, so a first reader never has much to wait for."""
    while await runtime.run(_place):
        pass
    while await runtime.run(_remove_some):
        pass


async def _remove_some(tx: Transaction) -> bool:
    await lock_keys(tx, [_LOCK])
    return bool(await tx.db.fetchval(_REMOVE, tx.config.feed.keep_days))
