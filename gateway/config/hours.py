"""`[hours]`: when the team is at work, and when a promised time runs out."""

import re
from collections import Counter
from collections.abc import Container
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property
from typing import Annotated, Any, NamedTuple, Self
from zoneinfo import ZoneInfo

from pydantic import PlainValidator, model_validator

from gateway.adapter.promises import OpenTime
from gateway.adapter.settings import OneOrMore, Settings
from gateway.zones import TimeZone

DAY = timedelta(days=1)
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_TIME = r"(\d{1,2})(?:[:.h]?([0-5]\d)(?::00)?)?\s*(?:([ap])\.?m\.?|h)?"
_SPAN = re.compile(rf"{_TIME}\s*(?:[-\u2010-\u2015\u2212]|to)\s*{_TIME}")
_DAYS = re.compile(r"({0})\s*(?:[-_\u2010-\u2015]|to)\s*({0})".format("|".join(WEEKDAYS)))


class Span(NamedTuple):
    """Both are counted from the midnight at which its day begins, so one that crosses midnight ends after 24 hours."""

    start: timedelta
    end: timedelta


def _read_time(hour: str, minute: str | None, half: str | None) -> timedelta:
    hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
    since_midnight = timedelta(hours=hours, minutes=int(minute or 0))
    if since_midnight > DAY or (half and int(hour) > 12):
        raise ValueError(f"there is no time of day {hour}:{minute or '00'}{f' {half}m' if half else ''}")
    return since_midnight


def _read_span(text: str) -> Span:
    found = _SPAN.fullmatch(text)
    if not found:
        raise ValueError(f'"{text}" is no span of hours, such as "09:00-17:00"')
    start, end = _read_time(*found.groups()[:3]), _read_time(*found.groups()[3:])
    if start == DAY or (start == end and start):
        raise ValueError(f'"{text}" has no length; a whole day is "00:00-24:00"')
    if end > start and bool(found[3]) == bool(found[6]):
        return Span(start, end)
    # "9-5" and "9:00-5:00" more likely mean the afternoon than a shift of twenty hours, and "1-5pm" is no clearer.
    may_mean_afternoon = not found[6] and len(found[4]) == 1 and timedelta() < end < start <= timedelta(hours=12)
    if may_mean_afternoon or bool(found[3]) != bool(found[6]):
        raise ValueError(f'"{text}" can be read in two ways; write it with 24 hours, such as "09:00-17:00"')
    return Span(start, end + DAY)


def _read_day(value: Any) -> list[Span]:
    """Spans that overlap are joined."""
    typed = re.split("[,;]", ",".join(map(str, value if isinstance(value, list) else [value])).lower())
    spans: list[Span] = []
    for span in sorted(_read_span(text.strip()) for text in typed if text.strip() not in ("", "closed")):
        if spans and span.start <= spans[-1].end:
            spans[-1] = Span(spans[-1].start, max(spans[-1].end, span.end))
        else:
            spans.append(span)
    return spans


def _read_holidays(value: Any) -> Container[date]:
    """Reads one date, or the code of a country or of one of its regions."""
    text = str(value).strip()
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return {date.fromisoformat(text)}
    found = re.fullmatch(r"([A-Z]{2,3})(?:[-_ ](\w+))?", text.upper())
    if not found:
        raise ValueError('a holiday is a date such as 2027-12-24, or a code such as "DE" or "DE-BE"')
    import holidays  # It takes a while to load, and most configs do without.

    regions = holidays.list_supported_countries()
    if found[1] not in regions:
        raise ValueError(f'no holidays are known for {found[1]}; give a country\'s ISO code, such as "DE" or "GB"')
    named = {region.upper(): region for region in regions[found[1]]}
    if found[2] and found[2] not in named:
        raise ValueError(f"{found[1]} has no region {found[2]}; it has {', '.join(named.values()) or 'none'}")
    return holidays.country_holidays(found[1], subdiv=named.get(found[2]))


Day = Annotated[list[Span], PlainValidator(_read_day, str | list[str])]
Holidays = Annotated[Any, PlainValidator(_read_holidays, str)]


class Hours(Settings):
    time_zone: TimeZone
    mon: Day = []
    tue: Day = []
    wed: Day = []
    thu: Day = []
    fri: Day = []
    sat: Day = []
    sun: Day = []
    holidays: Annotated[list[Holidays], OneOrMore] = []

    @model_validator(mode="before")
    @classmethod
    def _spread_ranges(cls, table: Any) -> Any:
        """`mon-fri` stands for each of its days that has no key of its own."""
        if not isinstance(table, dict):
            return table
        spread, others = {}, {}
        for key, value in table.items():
            found = _DAYS.fullmatch(str(key).lower())
            if not found:
                others[key] = value
                continue
            first, last = map(WEEKDAYS.index, found.groups())
            for day in (WEEKDAYS * 2)[first : first + (last - first) % 7 + 1]:
                if day in spread and day not in table:
                    raise ValueError(f"{day} is in two ranges of days; leave it in one")
                spread[day] = value
        return spread | others

    @model_validator(mode="after")
    def _is_ever_open(self) -> Self:
        if not any(self.day_lengths):
            raise ValueError('the week has no open hour; add a day, such as mon = ["09:00-17:00"]')
        return self

    @cached_property
    def day_lengths(self) -> list[timedelta]:
        return [sum((end - start for start, end in getattr(self, day)), timedelta()) for day in WEEKDAYS]

    @cached_property
    def usual_day(self) -> timedelta:
        """The length that most open days have. Of several such, the longest."""
        counts = Counter(filter(None, self.day_lengths))
        return max(counts, key=lambda length: (counts[length], length))

    def after(self, start: datetime, length: timedelta) -> datetime:
        """The moment at which so much open time has passed. A moment is open if the local clock shows an open time."""
        zone, moment = ZoneInfo(self.time_zone), start.astimezone(UTC)
        while True:
            is_open, step = self._state_at(moment.astimezone(zone).replace(tzinfo=None))
            step = _until_clocks_change(zone, moment, step)
            if is_open and length <= step:
                return moment + length
            if is_open:
                length -= step
            moment += step

    def _state_at(self, local: datetime) -> tuple[bool, timedelta]:
        """Whether the team is at work, and for how long that holds at least."""
        spans = [*self._spans_on(local.date() - DAY), *self._spans_on(local.date())]
        midnight = datetime.combine(local.date() + DAY, time())
        next_edge = min([midnight, *(edge for span in spans for edge in span if edge > local)])
        return any(start <= local < end for start, end in spans), next_edge - local

    def _spans_on(self, day: date) -> list[tuple[datetime, datetime]]:
        spans, midnight = getattr(self, WEEKDAYS[day.weekday()]), datetime.combine(day, time())
        if not spans or any(day in calendar for calendar in self.holidays):
            return []
        return [(midnight + start, midnight + end) for start, end in spans]


def _until_clocks_change(zone: ZoneInfo, moment: datetime, most: timedelta) -> timedelta:
    """Finds the change by halving. `most` is a day at most, and no zone changes its clocks twice in one."""
    offset, before = moment.astimezone(zone).utcoffset(), timedelta()
    if (moment + most).astimezone(zone).utcoffset() == offset:
        return most
    while most - before > timedelta.resolution:
        middle = (before + most) // 2
        if (moment + middle).astimezone(zone).utcoffset() == offset:
            before = middle
        else:
            most = middle
    return most


def on_local_clock(hours: Hours | None, moment: datetime) -> datetime:
    return moment.astimezone(ZoneInfo(hours.time_zone) if hours else UTC)


def open_time(hours: Hours | None, duration: OpenTime) -> timedelta:
    return duration.days * (hours.usual_day if hours else DAY) + timedelta(seconds=duration.seconds)


def is_within_a_year(hours: Hours | None, duration: OpenTime) -> bool:
    week = sum(hours.day_lengths, timedelta()) if hours else 7 * DAY
    is_countable = duration.days <= 366 and duration.seconds <= 366 * DAY.total_seconds()
    return is_countable and open_time(hours, duration) <= 53 * week


def due_at(hours: Hours | None, asked_at: datetime, duration: OpenTime) -> datetime:
    length = open_time(hours, duration)
    return hours.after(asked_at, length) if hours else asked_at.astimezone(UTC) + length
