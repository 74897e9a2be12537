"""Sorts a mail's parts into its text and its files."""

import mimetypes
from collections.abc import Iterator

from html_to_markdown import ConversionOptions, convert

from adapters.email import headers
from adapters.email.mime import Part
from gateway.adapter import decode_text
from gateway.model import File

_HTML_OPTIONS = ConversionOptions(extract_metadata=False)


def read_body(part: Part) -> str:
    if not part.children:
        return _text(part) if _is_text(part) else ""
    if part.declared_type == "multipart/alternative":
        plain_first = sorted(part.children, key=lambda child: child.declared_type != "text/plain")
        return next((text for text in map(read_body, plain_first) if text.strip()), "")
    return "\n\n".join(text for text in map(read_body, part.children) if text.strip())


def read_files(mail: Part) -> list[File]:
    return [_file(part) for part in _leaves(mail) if not _is_text(part)]


def _leaves(part: Part) -> Iterator[Part]:
    if not part.is_multipart():
        yield part
    for child in part.children:
        yield from _leaves(child)


def _is_text(part: Part) -> bool:
    if part.get_content_disposition() == "attachment" or headers.filename(part):
        return False
    # A multipart whose boundary never appears has only text, and so has a type that lacks its semicolon.
    return part.declared_type.startswith(("text/plain", "text/html", "multipart/"))


def _text(part: Part) -> str:
    text = decode_text(part.content, part.get_content_charset())
    if part.declared_type.startswith("text/html"):
        return convert(text.encode(errors="replace").decode(), _HTML_OPTIONS).content or ""
    return text


def _file(part: Part) -> File:
    name, content_type = headers.filename(part), part.declared_type
    if content_type == "message/rfc822" and not name.lower().endswith(".eml"):
        name = f"{name or 'message'}.eml"
    return File(name or f"attachment{mimetypes.guess_extension(content_type) or ''}", content_type, part.content)
