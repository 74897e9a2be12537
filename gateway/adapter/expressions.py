"""The config's expressions and templates, in minijinja. Payloads are only ever their variables."""

from typing import Annotated, Any

from minijinja import Environment, TemplateError
from pydantic import AfterValidator

from gateway.errors import MappingError

VARIABLES = frozenset(
    {"subject", "body", "source", "source_name", "external_id", "priority", "attachments", "author", "url", "labels"}
    | {"metadata", "event", "action", "actor", "label", "mentioned", "payload", "headers"}
)

# A condition on a field that this payload lacks is simply false, but a template that prints one is broken.
_conditions = Environment(undefined_behavior="chainable", debug=False)
_templates = Environment(undefined_behavior="strict", finalizer=lambda value: "" if value is None else value)


def evaluate(expression: str, variables: dict[str, Any]) -> Any:
    try:
        return _conditions.eval_expr(expression, **variables)
    except TemplateError as error:
        raise MappingError(f"cannot evaluate `{expression}`: {error.detail or error.kind}") from None


def render(template: str, variables: dict[str, Any]) -> str:
    try:
        return _templates.render_str(template, **variables)
    except TemplateError as error:
        raise MappingError(f"cannot render `{template}`: {error.detail or error.kind}") from None


def _variables_in(template: str) -> set[str]:
    try:
        return _conditions.undeclared_variables_in_str(template)
    except TemplateError as error:
        raise ValueError(f"syntax error: {error.detail}") from None


def _check_expression(expression: str) -> str:
    if "{{" in expression:
        raise ValueError("this is an expression, not a template: leave out the {{ }}")
    if unknown := _variables_in("{{ " + expression + " }}") - VARIABLES:
        raise ValueError(f"unknown name {', '.join(sorted(unknown))}; there are {', '.join(sorted(VARIABLES))}")
    return expression


def _check_template(template: str) -> str:
    _variables_in(template)
    return template


Expression = Annotated[str, AfterValidator(_check_expression)]
Template = Annotated[str, AfterValidator(_check_template)]
