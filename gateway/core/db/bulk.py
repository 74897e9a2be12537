"""Builds one statement that inserts many rows into many tables.

A table's rows travel as one JSON value, each row a list: names would double what PostgreSQL has to parse. An array for
every column costs the gateway more, since asyncpg examines each element in Python. Only long values go that way.
"""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from uuid import UUID

Row = dict[str, Any]


@dataclass(frozen=True)
class Column:
    read: str  # SQL for the stored value, given the place of the one that was sent
    array_type: str | None = None  # if it is sent in an array of its own. Its place is then that array


def typed(sql_type: str) -> Column:
    return Column(f"(sent->>{{}})::{sql_type}")


ID, TEXT, INTEGER, BOOLEAN = map(typed, ("uuid", "text", "integer", "boolean"))
FALSE_IF_MISSING = Column("(sent->>{})::boolean IS TRUE")
JSON = Column("nullif(sent->{}, 'null')")
SECONDS_FROM_NOW = Column("now() + make_interval(secs => (sent->>{})::float8)")
KEY = Column("decode(sent->>{}, 'base64')")
# Taken from their array by position. Through `unnest`, PostgreSQL would first copy it all to a temporary file.
LONG_TEXT, LONG_BYTES = Column("({})[ordinality]", "text[]"), Column("({})[ordinality]", "bytea[]")


@dataclass(eq=False)
class Table:
    """The columns that an insert fills. One that a row lacks is null."""

    name: str
    columns: dict[str, Column]
    unique_by: str | None = None  # rows that exist are skipped. The rest go in this order, so inserts cannot deadlock

    @cached_property
    def listed(self) -> list[str]:
        return [name for name, column in self.columns.items() if not column.array_type]

    @cached_property
    def long(self) -> dict[str, str]:
        return {name: column.array_type for name, column in self.columns.items() if column.array_type}

    @cached_property
    def insert(self) -> str:
        """With places for the rows, a condition, an ending, and each long column's array."""
        places = {name: str(place) for place, name in enumerate(self.listed, 1)} | {n: f"{{{n}}}" for n in self.long}
        stored = ", ".join(column.read.replace("{}", places[name]) for name, column in self.columns.items())
        return (
            f"new_{self.name} AS (INSERT INTO taskgate.{self.name} ({', '.join(self.columns)}) SELECT {stored} "
            "FROM jsonb_array_elements({rows}) WITH ORDINALITY given (sent) "
            "WHERE {condition}{ending})"
        )


Rows = dict[Table, list[Row]]
GROUP_NUMBER = "(sent->0)::integer"  # for a condition: the place of the row's group among those given


class Statement:
    """A list of WITH clauses, and their parameters."""

    def __init__(self) -> None:
        self.clauses: list[str] = []
        self.values: list[Any] = []

    def parameter(self, value: Any, sql_type: str) -> str:
        self.values.append(value)
        return f"${len(self.values)}::{sql_type}"

    def integers(self, values: Iterable[int]) -> str:
        """An array, sent as text: asyncpg would ask of each number whether it is itself an array, which is slow."""
        return self.parameter("{" + ",".join(map(str, values)) + "}", "text") + "::integer[]"

    def insert(self, groups: Sequence[Rows], condition: str = "true", all_new: Container[Table] = ()) -> None:
        """None of the rows for the tables in `all_new` can exist yet, which spares PostgreSQL looking for them."""
        for table in sorted(set().union(*groups), key=lambda table: table.name):
            numbered = [(number, row) for number, rows in enumerate(groups) for row in rows.get(table, ())]
            if key := table not in all_new and table.unique_by:
                numbered.sort(key=lambda pair: pair[1][key])
            if numbered:
                names = table.listed
                rows = self.parameter([(number, *map(row.get, names)) for number, row in numbered], "jsonb")
                arrays = {
                    name: self.parameter([row.get(name) for _, row in numbered], array_type)
                    for name, array_type in table.long.items()
                }
                ending = " ON CONFLICT DO NOTHING" if key else ""
                self.clauses.append(table.insert.format(rows=rows, condition=condition, ending=ending, **arrays))

    def ending_in(self, select: str) -> tuple[Any, ...]:
        """The arguments for asyncpg."""
        return (f"WITH {', '.join(self.clauses)} {select}", *self.values)


def array_of_ids(ids: Iterable[UUID]) -> str:
    """The value for a column of type `uuid[]`."""
    return "{" + ",".join(map(str, ids)) + "}"


def array_of_keys(keys: Iterable[bytes]) -> str:
    """The value for a column of type `bytea[]`."""
    return "{" + ",".join(rf"\\x{key.hex()}" for key in keys) + "}"
