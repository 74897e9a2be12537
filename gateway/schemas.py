"""The API's queries, bodies and answers, shared by its handlers, its document and its client."""

from typing import Annotated, Any, Generic, TypeVar
from uuid import UUID

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from gateway.model import Model, Outcome, Priority, Status

ItemT = TypeVar("ItemT")
Filled = Annotated[str, StringConstraints(pattern=r"\S")]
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
    q: str | None = None


class Body(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class NewAttachment(Body):
    filename: str | None = None
    content_type: str | None = None
    content_base64: str | None = None
    url: str | None = None


class NewTask(Body):
    subject: Filled
    body: str | None = None
    external_id: str | None = None
    priority: str | None = Field(None, description="low, normal, high or urgent; anything else is normal")
    worker: str | None = None
    labels: list[str] | None = None
    url: str | None = None
    metadata: dict[str, Any] | None = None
    attachments: list[NewAttachment] | None = None
    timeout_seconds: Annotated[float, Field(gt=0, le=10 * 365 * 86400)] | None = None
