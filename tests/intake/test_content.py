import json
import tracemalloc

import pytest

from gateway.intake.content import BODY_BYTES, clean_author, clean_content, clean_file
from gateway.model import File, Inbound, Sender


async def test_text_that_postgresql_refuses_is_stored_anyway(gateway):
    awkward = {
        "subject": "a\0b\r\n c\ud800",
        "body": "x\r\ny\0",
        "external_id": "7" * 9000,
        "metadata": {"\0k": "\udfff"},
    }
    task = await gateway.created(await gateway.deliver("hook", b"\xef\xbb\xbf" + json.dumps(awkward).encode()))
    assert (task["subject"], task["body"], task["metadata"]["k"]) == ("ab c\ufffd", "x\ny", "\ufffd")
    assert task["external_id"] == "7" * 9000


async def test_a_long_subject_is_cut_and_a_long_body_is_attached_whole(gateway):
    body = "é" * BODY_BYTES
    task = await gateway.created(await gateway.deliver("hook", {"subject": "s" * 900, "body": body}))
    assert task["subject"] == "s" * 500
    assert len(task["body"].encode()) <= BODY_BYTES
    assert task["body"].endswith("attached as full-text.txt.]")
    assert await gateway.get(f"/v1/attachments/{task['attachments'][0]['id']}") == body.encode()


@pytest.mark.parametrize(
    ("given", "saved"),
    [
        ("../../etc/passwd", "passwd"),
        ("C:\\Users\\ana\\cv.pdf", "cv.pdf"),
        ("..", "attachment.pdf"),
        ("", "attachment.pdf"),
        ("a\r\nb.pdf", "a b.pdf"),
        ("bill\u202efdp.exe", "bill_fdp.exe"),
        ("NUL.txt", "_NUL.txt"),
        ("é" * 300 + ".pdf", "é" * 75 + ".pdf"),
        ("Prüfung; final.pdf", "Prüfung; final.pdf"),
    ],
)
def test_file_names_are_safe_to_save(given, saved):
    assert clean_file(File(given, "application/pdf", b"")).filename == saved


@pytest.mark.parametrize(
    ("sender", "listed", "trusted"),
    [
        (Sender("Ana@Example.com"), ["*@example.com"], True),
        (Sender("ana@example.com.evil.test"), ["*@example.com"], False),
        (Sender("ana@example.com", verified=False), ["*"], False),
        (Sender("dependabot[bot]"), ["dependabot[bot]"], True),
        (Sender("dependabotb"), ["dependabot[bot]"], False),
        (Sender("octocat"), [], False),
    ],
)
def test_trust_needs_a_verified_and_listed_author(sender, listed, trusted):
    assert clean_author(sender, listed).trusted is trusted


@pytest.mark.parametrize("count", [1, BODY_BYTES // 16, BODY_BYTES // 8])
def test_text_is_cleaned_alike_at_any_length(count):
    clean = "a\nb\n\N{FIRE}\ufffd" * count
    given = Inbound(subject="s", body="\ufeff" + "a\r\nb\0\r\N{FIRE}\ud800" * count, author=Sender("ana"))
    content = clean_content(given, [], "text", unquoted=clean)
    assert (content.files[0].content.decode() if content.files else content.body) == clean
    assert bool(content.files) == (len(clean.encode()) > BODY_BYTES)
    assert content.unquoted is None


def test_a_long_text_with_an_emoji_is_not_copied_at_four_bytes_a_character():
    given = Inbound(subject="s", body="\N{FIRE}" + "a line of a log\r\n" * 500_000, author=Sender("ana"))
    tracemalloc.start()
    clean_content(given, [], "text")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 5 * len(given.body)  # encoding reserves four bytes a character, but touches only those that it needs
