"""Reports."""

from datetime import date, datetime
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from gateway.confidence import percent
from gateway.model import Model
from gateway.model.words import OrUnknown
from gateway.schemas.common import Query, read_day_or_moment
from gateway.text import counted
from gateway.zones import TimeZone

DayOrMoment = Annotated[Annotated[date, Field(strict=True)] | datetime, BeforeValidator(read_day_or_moment)]

Grouping = Literal["day", "source", "worker", "label", "owner"]


class ReportQuery(Query):
    start: DayOrMoment | None = Field(None, alias="from", description="By default, 30 days before `to`")
    end: DayOrMoment | None = Field(None, alias="to", description="A date includes its day. By default, today")
    by: Grouping = "day"
    time_zone: TimeZone = "UTC"


class Figures(Model):
    """These count the tasks that were created in the period, without subtasks."""

    key: str | None = Field(None, description="The day, source, worker, label or owner; null for tasks with none")
    created: int = 0
    open: int = 0
    completed: int = 0
    failed: int = 0
    cancelled: int = 0
    replied: int = 0
    median_seconds_to_first_reply: float | None = None
    p90_seconds_to_first_reply: float | None = None
    median_seconds_to_end: float | None = None
    p90_seconds_to_end: float | None = None
    approved_unchanged: int = Field(0, description="This and the next three count people's decisions on drafts")
    edited: int = 0
    revised: int = 0
    rejected: int = 0
    passed_over: int = Field(0, description="Those of the rejected that a person replaced by hand or threw away")
    promises_met: int = Field(0, description="Answers that were sent by their promised time")
    promises_missed: int = Field(0, description="Promised times that passed with no answer, even if one came later")
    percent_met: float | None = Field(None, description="Of those two together, rounded down to one decimal")
    percent_unchanged: int | None = Field(None, description="Of the drafts that were decided on, rounded down")
    input_tokens: int = Field(0, description="This and the rest count the runs of those tasks and of their subtasks")
    output_tokens: int = 0
    cost: float | None = Field(None, description="In US dollars, of the runs whose cost is known; null if none is")
    runs_without_cost: int = Field(0, description="Runs that reported their usage, but no cost")
    models: list[str] = []
    skipped_review: int = Field(0, description="Tasks whose result no person approved, because of `auto_execute`")


class Report(Model):
    start: datetime
    end: datetime
    by: Annotated[Grouping, OrUnknown]
    total: Figures
    items: list[Figures]


class StandingsQuery(Query):
    worker: str | None = None


class Standing(Model):
    """A worker's last 200 reviewed drafts under one label, by its present model and instructions."""

    worker: str
    label: str
    drafts: int
    unchanged: int
    share: float | None = Field(description="Of the drafts, those that went out unchanged; null if there are none")
    bound: float = Field(description="The one-sided 95% lower bound on that share")
    threshold: float = Field(description="The worker's `earned.unchanged`, or its default")
    needed: int = Field(description="How many more unchanged drafts in a row bring the bound to the threshold")
    enabled: bool = Field(description="Whether the label is in the worker's `earned.labels`")
    earned: bool = Field(description="Whether it is enabled, and the bound is at or above the threshold")

    @property
    def figures(self) -> str:
        if self.share is None:
            return f"No draft has been reviewed yet, and the threshold is {percent(self.threshold)}"
        counts = f"{self.unchanged} of {self.drafts} reviewed drafts went out unchanged ({percent(self.share)})"
        return f"{counts}: the lower bound is {percent(self.bound)}, and the threshold is {percent(self.threshold)}"

    @property
    def distance(self) -> str:
        return counted(self.needed, "more unchanged draft")

    @property
    def state(self) -> str:
        if self.needed:
            return f"Needs {self.distance}" + ("" if self.enabled else " (not turned on)")
        return "Earned" if self.enabled else "Would be earned (not turned on)"


class Standings(Model):
    items: list[Standing]
