"""Alternating rounds, so that a noisy moment does not fall on one server alone."""

from collections.abc import Callable
from dataclasses import dataclass

WARM_UP_SECONDS = 1


@dataclass(frozen=True)
class Options:
    rounds: int
    seconds: int


@dataclass(frozen=True)
class Round:
    per_second: float
    p99_ms: float


def alternate(contenders: dict[str, Callable[[int], Round]], options: Options) -> dict[str, list[Round]]:
    """Each contender is called with the seconds to run for."""
    for measure in contenders.values():
        measure(WARM_UP_SECONDS)
    results: dict[str, list[Round]] = {name: [] for name in contenders}
    for _ in range(options.rounds):
        for name, measure in contenders.items():
            results[name].append(measure(options.seconds))
    return results
