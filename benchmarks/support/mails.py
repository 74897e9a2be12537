"""Mails of a chosen size, each unlike any other. They come in pieces, so that the bulk is made once and shared."""

import base64
import functools
import secrets

from benchmarks.support.gateway import MAILBOX

SENDER = "ana@example.org"
Mail = list[bytes]
_LINE_BYTES = 78
_HEAD_ROOM = 700
_NOTE = b"Hello,\r\n\r\nThe invoice in this mail was charged twice. Could you refund one?\r\n\r\nThanks,\r\nAna\r\n"
_MIXED = b"Content-Type: multipart/mixed; boundary=edge\r\n\r\n"
_FILE = (
    b"Content-Type: application/pdf\r\nContent-Disposition: attachment; filename=invoice.pdf\r\n"
    b"Content-Transfer-Encoding: base64\r\n\r\n"
)


def head() -> bytes:
    order = secrets.token_hex(12)
    return (
        f"From: Ana <{SENDER}>\r\nTo: {MAILBOX}\r\nSubject: Refund order {order}\r\nMIME-Version: 1.0\r\n"
        f"Message-ID: <{order}@example.org>\r\nDate: Tue, 4 Mar 2025 09:15:00 +0000\r\n"
    ).encode()


def multipart(parts: list[bytes]) -> bytes:
    return _MIXED + b"".join(b"--edge\r\n" + part + b"\r\n" for part in parts) + b"--edge--\r\n"


def with_file(size: int) -> Mail:
    # The file's first line is its own, or the database would store one file for all.
    start = head() + _MIXED + b"--edge\r\n\r\n" + _NOTE + b"--edge\r\n" + _FILE + _base64_lines(1)
    return [start, _shared_base64((size - _HEAD_ROOM) // _LINE_BYTES), b"--edge--\r\n"]


def plain_text(size: int, first_line: str = "The log:") -> Mail:
    start = f"Content-Type: text/plain; charset=utf-8\r\n\r\n{first_line} {secrets.token_hex(12)}\r\n"
    return [head() + start.encode(), _shared_text((size - _HEAD_ROOM) // _LINE_BYTES)]


def _base64_lines(count: int) -> bytes:
    return base64.encodebytes(secrets.token_bytes(57 * count)).replace(b"\n", b"\r\n")


_shared_base64 = functools.cache(_base64_lines)


@functools.cache
def _shared_text(lines: int) -> bytes:
    return _base64_lines(lines).translate(bytes.maketrans(b"+/0123456789", b" " * 12))
