"""Makes one piece of input from one mail."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress

from adapters.email import headers, mime
from adapters.email.content import read_body, read_files
from gateway.model import Envelope, File, Inbound, Request, Sender

# What the standard library raises on headers that no mail program should have written.
PARSER_ERRORS = (ValueError, TypeError, LookupError, RecursionError)
_SALVAGED_HEADER_BYTES = 32 * 1024


def read_mail(request: Request) -> Inbound:
    mail = mime.parse(request.body)
    body, files = read_body(mail), read_files(mail)
    parts = [body.replace("\r\n", "\n").rstrip("\n").encode(errors="replace"), *(f.content or b"" for f in files)]
    return _inbound(mail, request.envelope, body, files, parts)


def keep_unread(request: Request, problem: str) -> Inbound:
    """Reads no more than the first headers, so that whatever broke the parser cannot do so again."""
    body = f"This mail could not be read: {problem}. It is attached as it arrived."
    files = [File("original.eml", "message/rfc822", request.body)]
    with suppress(*PARSER_ERRORS):
        mail = mime.parse(request.body[:_SALVAGED_HEADER_BYTES], headers_only=True)
        return _inbound(mail, request.envelope, body, files, [request.body])
    return _inbound(mime.Part(), request.envelope, body, files, [request.body])


def _inbound(mail: mime.Part, envelope: Envelope | None, body: str, files: list[File], parts: list[bytes]) -> Inbound:
    author, subject, date = _author(mail, envelope), headers.text(mail, "subject"), headers.text(mail, "date")
    to, cc, reply_to = (headers.addresses(mail, name) for name in ("to", "cc", "reply-to"))
    message_id, ancestors = headers.message_id(mail), headers.ancestors(mail)
    # The content counts too, because some scanners give every mail the same Message-ID.
    key = _digest([*(text.encode(errors="replace") for text in (message_id or date, author.id, subject)), *parts])
    external_id = message_id or f"{key[:32]}@taskgate.invalid"
    return Inbound(
        subject=subject,
        body=body,
        author=author,
        external_id=external_id,
        priority=headers.priority(mail),
        metadata={"to": to, "cc": cc, "reply_to": reply_to, "date": date or None},
        files=files,
        origin={"message_id": message_id, "references": ancestors[::-1], "reply_to": reply_to or [author.id]},
        dedupe_key=key,
        # Its own id is first: a reply that overtook it has already claimed that one.
        conversation_keys=list(dict.fromkeys([external_id, *ancestors])),
        members=list(dict.fromkeys([author.id, *to, *cc])),
    )


def _author(mail: mime.Part, envelope: Envelope | None) -> Sender:
    if named := headers.people(mail, "from"):
        return named[0]
    return Sender((envelope.mail_from.lower() if envelope else "") or "unknown", verified=False)


def _digest(pieces: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(piece).digest() for piece in pieces)).hexdigest()
