"""What an approved result has to carry out."""

from gateway.model import Result


def has_any(result: Result) -> bool:
    return result.action is not None or bool((result.reply or "").strip())
