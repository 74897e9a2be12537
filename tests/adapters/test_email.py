import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from adapters.email import EmailAdapter
from gateway.adapter import Unauthorized
from gateway.adapter.conformance import NOW, example_adapter
from gateway.model import Request, Sender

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


def test_recipients():
    assert all(map(ADAPTER.accepts, ["HELP@Example.com", "help+vpn@example.com", "any@tasks.example.com"]))
    assert not any(map(ADAPTER.accepts, ["helper@example.com", "help@example.com.example.net", "help"]))


def test_an_address_needs_its_domain():
    with pytest.raises(ValidationError, match="not an address"):
        example_adapter(EmailAdapter, "email", addresses=["help"])


def test_http_needs_a_secret():
    with pytest.raises(Unauthorized, match="SMTP only"):
        ADAPTER.verify(Request(mail()), NOW)


def test_headers_and_undeclared_utf8():
    item = read(mail("Köln".encode(), Subject="Prüfung =?utf-8?q?=C3?=\r\n =?utf-8?q?=A9?= 2", Cc="Bo@example.org"))
    assert (item.subject, item.body, item.external_id) == ("Prüfung é 2", "Köln", "1@example.org")
    assert item.author == Sender("ana@example.org", "Ana", verified=False)
    assert item.members == ["ana@example.org", "help@example.com", "bo@example.org"]


@pytest.mark.parametrize(
    ("headers", "priority"), [({"X_Priority": "1 (Highest)"}, "high"), ({"Importance": "Low"}, "low"), ({}, None)]
)
def test_priority(headers, priority):
    assert read(mail(**headers)).priority == priority


def test_text_around_files():
    file = b"Content-Disposition: attachment; filename*=utf-8''Pr%C3%BCf.pdf\r\nContent-Transfer-Encoding: base64"
    inner = mail(Subject="Folded\r\n\t oddly")
    item = read(
        multipart(b"\r\nAbove", file + b"\r\n\r\naGk=", b"\r\nBelow", b"Content-Type: message/rfc822\r\n\r\n" + inner)
    )
    assert item.body == "Above\n\nBelow"
    assert [(f.filename, f.content) for f in item.files] == [("Prüf.pdf", b"hi"), ("message.eml", inner)]


def test_html_is_read_only_without_plain_text():
    html = b"Content-Type: text/html\r\n\r\n<style>p{}</style><p>Rich</p>"
    assert read(multipart(b"\r\nPlain", html, kind="alternative")).body == "Plain"
    assert read(multipart(b"\r\n", html, kind="alternative")).body.strip() == "Rich"


def test_what_counts_as_a_repeat():
    assert read(mail()).dedupe_key == read(mail(Received="from relay", Date="later")).dedupe_key
    assert read(mail()).dedupe_key != read(mail(b"Another scan")).dedupe_key
    first, second = (read(mail(Message_ID="<>", Date=day)) for day in ("Monday", "Tuesday"))
    assert first.external_id != second.external_id


def test_a_long_thread_keeps_its_nearest_ancestors_and_its_root():
    keys = read(mail(In_Reply_To="<r99@x>", References=" ".join(f"<r{n}@x>" for n in range(100)))).conversation_keys
    assert (keys[:3], keys[-1], len(keys)) == (["1@example.org", "r99@x", "r98@x"], "r0@x", 21)


def test_a_thousand_parts_are_read():
    assert read(multipart(*[b"\r\nx"] * 1000)).files == []


NESTED = b"".join(b"Content-Type: multipart/mixed; boundary=b%d\r\n\r\n--b%d\r\n" % (n, n) for n in range(60))


@pytest.mark.parametrize("raw", [multipart(*[b"\r\nx"] * 1001), multipart(NESTED)], ids=["parts", "depth"])
def test_mail_past_the_limits_is_attached_whole(raw):
    item = read(raw)
    assert "could not be read" in item.body
    assert (item.external_id, [f.content for f in item.files]) == ("1@example.org", [raw])


@settings(derandomize=True, deadline=None, database=None)
@given(st.sampled_from([b"From", b"Subject", b"Content-Type", b"Content-Transfer-Encoding"]), st.binary())
def test_any_bytes_make_a_task(name, value):
    assert read(name + b": " + value + b"\r\n\r\n" + value).dedupe_key
