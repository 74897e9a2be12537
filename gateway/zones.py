"""Time zones, as people type them in the config or for a report."""

from difflib import get_close_matches
from functools import cache
from typing import Annotated
from zoneinfo import available_timezones

from pydantic import AfterValidator

_CONTINENTS = ["africa", "america", "antarctica", "asia", "atlantic", "australia", "europe", "indian", "pacific"]
_NO_CITIES = {"act", "north", "south", "west"}  # Australia has such zones, but WEST is Portugal's summer time.


@cache
def _zones() -> dict[str, str]:
    """By their names in lower case. `localtime` is left out, since it can differ between nodes."""
    return {name.lower(): name for name in sorted(available_timezones() - {"localtime"} | {"UTC"})}


def is_time_zone(name: str) -> bool:
    return name.lower() in _zones()


def _read_zone(text: str) -> str:
    typed = "_".join(text.lower().split())
    if typed in _zones():
        return _zones()[typed]
    meant = _zone_like(typed)
    hint = f'such as "{meant}"' if meant else 'in the form "Continent/City"'
    raise ValueError(f"there is no time zone {text!r}: give its IANA name, {hint}")


def _zone_like(typed: str) -> str | None:
    """Names that look alike can be hours apart, so a city's spelling is guessed at only within its continent."""
    continent, city = typed.partition("/")[0] if "/" in typed else "", typed.rpartition("/")[2]
    continents = get_close_matches(continent, _CONTINENTS, 1, 0.8) if continent else _CONTINENTS
    zones = {name.rpartition("/")[2]: zone for name, zone in _zones().items() if name.partition("/")[0] in continents}
    alike = get_close_matches(city, zones.keys() - _NO_CITIES, 1, 0.8 if continent else 1)
    return zones[alike[0]] if alike else None


TimeZone = Annotated[str, AfterValidator(_read_zone)]
