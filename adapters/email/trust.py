"""Decides whether a mail is really from the address in its From line."""

import re

from adapters.email import headers
from adapters.email.mime import Part
from gateway.model import Envelope

_PIECE = re.compile(r'\\.|[()";=]|\s+|[^\\()";=\s]+', re.S)


def is_verified(mail: Part, envelope: Envelope | None, authserv_id: str | None) -> bool:
    authors = headers.addresses(mail, "from")
    # With several, the mail server may have checked another one than we show.
    if len(authors) != 1 or len(mail.get_all("from", [])) != 1:
        return False
    if envelope and envelope.authenticated_as == authors[0]:
        return True
    _, at, domain = authors[0].rpartition("@")
    return bool(authserv_id and at and _passed_dmarc(mail, authserv_id.lower(), domain))


def _passed_dmarc(mail: Part, authserv_id: str, domain: str) -> bool:
    """Only the server's topmost header counts: any below it may have come with the mail."""
    for header in mail.get_all("authentication-results", []):
        server, *results = _clauses(header)
        if server[:1] == [authserv_id]:
            verdicts = [words for words in results if words and words[0].partition("/")[0] == "dmarc"]
            return bool(verdicts) and all(_is_pass_for(domain, words) for words in verdicts)
    return False


def _is_pass_for(domain: str, words: list[str]) -> bool:
    checked = [words[at + 2 : at + 3] for at in range(len(words)) if words[at : at + 2] == ["header.from", "="]]
    return words[1:3] == ["=", "pass"] and checked == [[domain]]


def _clauses(header: str) -> list[list[str]]:
    """The words between the semicolons (RFC 8601). Comments are left out, and a quoted string is one word."""
    clauses: list[list[str]] = [[]]
    quoted: list[str] | None = None
    depth = 0
    for piece in _PIECE.findall(header.lower()):
        if quoted is not None and piece != '"':
            quoted.append(piece)
        elif quoted is not None:
            clauses[-1].append("".join(quoted))
            quoted = None
        elif depth or piece in "()":
            depth += (piece == "(") - (piece == ")")
            if depth < 0:
                break
        elif piece == '"':
            quoted = []
        elif piece == ";":
            clauses.append([])
        elif not piece.isspace():
            clauses[-1].append(piece)
    # Unbalanced, it may hide the real verdict.
    return clauses if quoted is None and not depth else clauses[:1]
