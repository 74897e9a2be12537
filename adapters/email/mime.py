"""Parses MIME, within limits."""

import itertools
from email.message import Message
from email.parser import BytesParser
from email.policy import Compat32
from typing import Any, cast

from gateway.adapter import Malformed

MAX_PARTS = 1000
MAX_DEPTH = 50


class _RawHeaders(Compat32):
    """Gives 8-bit headers as they came, where compat32 would replace each such byte."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value


class Part(Message):
    depth = 0

    @property
    def declared_type(self) -> str:
        return super().get_content_type()

    def get_content_type(self) -> str:
        """Hides attached mail from the parser, which would take it apart and lose its exact bytes."""
        declared = self.declared_type
        return "application/octet-stream" if declared.startswith("message/") else declared

    def attach(self, payload: Any) -> None:
        payload.depth = self.depth + 1
        if payload.depth > MAX_DEPTH:
            raise Malformed(f"its parts are nested deeper than {MAX_DEPTH} levels")
        super().attach(payload)

    @property
    def children(self) -> list["Part"]:
        parts = self.get_payload() if self.is_multipart() else []
        return [part for part in parts if isinstance(part, Part)]

    @property
    def content(self) -> bytes:
        content = self.get_payload(decode=True)
        return content if isinstance(content, bytes) else b""


def parse(raw: bytes, headers_only: bool = False) -> Part:
    count = itertools.count(-1)  # the parser makes one on trial, and the mail itself is not a part

    def new_part(policy: Any = None) -> Part:
        if next(count) > MAX_PARTS:
            raise Malformed(f"it has more than {MAX_PARTS:,} parts")
        return Part(policy)

    parser = BytesParser(new_part, policy=_RawHeaders())
    return cast(Part, parser.parsebytes(raw.removeprefix(b"\xef\xbb\xbf"), headers_only))
