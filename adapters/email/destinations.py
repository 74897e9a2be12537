"""Chooses whom a mail goes to, whom it is from, and which thread it joins."""

from email.utils import parseaddr
from typing import Any

from adapters.email.addresses import on_wire
from adapters.email.reading import IsOurs
from adapters.email.settings import EmailConfig
from gateway.adapter import Invalid, one_line
from gateway.model import Destination

MAX_RECIPIENTS = 20
MAX_FOR_ONE_AUTHOR = 5
Origin = dict[str, Any]


def of_thread(origins: list[Origin], config: EmailConfig, is_ours: IsOurs) -> Destination:
    mails = [origin for origin in origins if origin.get("reply_to")]
    if not (recipients := _recipients(mails, is_ours)):
        raise Invalid("the mail has no address to answer, other than this source's own")
    written_to = next((mail["recipient"] for mail in mails if on_wire(mail["recipient"] or "")), None)
    parent = next((mail for mail in reversed(mails) if mail["message_id"]), mails[-1])
    thread = [*parent["references"], parent["message_id"]] if parent["message_id"] else parent["references"]
    details = _sender(config, written_to or config.plain_address) | {"subject": parent["subject"], "thread": thread}
    return Destination(recipients, details, may_loop=True)


def of_address(target: str, config: EmailConfig) -> Destination | None:
    address = parseaddr(target)[1]
    if target.count("@") != 1 or not on_wire(address) or not (config.reply_from or config.plain_address):
        return None
    return Destination([address], _sender(config, config.plain_address), may_loop=True)


def _recipients(mails: list[Origin], is_ours: IsOurs) -> list[str]:
    written_to = {mail["recipient"] for mail in mails}

    def usable(addresses: list[str]) -> list[str]:
        return [one for one in addresses if on_wire(one) and not is_ours(one) and one not in written_to]

    latest = {mail.get("author", mail["reply_to"][0]): mail["reply_to"] for mail in mails}
    # A mailing list may put the source's own address in Reply-To.
    chosen = [(usable(reply_to) or usable([author]))[:MAX_FOR_ONE_AUTHOR] for author, reply_to in latest.items()]
    return list(dict.fromkeys(one for addresses in chosen for one in addresses))[:MAX_RECIPIENTS]


def _sender(config: EmailConfig, inbox: str | None) -> dict[str, Any]:
    name, address = parseaddr(config.reply_from or "")
    if not (sender := on_wire(address or inbox or "")):
        raise Invalid("no address to send from; set the source's reply_from")
    answers_to = on_wire(inbox or "")
    return {"from": sender, "name": one_line(name), "answers_to": answers_to if answers_to != sender else None}
