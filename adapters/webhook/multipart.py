"""Reads a multipart form into its fields and files."""

from email import message_from_bytes, policy
from typing import Any, cast

from gateway.adapter import Malformed, decode_text
from gateway.model import File, Request


def read_multipart(request: Request) -> tuple[dict[str, Any], list[File]]:
    """A field that is given several times becomes a list."""
    head = f"Content-Type: {request.headers['content-type']}\r\n\r\n".encode(errors="replace")
    form = message_from_bytes(head + request.body, policy=policy.HTTP)
    if form.defects or not form.is_multipart():
        raise Malformed("the multipart body is cut short, or its boundary is not the one in Content-Type")
    fields: dict[str, list[str]] = {}
    files = []
    for part in form.walk():
        if part.is_multipart():
            continue
        content, filename = cast(bytes, part.get_payload(decode=True)), part.get_filename()
        name = part.get_param("name", header="content-disposition")
        if name and filename is None:
            fields.setdefault(str(name), []).append(decode_text(content, part.get_content_charset()))
        elif filename or content:  # a browser sends an empty part for a file that was not chosen
            files.append(File(filename or "", part.get_content_type(), content=content))
    return {name: values[0] if len(values) == 1 else values for name, values in fields.items()}, files
