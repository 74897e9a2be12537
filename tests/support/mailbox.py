"""An email source without a gateway around it, and mail written byte by byte."""

from adapters.email import EmailAdapter
from gateway.adapter.conformance import NOW, example_adapter

ADAPTER = example_adapter(EmailAdapter, "email", addresses=["Help@example.com", "*@tasks.example.com"], secret=[])


def mail(body=b"Hello", **headers):
    fields = {"From": "Ana <Ana@example.org>", "To": "help@example.com", "Message_ID": "<1@example.org>", **headers}
    head = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in fields.items() if value is not None)
    return head.encode() + b"\r\n" + body


def multipart(*parts, kind="mixed"):
    body = b"".join(b"--edge\r\n" + part + b"\r\n" for part in parts) + b"--edge--\r\n"
    return mail(body, Content_Type=f"multipart/{kind}; boundary=edge")


def read(raw):
    (item,) = ADAPTER.normalize(ADAPTER.sample(raw, NOW))
    return item
