"""Fills in names for ids, and the permalink."""

import re
from dataclasses import replace
from typing import Any

from adapters.slack.client import BadToken, call
from adapters.slack.config import SlackConfig
from adapters.slack.markup import literal
from gateway.adapter import PermanentFailure, one_line
from gateway.model import Details

MOST_NAMES = 20
_SHOWN_ID = re.compile("[@#][A-Z0-9]+")


async def fill_in(config: SlackConfig, details: Details) -> Details:
    author = f"@{details.origin['user']}"
    wanted = dict.fromkeys([author, *details.origin["mentioned"][:MOST_NAMES]])
    names = {shown: name for shown in wanted if (name := await _name(config, shown))}
    plain = {shown: shown[0] + name for shown, name in names.items()}
    return replace(
        details,
        subject=_SHOWN_ID.sub(lambda found: plain.get(found[0], found[0]), details.subject),
        body=_SHOWN_ID.sub(lambda found: literal(plain.get(found[0], found[0])), details.body),
        author_name=names.get(author, details.author_name),
        url=details.url or await _permalink(config, details),
    )


async def _name(config: SlackConfig, shown: str) -> str:
    if shown.startswith("#"):
        channel = await _ask(config, "conversations.info", "channel", channel=shown[1:]) or {}
        return one_line(channel.get("name") or "", 80)
    if not shown.startswith(("@U", "@W")):
        return ""
    user = await _ask(config, "users.info", "user", user=shown[1:]) or {}
    profile = user.get("profile") or {}
    names = (profile.get("real_name"), user.get("real_name"), profile.get("display_name"), user.get("name"))
    return one_line(next(filter(None, names), ""), 80)


async def _permalink(config: SlackConfig, details: Details) -> str | None:
    is_task, origin = bool(details.subject), details.origin
    if not is_task or not origin["ts"]:
        return None
    url = await _ask(config, "chat.getPermalink", "permalink", channel=origin["channel"], message_ts=origin["ts"])
    return str(url) if url else None


async def _ask(config: SlackConfig, method: str, key: str, **fields: str) -> Any:
    """A missing scope, or a person or message that is gone, costs only this one detail."""
    try:
        return (await call(config, method, **fields)).get(key)
    except BadToken:
        raise
    except PermanentFailure:
        return None
