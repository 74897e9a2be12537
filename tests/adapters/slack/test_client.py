import pytest

from adapters.slack.client import call, is_slack
from adapters.slack.config import SlackConfig
from gateway.adapter import PermanentFailure, TemporaryFailure


@pytest.mark.parametrize(
    ("status", "text", "failure", "retry_after"),
    [
        (429, '{"ok": false, "error": "ratelimited"}', TemporaryFailure, 7),
        (200, '{"ok": false, "error": "internal_error"}', TemporaryFailure, 7),
        (200, '{"ok": false, "error": "org_login_required"}', TemporaryFailure, 7),
        (200, '{"ok": false, "error": "team_added_to_org"}', TemporaryFailure, 7),
        (502, "<html>", TemporaryFailure, None),
        (200, '{"ok": false, "error": "not_in_channel"}', PermanentFailure, None),
    ],
)
async def test_refusals_are_sorted(service, status, text, failure, retry_after):
    headers = {"Retry-After": "7", "Content-Type": "application/json"}
    service.answers("/auth.test", {"status": status, "text": text, "headers": headers})
    with pytest.raises(failure) as raised:
        await call(SlackConfig(type="slack", secret="s", api_url=service.url), "auth.test")
    assert getattr(raised.value, "retry_after", None) == retry_after


def test_only_slacks_own_hosts_count():
    config = SlackConfig(type="slack", secret="s")
    assert is_slack(config, "https://files.slack.com/a")
    others = ["http://files.slack.com/", "https://slack.com.example/", "https://slack.com@a.example/", "https://["]
    assert not any(is_slack(config, url) for url in others)
