"""Reads a mail's headers as text, addresses, ids and a priority."""

import re
from email.errors import HeaderParseError
from email.header import decode_header
from email.utils import getaddresses

from adapters.email.mime import Part
from gateway.adapter import decode_text
from gateway.model import Priority, Sender

MAX_REFERENCES = 20
_FOLD = re.compile(r"\r?\n(?=[ \t])")
_WORD = r"=\?[!->@-~]+\?[bBqQ]\?[ ->@-~]*\?="
_ENCODED_WORDS = re.compile(rf"{_WORD}(?:[ \t]*{_WORD})*")
_ID = re.compile(r"<([^<>]*)>")
_PRIORITIES: dict[str, dict[str, Priority]] = {
    "x-priority": {"1": "high", "2": "high", "4": "low", "5": "low"},
    "importance": {"high": "high", "low": "low"},
    "priority": {"urgent": "high", "non-urgent": "low"},
}


def _unfold(value: str) -> str:
    line = _FOLD.sub("", value).strip()
    return line if line.isascii() else decode_text(line.encode(errors="surrogateescape"))


def _decode_words(found: re.Match[str]) -> str:
    try:
        pieces = decode_header(found[0])
    except HeaderParseError:
        return found[0]
    # A label may end in a language, as in utf-8*en.
    return "".join(
        decode_text(d, (label or "").partition("*")[0]) if isinstance(d, bytes) else d for d, label in pieces
    )


def text(part: Part, name: str) -> str:
    return _ENCODED_WORDS.sub(_decode_words, _unfold(part.get(name, "")))


def filename(part: Part) -> str:
    value = part.get_param("filename", header="content-disposition") or part.get_param("name") or ""
    if isinstance(value, tuple):
        label, _, name = value  # RFC 2231, with a character for each byte
        return decode_text(name.encode("latin-1", "surrogateescape"), label)
    return _ENCODED_WORDS.sub(_decode_words, _unfold(value))


def people(mail: Part, name: str) -> list[Sender]:
    """Names are decoded last, since one may hold a comma or an address."""
    pairs = getaddresses([_unfold(value) for value in mail.get_all(name, [])])
    return [
        Sender(address.lower(), _ENCODED_WORDS.sub(_decode_words, display), verified=False)
        for display, address in pairs
        if address
    ]


def addresses(mail: Part, name: str) -> list[str]:
    return [person.id for person in people(mail, name)]


def _ids(mail: Part, name: str) -> list[str]:
    value = _unfold(mail.get(name, ""))
    found = _ID.findall(value) or [word for word in value.split() if "@" in word]
    return [one for spaced in found if (one := "".join(spaced.split()))]


def message_id(mail: Part) -> str | None:
    return next(iter(_ids(mail, "message-id")), None) or text(mail, "message-id").strip("<> \t") or None


def ancestors(mail: Part) -> list[str]:
    """Nearest first. Each costs a lock and a row, so a long thread keeps only its nearest ones and its root."""
    ids = list(dict.fromkeys(_ids(mail, "in-reply-to") + _ids(mail, "references")[::-1]))
    return ids if len(ids) <= MAX_REFERENCES else ids[: MAX_REFERENCES - 1] + ids[-1:]


def priority(mail: Part) -> Priority | None:
    for name, meanings in _PRIORITIES.items():
        word = re.match(r"[\w-]*", text(mail, name).lower())
        if word and word[0] in meanings:
            return meanings[word[0]]
    return None
