"""The API's queries, bodies and answers, shared by its handlers, its document and its client."""

from datetime import datetime
from typing import Annotated, Generic, Literal, TypeVar
from uuid import UUID

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from gateway.model import Model, Outcome, Priority, Status

ItemT = TypeVar("ItemT")
Seq = Annotated[int, Field(ge=0, lt=2**31)]
Uppercase = BeforeValidator(lambda value: value.upper() if isinstance(value, str) else value)


class Page(Model, Generic[ItemT]):
    items: list[ItemT]
    next_cursor: str | None


class Problem(Model):
    title: str
    status: int
    detail: str


class Query(BaseModel):
    # A mistyped filter would otherwise list everything.
    model_config = ConfigDict(extra="forbid")

    limit: Annotated[int, Field(ge=1, le=500)] = 50


class TaskQuery(Query):
    cursor: UUID | None = None
    source: str | None = None
    source_name: str | None = None
    external_id: str | None = None
    status: Annotated[Status | None, Uppercase] = None
    worker: str | None = None
    priority: Priority | None = None
    parent_id: UUID | None = None
    q: str | None = None


class UpdateQuery(Query):
    cursor: Seq | None = None


class DeliveryQuery(Query):
    cursor: UUID | None = None
    source_name: str | None = None
    outcome: Outcome | None = None
    replayed: bool | None = None
    q: str | None = None


class JobQuery(Query):
    cursor: UUID | None = None
    status: Literal["pending", "failed"] | None = None
    kind: str | None = None
    task_id: UUID | None = None


class Refusal(Model):
    reason: str
    status: int | None = Field(description="The HTTP answer; null for trouble of the source's own listener")
    count: int
    last_at: datetime


class SourceHealth(Model):
    name: str
    type: str
    last_delivery_at: datetime | None
    counts: dict[Outcome, int]
    refusals: list[Refusal]
