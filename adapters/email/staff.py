"""Mail from the team's own people: a customer's mail that they forward, or their own answer to a customer."""

from dataclasses import replace

from adapters.email import forwards, headers, threads
from adapters.email.addresses import matches
from adapters.email.mime import Part
from adapters.email.settings import EmailConfig
from gateway.model import Answer, Inbound


def with_staff(item: Inbound, mail: Part, config: EmailConfig) -> Inbound:
    def is_inside(address: str) -> bool:
        return matches(address, config.staff) or config.sends_as(address)

    if item.author.verified and matches(item.author.id, config.staff):
        if original := forwards.original_of(mail, item.body, skip=is_inside):
            item = _as_the_customers(item, original)
        else:
            return _as_answer(item, [one for one in item.metadata["to"] + item.metadata["cc"] if not is_inside(one)])
    if is_inside(item.author.id):
        return item
    return replace(item, members=[*(item.members or []), _as_writer(item.author.id)])


def _as_writer(address: str) -> str:
    """A member who has written. Staff who ask the desk for something, with an outsider in Cc, answer nobody."""
    return f"wrote:{address}"


def _as_answer(item: Inbound, outsiders: list[str]) -> Inbound:
    if not outsiders or not item.origin["references"]:
        return item
    return replace(item, answer=Answer(outsiders, [_as_writer(one) for one in outsiders[: headers.MAX_REFERENCES]]))


def _as_the_customers(item: Inbound, original: forwards.Forwarded) -> Inbound:
    customer, subject = original.sender, original.subject or item.subject
    # The customer never saw the forward, so the answer goes on from their own mail.
    origin = item.origin | {
        "message_id": original.message_id,
        "author": customer.id,
        "reply_to": original.reply_to or [customer.id],
        "subject": subject,
        "others": [],
    }
    return replace(
        item,
        author=customer,
        unquoted=None,
        metadata=item.metadata | {"forwarded_by": item.author.id},
        origin=origin,
        conversation_keys=list(dict.fromkeys([*item.conversation_keys, *filter(None, [original.message_id])])),
        members=[customer.id],
        aliases=[],
        likeness=threads.likeness(subject, customer.id, [], origin, may_join=False),
    )
