"""A source's `reply_within`: how soon its requesters are promised an answer."""

from typing import Annotated, Any, NamedTuple

from pydantic import PlainValidator

from gateway.adapter.durations import DAY_SECONDS, WEEK_SECONDS, parts_of_duration
from gateway.model import PRIORITIES, Priority
from gateway.model.words import parse_priority


class OpenTime(NamedTuple):
    """Days are kept apart, since their length depends on the business hours."""

    days: float
    seconds: float


def _read_open_time(value: Any) -> OpenTime:
    parts = parts_of_duration(value)
    if any(unit == WEEK_SECONDS for _, unit in parts):
        raise ValueError('a week could mean five open days or seven: give days, as in "5d"')
    days = sum(number for number, unit in parts if unit == DAY_SECONDS)
    seconds = sum(number * unit for number, unit in parts if unit != DAY_SECONDS)
    if not days and not seconds:
        raise ValueError("a duration is longer than zero")
    return OpenTime(days, seconds)


def _read_promises(value: Any) -> dict[Priority, OpenTime]:
    """A priority that is left out has the promise of the next lower one, so raising it never loosens a promise."""
    if not isinstance(value, dict):
        return dict.fromkeys(PRIORITIES, _read_open_time(value))
    given = {}
    for word, duration in value.items():
        priority = parse_priority(word)
        if not priority:
            raise ValueError(f"{word} is none of the priorities {', '.join(PRIORITIES)}")
        given[priority] = _read_open_time(duration)
    promises, latest = {}, None
    for priority in PRIORITIES:
        latest = given.get(priority, latest)
        if latest:
            promises[priority] = latest
    return promises


ReplyWithin = Annotated[dict[Priority, OpenTime], PlainValidator(_read_promises, str | dict[Priority, str])]
