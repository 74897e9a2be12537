"""Says which recipients are a source's, and reads their mail."""

import re
from contextlib import suppress
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate
from fnmatch import fnmatchcase
from typing import Annotated, Any, ClassVar
from uuid import uuid4

from pydantic import Field, field_validator

from adapters.email import forms
from adapters.email.reading import PARSER_ERRORS, keep_unread, read_mail
from gateway.adapter import Adapter, Malformed, Normalized, Secrets, SourceConfig, Strings, Unauthorized, verify_token
from gateway.model import Envelope, Request

_SAMPLE_SENDER = "ana@example.org"


class EmailConfig(SourceConfig):
    addresses: Annotated[Strings, Field(min_length=1)]
    secret: Secrets = Field(default=[])

    @field_validator("addresses")
    @classmethod
    def _are_addresses(cls, addresses: list[str]) -> list[str]:
        for address in addresses:
            if not re.fullmatch(r"\*|[^\s<>@,]+@[^\s<>@,]+", address.strip()):
                raise ValueError(f'"{address}" is not an address such as "help@example.com" or "*@example.com"')
        return [address.strip().lower() for address in addresses]


class EmailAdapter(Adapter[EmailConfig]):
    config_model = EmailConfig
    example_config: ClassVar[dict[str, Any]] = {"addresses": ["help@example.com"]}

    def accepts(self, recipient: str) -> bool:
        address = recipient.lower()
        local, _, domain = address.rpartition("@")
        untagged = f"{local.partition('+')[0]}@{domain}"
        return any(fnmatchcase(one, pattern) for pattern in self.config.addresses for one in (address, untagged))

    def verify(self, request: Request, now: float) -> None:
        if not self.config.secret:
            raise Unauthorized("this source takes mail over SMTP only; give it a `secret` to take raw mail over HTTP")
        if "authorization" not in request.headers and forms.has_mailgun_signature(request):
            forms.verify_mailgun(request, self.config.secret, now)
        else:
            verify_token(request, self.config.secret)

    def normalize(self, request: Request) -> Normalized:
        mail = forms.unwrap(request)
        try:
            return read_mail(mail, self.site.authserv_id, self.accepts)
        except Malformed as error:
            problem = str(error)
        except PARSER_ERRORS:
            problem = "its headers or its structure are broken"
        return [keep_unread(mail, problem, self.accepts)]

    def salvage(self, request: Request, problem: str) -> Normalized:
        with suppress(Malformed):
            request = forms.unwrap(request)
        return [keep_unread(request, problem, self.accepts)]

    def sample(self, content: bytes | None, now: float) -> Request:
        pattern = self.config.addresses[0]
        recipient = "help@example.com" if pattern == "*" else pattern.replace("*", "help").replace("?", "x")
        headers = {"content-type": "message/rfc822"}
        if self.config.secret:
            headers["authorization"] = f"Bearer {self.config.secret[0].get_secret_value()}"
        body = _example(recipient, now) if content is None else content
        return Request(body, headers, Envelope(_SAMPLE_SENDER, [recipient]))


def _example(recipient: str, now: float) -> bytes:
    mail = EmailMessage(SMTP)
    mail["From"] = f"Ana Ruiz <{_SAMPLE_SENDER}>"
    mail["To"] = recipient
    mail["Subject"] = "Charged twice in March"
    mail["Date"] = formatdate(now, usegmt=True)
    mail["Message-ID"] = f"<{uuid4().hex}@example.org>"
    mail.set_content("Hello,\n\nMy card was charged twice in March. Both charges are in the attached file.\n\nAna\n")
    mail.add_attachment("date,amount\n03-01,49.00\n03-01,49.00\n", subtype="csv", filename="charges.csv")
    return mail.as_bytes()
