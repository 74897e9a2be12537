"""Leads from the beginning of a word to the tasks that may have it. Their rows in `taskgate.search` decide.

PostgreSQL's own index for words, GIN, changes a page for each word that it has not seen, and ids, hashes and logs are
full of those. This one costs the same for any word, because it is written once for many tasks.

A *segment* lists tasks whose words were stored. New segments are small and unsorted, and a search reads all their
tasks. When they add up, they become one sorted segment, which has a row of *entries* for each beginning of three
letters. If its 7th task has "invoice" and its 12th has "invite", the row for "inv" reads " 7:oice 12:ite".

Entries are never changed. A task whose text changes is in a later segment as well.
"""

from collections.abc import Collection
from uuid import UUID

from gateway.core.db.runtime import Transaction

# Larger segments are fewer to look into, but leave more tasks unsorted. One takes a fifth of a second to sort.
SEGMENT_TASKS, SEGMENT_BYTES = 2000, 4_000_000

# Takes the query's words. One that is far more common than the rarest would cost more to follow than it rules out.
# `task_ids[:]` fetches the long array once, and not again for each place.
CANDIDATES = """
    SELECT unnest(task_ids) FROM taskgate.search_segments WHERE NOT is_sorted
    UNION ALL SELECT task_ids[place] FROM (
        SELECT task_ids[:], places FROM taskgate.search_segments segment, LATERAL (
            WITH found AS (
                SELECT *, octet_length(replace(entries, ending, ending || ' ')) - octet_length(entries) AS hits
                FROM unnest($::text[]) word, concat(':', substr(word, 4)) ending, LATERAL (
                    SELECT coalesce(string_agg(entries, ''), '') AS entries FROM taskgate.search_entries
                    WHERE segment_id = segment.id AND beginning BETWEEN left(word, 3) AND left(word, 3) || chr(1114111)
                ) of_word
            ), rare AS (
                SELECT entries, ending FROM found WHERE hits BETWEEN 1 AND 10 * (SELECT min(hits) FROM found)
            )
            SELECT array_agg(place) AS places FROM (
                SELECT place FROM rare, LATERAL (
                    SELECT DISTINCT split_part(before_hit, ' ', -1)::int AS place
                    FROM unnest(trim_array(string_to_array(entries, ending), 1)) before_hit
                ) of_word GROUP BY place HAVING count(*) = (SELECT count(*) FROM rare)
            ) with_all
        ) of_segment WHERE is_sorted AND places IS NOT NULL OFFSET 0
    ) with_hits, unnest(places) place
"""
_TAKE_UNSORTED = """
    WITH unsorted AS (
        SELECT id, sum(cardinality(task_ids)) OVER so_far >= $1 OR sum(word_bytes) OVER so_far >= $2 AS is_enough
        FROM taskgate.search_segments WHERE NOT is_sorted WINDOW so_far AS (ORDER BY id)
    ), taken AS (
        DELETE FROM taskgate.search_segments
        WHERE NOT is_sorted AND id <= (SELECT min(id) FROM unsorted WHERE is_enough) RETURNING task_ids
    )
    SELECT array_agg(DISTINCT task_id) FROM taken, unnest(task_ids) task_id
"""
_SORT = """
    WITH tasks AS (
        SELECT *, ' ' || place || ':' AS label FROM (
            SELECT task_id, words, row_number() OVER () AS place FROM taskgate.search WHERE task_id = ANY($1)
        ) numbered
    ), segment AS (
        INSERT INTO taskgate.search_segments (task_ids, word_bytes, is_sorted)
        SELECT array_agg(task_id ORDER BY place), sum(pg_column_size(words)), true FROM tasks HAVING count(words) > 0
        RETURNING id
    )
    INSERT INTO taskgate.search_entries
    SELECT (TABLE segment), left(word, 3) COLLATE "C", string_agg(label || right(word, -3), '')
    FROM (SELECT label, unnest(tsvector_to_array(words)) AS word FROM tasks) words GROUP BY 2
"""
_UNSORT = """
    WITH unsorted AS (
        UPDATE taskgate.search_segments SET is_sorted = false WHERE id = ANY(ARRAY(
            SELECT id FROM (SELECT id, unnest(task_ids) AS task_id FROM taskgate.search_segments WHERE is_sorted) listed
            WHERE task_id IN (SELECT unnest($1::uuid[]))
        )) RETURNING id
    )
    DELETE FROM taskgate.search_entries WHERE segment_id = ANY(ARRAY(TABLE unsorted))
"""


def worth_looking_up(words: list[str]) -> list[str]:
    """A single letter, as from "don't", begins too many words to rule out much."""
    return [word for word in words if len(word) > 1 or not word.isascii()] or words


async def sort_a_segment(tx: Transaction) -> bool:
    """Says whether there was enough for one. Needs the indexer's lock."""
    if task_ids := await tx.db.fetchval(_TAKE_UNSORTED, SEGMENT_TASKS, SEGMENT_BYTES):
        await tx.db.execute(_SORT, task_ids)
    return bool(task_ids)


async def remove_entries(tx: Transaction, task_ids: Collection[UUID]) -> None:
    """Unsorts each segment that has ever had words of these tasks. Needs the indexer's lock."""
    await tx.db.execute(_UNSORT, task_ids)
