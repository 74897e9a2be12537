"""The shared words: what arrives (dataclasses) and what is stored and served (pydantic models)."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any, Literal, get_args
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field

Priority = Literal["low", "normal", "high", "urgent"]
PRIORITIES: tuple[Priority, ...] = get_args(Priority)
Kind = Literal["message", "change", "close"]
Outcome = Literal["created", "updated", "duplicate", "ignored", "failed"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
Phase = Literal["queued", "processing", "finalizing", "completed", "failed", "cancelled", "timed_out"]
Filled = Annotated[str, Field(pattern=r"\S")]
Event = Literal[
    "task.created",
    "task.updated",
    "task.assigned",
    "task.started",
    "task.blocked",
    "task.review_requested",
    "task.approved",
    "task.completed",
    "task.failed",
    "task.cancelled",
    "task.timed_out",
    "task.needs_attention",
]
Role = Literal["admin", "reviewer", "submitter", "worker"]


def parse_priority(value: object) -> Priority | None:
    word = str(value).strip().lower()
    return word if word in PRIORITIES else None


class Status(StrEnum):
    CREATED = "CREATED"
    QUEUED = "QUEUED"
    ASSIGNED = "ASSIGNED"
    PROCESSING = "PROCESSING"
    IN_PROGRESS = "IN_PROGRESS"
    BLOCKED = "BLOCKED"
    WAITING = "WAITING"
    PENDING_APPROVAL = "PENDING_APPROVAL"
    IN_REVIEW = "IN_REVIEW"
    APPROVED = "APPROVED"
    EXECUTED = "EXECUTED"
    COMPLETED = "COMPLETED"
    REJECTED = "REJECTED"
    FAILED = "FAILED"
    CANCELLED = "CANCELLED"
    TIMED_OUT = "TIMED_OUT"


# What arrives. Adapters may put any text in these: the gateway cleans it and cuts it to size.


@dataclass(frozen=True)
class Envelope:
    """What an SMTP session said outside the mail itself. The null sender is an empty `mail_from`."""

    mail_from: str
    recipients: list[str]
    peer: str = ""
    helo: str = ""
    tls: bool = False
    authenticated_as: str | None = None


@dataclass(frozen=True)
class Request:
    """One delivery as it came. Header names are in lower case; only SMTP gives an envelope."""

    body: bytes
    headers: dict[str, str] = field(default_factory=dict)
    envelope: Envelope | None = None

    @property
    def content_type(self) -> str:
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()


@dataclass(frozen=True)
class Sender:
    """A person or program behind some input. One that is not `verified` is never trusted."""

    id: str
    name: str = ""
    verified: bool = True


@dataclass(frozen=True)
class File:
    """An attachment: its `content`, or a `url` to fetch after the acknowledgement."""

    filename: str
    content_type: str = ""
    content: bytes | None = None
    url: str | None = None


@dataclass(frozen=True)
class Opening:
    """What stands in for an input's own text if it opens a task, such as a comment with the issue it is on."""

    body: str
    author: Sender
    files: list[File] = field(default_factory=list)
    quotes: list[Sender] = field(default_factory=list)  # others whose words are in `body`; they count for trust


@dataclass(kw_only=True)
class Inbound:
    """One piece of outside input, which becomes a task or an update."""

    subject: str
    body: str
    author: Sender
    kind: Kind = "message"
    unquoted: str | None = None  # the body without quoted history, where that differs
    external_id: str | None = None
    priority: Priority | None = None  # only if the sender stated one
    url: str | None = None
    labels: list[str] | None = None  # the whole present set; None leaves a task's labels alone
    metadata: dict[str, Any] = field(default_factory=dict)
    files: list[File] = field(default_factory=list)
    origin: dict[str, Any] = field(default_factory=dict)  # all that the adapter needs to answer this input
    enrich: bool = False  # call the adapter's `enrich` after the commit

    # Identity. Keys are scoped to the source and stored hashed, so they may be of any length.
    dedupe_key: str | None = None
    conversation_keys: list[str] = field(default_factory=list)  # nearest first; all are remembered
    members: list[str] | None = None  # if set: join only where the author is a member, then add these

    # Whether it opens a task when its conversation has no unfinished one.
    opening: Opening | None = None
    opens_first: bool = False  # a change that opens a task if the conversation never had one
    is_first: bool = False  # the conversation's first message: a quiet update if other input got there before it
    only_joins: str | None = None  # why it is ignored if its conversation never had a task
    renames: bool = False  # as an update, its subject, external id and URL replace the task's

    # Keys (see `Adapter.reply_key`) of replies that it says were not delivered. It then only flags such a reply's
    # task, finished or not, and is ignored for the reason in `only_joins` if there is none.
    bounce_of: list[str] = field(default_factory=list)

    # For `when` and rules.
    event: str | None = None
    action: str | None = None
    actor: Sender | None = None  # who did this, if not the author
    label: str | None = None
    mentioned: bool = False
    payload: Any = None
    item: Any = None  # the element of the payload that this came from, where one delivery holds several


@dataclass(frozen=True)
class Ignored:
    """Input that is knowingly left alone. The other fields let a person find its delivery."""

    reason: str
    subject: str = ""
    sender: str = ""
    external_id: str | None = None


@dataclass(frozen=True)
class Details:
    """The part of a stored task or update that an adapter may fill in later. An update has no subject or URL."""

    subject: str
    body: str
    author_name: str
    url: str | None
    origin: dict[str, Any]


@dataclass(frozen=True)
class Destination:
    """Where a message goes. It is stored at submit, so `details` holds only what JSON can."""

    recipients: list[str]  # as a reviewer reads them
    details: dict[str, Any] = field(default_factory=dict)
    may_loop: bool = False  # a robot there might answer every reply, so automatic ones are limited


@dataclass(frozen=True)
class Outgoing:
    """A reply or a notice to send."""

    id: UUID  # the same on every attempt
    destination: Destination
    subject: str  # the task's, or the notice's
    text: str  # Markdown
    automatic: bool  # no person approved it
    tried_before: bool  # it may have arrived already: look for it before sending it again
    created_at: datetime  # no attempt was made before this


@dataclass(frozen=True)
class Caller:
    """Whoever holds the API key of a call."""

    id: str
    name: str
    role: Role
    worker: str | None = None

    @property
    def decides(self) -> bool:
        return self.role in ("admin", "reviewer")

    @property
    def author(self) -> "Author":
        return Author(id=f"key:{self.id}", name=self.name, trusted=self.decides)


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


# What is stored and served.


class Model(BaseModel):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)


class Author(Model):
    id: str
    name: str
    trusted: bool


class Attachment(Model):
    id: UUID
    filename: str
    content_type: str
    size: int | None
    sha256: str | None
    status: Literal["stored", "pending", "unavailable"]
    url: str | None
    error: str | None


class Error(Model):
    code: str
    message: str


class Link(Model):
    label: str
    url: str


class Gap(Model):
    """A subtask that did not complete."""

    id: UUID
    subject: str
    phase: Phase
    error: Error | None


class Result(Model):
    summary: str
    content: str | None
    links: list[Link]
    reply: str | None
    action: Any
    based_on: list[UUID]
    seen_seq: int
    # Only the gateway writes these.
    id: UUID
    submitted_at: datetime
    recipients: list[str]
    decided_by: str | None
    newer_input: bool
    gaps: list[Gap]


class Task(Model):
    id: UUID
    subject: str
    body: str
    source: str
    source_name: str
    external_id: str | None
    priority: Priority
    attachments: list[Attachment]
    author: Author
    url: str | None
    labels: list[str]
    metadata: dict[str, Any]
    status: Status
    phase: Phase
    worker: str | None
    parent_id: UUID | None
    follows_id: UUID | None
    result: Result | None
    error: Error | None
    attempts: int
    last_run_at: datetime | None
    deadline_at: datetime | None
    needs_attention: bool
    created_at: datetime
    updated_at: datetime
    unquoted: str


class Update(Model):
    seq: int
    kind: Kind | Literal["status", "note", "progress", "wake"]
    body: str
    unquoted: str
    author: Author
    attachments: list[Attachment]
    created_at: datetime
    status: Status | None  # what a `status` update changed the task to
    metadata: dict[str, Any]


class Receipt(Model):
    """The answer to a delivery, given only after its commit."""

    outcome: Outcome
    delivery_id: UUID
    task_ids: list[UUID]
    reason: str | None


class Delivery(Model):
    id: UUID
    source_name: str
    outcome: Outcome
    reason: str | None
    task_ids: list[UUID]
    received_at: datetime
    sender: str
    subject: str
    external_id: str | None
    size: int
    headers: dict[str, str]
    envelope: Envelope | None
    replay_of: UUID | None
    replayed_as: UUID | None  # its latest replay


class Job(Model):
    """Work after a commit that has not yet succeeded: a download or an outgoing call."""

    id: UUID
    kind: str
    task_id: UUID
    destination: str
    status: Literal["pending", "failed"]
    attempts: int
    run_at: datetime
    error: str | None
    created_at: datetime
