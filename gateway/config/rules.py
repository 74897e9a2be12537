"""What the rules make of a task."""

from dataclasses import dataclass
from typing import Any

from gateway.adapter import evaluate
from gateway.config.sections import Rule
from gateway.errors import MappingError
from gateway.logs import log
from gateway.model import Priority


@dataclass
class Route:
    worker: str | None = None
    priority: Priority | None = None
    ignored_because: str | None = None


def apply_rules(rules: list[Rule], variables: dict[str, Any]) -> Route:
    """For each field, the first matching rule that sets it wins."""
    matching = [rule for rule in rules if _matches(rule, variables)]
    deciding = next((rule for rule in matching if rule.ignore is not None), None)
    return Route(
        worker=next((rule.worker for rule in matching if rule.worker), None),
        priority=next((rule.priority for rule in matching if rule.priority), None),
        ignored_because=f"a rule ignores it: {deciding.when}" if deciding and deciding.ignore else None,
    )


def _matches(rule: Rule, variables: dict[str, Any]) -> bool:
    try:
        return bool(evaluate(rule.when, variables))
    except MappingError as error:
        # A rule written for one source must not hold up another's input.
        log.warning("rule skipped", source=variables["source_name"], reason=str(error))
        return False
