"""Turns Slack's markup into Markdown."""

import re

from adapters.slack.payloads import Card, Message

_BRACKETS = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")


def render(message: Message) -> str:
    pieces = [message.text, *map(_card, message.attachments or [])]
    text = _BRACKETS.sub(_reference, "\n\n".join(filter(None, pieces)))
    # Brackets first and &amp; last, so that nothing a person typed is read as markup.
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _card(card: Card) -> str | None:
    return "\n".join(filter(None, [card.pretext, card.title, card.text])) or card.fallback


def _reference(found: re.Match[str]) -> str:
    target, label = found[1], found[2]
    if target[0] in "@#":
        return target[0] + (label or target[1:])
    if target[0] == "!":
        return label or f"@{target[1:]}"
    return f"[{label}]({target})" if label and label != target else target
