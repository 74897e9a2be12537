import pytest

from tests.support.command import taskgate

SECRETS = {"MAIL_PASSWORD": "p", "MAIL_CLIENT_SECRET": "s", "GITHUB_TOKEN": "t"}


@pytest.mark.parametrize(
    ("provider", "url"),
    [("imap", "imaps://imap.example.com"), ("google", "imaps://imap.gmail.com"), ("microsoft", "graph://")],
)
@pytest.mark.slow
async def test_init_writes_a_mailbox_and_adds_a_repository(folder, provider, url):
    await taskgate(folder, "init", "--mailbox", "help@example.com", "--provider", provider)
    assert "GITHUB_TOKEN" in (await taskgate(folder, "init", "--repo", "https://github.com/acme/shop")).out
    assert url in (folder / "taskgate.toml").read_text()
    checked = await taskgate(folder, "check", **SECRETS)
    assert checked.out.splitlines()[1:] == ["  helpdesk (email) -> support", "  repo (github) -> support"]
