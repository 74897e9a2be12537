"""Lengths of time, as people type them in the config."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator

DAY_SECONDS = 86400
WEEK_SECONDS = 7 * DAY_SECONDS
_UNITS = {
    1: ("s", "sec", "secs", "second", "seconds"),
    60: ("m", "min", "mins", "minute", "minutes"),
    3600: ("h", "hr", "hrs", "hour", "hours"),
    DAY_SECONDS: ("d", "day", "days"),
    WEEK_SECONDS: ("w", "week", "weeks"),
}
_SECONDS_IN = {name: seconds for seconds, names in _UNITS.items() for name in names}
_PART = r"([0-9]+(?:\.[0-9]+|,[0-9]{1,2})?) ?([a-z]+) ?"  # Before three digits, a comma may mark thousands.
_LONGEST_DAYS = 3660


def parts_of_duration(value: Any) -> list[tuple[float, int]]:
    """Each number, with its unit in seconds."""
    text = " ".join(str(value).split())
    if re.search(r"[0-9] ?M\b", text):
        raise ValueError(f'the M of {text!r} could mean minutes or months: write "m" for minutes, or give days')
    parts = re.findall(_PART, text.lower())
    if not re.fullmatch(f"(?:{_PART})+", text.lower()) or any(unit not in _SECONDS_IN for _, unit in parts):
        raise ValueError(f'{value!r} is no length of time: write it as in "30s", "15m", "1h30m" or "2d"')
    return [(float(number.replace(",", ".")), _SECONDS_IN[unit]) for number, unit in parts]


def _read_duration(value: Any) -> int:
    is_bare = re.fullmatch(r"[0-9.]+", str(value).strip())
    seconds = round(sum(number * unit for number, unit in parts_of_duration(f"{value}s" if is_bare else value)), 3)
    if not 1 <= seconds <= _LONGEST_DAYS * DAY_SECONDS or seconds % 1:
        raise ValueError(f"{value!r} is out of range: give whole seconds, from 1s to {_LONGEST_DAYS}d")
    return int(seconds)


# In seconds, which a bare number also is.
Duration = Annotated[int, BeforeValidator(_read_duration, json_schema_input_type=int | str)]
