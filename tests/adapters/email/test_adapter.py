import pytest
from pydantic import ValidationError

from adapters.email import EmailAdapter
from gateway.adapter import Unauthorized
from gateway.adapter.conformance import NOW, example_adapter
from gateway.model import Request
from tests.support.mailbox import ADAPTER, mail


def test_recipients():
    assert all(map(ADAPTER.accepts, ["HELP@Example.com", "help+vpn@example.com", "any@tasks.example.com"]))
    assert not any(map(ADAPTER.accepts, ["helper@example.com", "help@example.com.example.net", "help"]))


def test_an_address_needs_its_domain():
    with pytest.raises(ValidationError, match="not an address"):
        example_adapter(EmailAdapter, "email", addresses=["help"])


def test_http_needs_a_secret():
    with pytest.raises(Unauthorized, match="no mail over HTTP"):
        ADAPTER.verify(Request(mail()), NOW)
