"""What a message, its edit or its deletion means for its thread's task."""

from adapters.slack.markup import render
from adapters.slack.payloads import Callback, Event, Message
from gateway.adapter import Malformed
from gateway.model import File, Ignored, Inbound, Kind, Sender

_NEW = (None, "bot_message", "thread_broadcast", "file_share", "me_message")


def content_of(event: Event) -> Message:
    """An edit or a deletion carries the message that it is about."""
    return event.message or event.previous_message or event


def to_inbound(callback: Callback) -> Inbound | Ignored:
    event = callback.event
    if event.subtype not in (*_NEW, "message_changed", "message_deleted"):
        return Ignored(f"{event.subtype} messages make no tasks")
    if event.subtype == "message_changed" and not _is_edit(event):
        return Ignored("the message's text did not change, as when Slack adds a link preview")
    message, ts = content_of(event), _message_ts(event)
    thread, text, kind = message.thread_ts or ts, render(message), _kind(event)
    place = {"team": callback.team_id, "channel": event.channel, "thread_ts": thread}
    return Inbound(
        subject=text.strip().partition("\n")[0],
        body="A message was deleted." if _is_deletion(event) else text,
        author=Sender(message.user or message.bot_id or "unknown", message.username or ""),
        kind=kind,
        external_id=f"{event.channel}:{ts}",
        metadata=place | {"ts": ts},
        files=_files(message) if kind == "message" else [],
        origin=place,
        # Not the event's id: one mention arrives as two events.
        dedupe_key=f"{event.channel}:{ts}" + ("" if kind == "message" else f":{event.subtype}:{event.ts}"),
        conversation_keys=[f"{event.channel}:{thread}"],
        event=event.type,
        action=event.subtype,
        mentioned=event.type == "app_mention" or any(f"<@{u}>" in (message.text or "") for u in callback.own_users),
    )


def _message_ts(event: Event) -> str:
    ts = event.deleted_ts or content_of(event).ts or (event.previous_message and event.previous_message.ts)
    if not ts:
        raise Malformed("the Slack message has no ts")
    return ts


def _is_edit(event: Event) -> bool:
    message, before = content_of(event), event.previous_message
    return message.text != before.text if before else message.edited is not None


def _is_deletion(event: Event) -> bool:
    """Deleting a message that has replies leaves a tombstone in its place."""
    return event.subtype == "message_deleted" or content_of(event).subtype == "tombstone"


def _kind(event: Event) -> Kind:
    if event.subtype in _NEW:
        return "message"
    # Taking back one reply does not end the thread.
    is_root = content_of(event).thread_ts in (None, _message_ts(event))
    return "close" if is_root and _is_deletion(event) else "change"


def _files(message: Message) -> list[File]:
    return [
        File(file.name or file.id, file.mimetype or "", url=url)
        for file in message.files or []
        if (url := file.url_private_download or file.url_private)
    ]
