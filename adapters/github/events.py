"""What an event on an issue or a pull request means for its task."""

from adapters.github.payloads import Event, Post, User
from gateway.model import Inbound, Kind, Opening, Sender

_KINDS: dict[str, Kind] = {"opened": "message", "reopened": "message", "closed": "close", "deleted": "close"}
_PHRASES = {"synchronize": "pushed new commits", "ready_for_review": "marked this ready for review"}


def to_inbound(event: Event) -> Inbound:
    item, repository = event.item, event.repository
    actor = _sender(event.sender)
    inbound = Inbound(
        subject=item.title,
        body=item.body or "",
        author=actor,
        external_id=f"{repository.full_name}#{item.number}",
        url=item.html_url,
        labels=None if item.labels is None else [label.name for label in item.labels],
        metadata={"repository": repository.full_name, "number": item.number},
        origin={"repository": repository.full_name, "number": item.number},
        conversation_keys=[f"{repository.id}#{item.number}"],  # the id survives a rename
        action=event.action,
        actor=actor,
        label=event.label.name if event.label and event.action == "labeled" else None,
    )
    if event.comment:
        _fill_comment(inbound, event, event.comment)
    elif event.action == "opened":
        inbound.author, inbound.is_first = _sender(item.user), True
    else:
        _fill_change(inbound, event)
    inbound.opens_first = inbound.kind == "change" and item.state == "open"
    return inbound


def _fill_change(inbound: Inbound, event: Event) -> None:
    inbound.kind = _KINDS.get(event.action, "change")
    inbound.body = f"{inbound.author.id} {_describe(event)}"
    inbound.renames = event.action == "edited"
    inbound.opening = Opening(event.item.body or "", _sender(event.item.user))


def _describe(event: Event) -> str:
    if event.action == "edited":
        return f"edited this. It now reads:\n\n# {event.item.title}\n\n{event.item.body or ''}"
    if event.label:
        return f"{'added' if event.action == 'labeled' else 'removed'} the label `{event.label.name}`."
    if event.assignee:
        return f"{event.action} {event.assignee.login}."
    if event.action in _KINDS:
        return f"{event.action} this."
    return _PHRASES.get(event.action, f"changed this: {event.action.replace('_', ' ')}") + "."


def _fill_comment(inbound: Inbound, event: Event, comment: Post) -> None:
    text, writer = comment.body or "", _sender(comment.user)
    item_text, item_author = event.item.body or "", _sender(event.item.user)
    inbound.metadata["comment_url"] = comment.html_url
    if event.action == "created":
        inbound.body, inbound.author = text, writer
    else:
        inbound.kind = "change"
        inbound.body = f"{inbound.author.id} {event.action} a comment by {writer.id}."
    if event.action == "edited":
        inbound.body += f" It now reads:\n\n{text}"
    if event.action == "deleted":
        inbound.opening = Opening(item_text, item_author)
    else:
        # A comment rarely makes sense without what it is on.
        body = f"{text}\n\n---\n\n{item_author.id} opened {inbound.external_id}:\n\n{item_text}"
        inbound.opening = Opening(body, writer, quotes=[item_author])


def _sender(user: User | None) -> Sender:
    return Sender(user.login, user.login) if user else Sender("ghost", "ghost", verified=False)
