import pytest
from pydantic import ValidationError

from adapters.github.config import GitHubConfig


def config(**keys):
    return GitHubConfig(type="github", secret="s", **keys)


@pytest.mark.parametrize(
    "text",
    [
        " Acme/Shop/5 ",
        "acme/shop#5",
        "acme/shop:5",
        "/repos/acme/shop/hooks/5/",
        "https://github.com/acme/shop/settings/hooks/5?tab=deliveries",
        "https://git.example.com/api/v3/repos/acme/shop/hooks/5/deliveries",
    ],
)
def test_a_repositorys_hook(text):
    assert config(token="t", hooks=text).hooks == ["/repos/acme/shop/hooks/5"]


@pytest.mark.parametrize(
    "text", ["orgs/acme/5", "acme#5", "orgs/acme/hooks/5", "https://github.com/organizations/acme/settings/hooks/5"]
)
def test_an_organizations_hook(text):
    assert config(token="t", hooks=text).hooks == ["/orgs/acme/hooks/5"]


@pytest.mark.parametrize(
    ("text", "api", "web"),
    [
        ("https://GitHub.com/", "https://api.github.com", "https://github.com"),
        ("git.example.com", "https://git.example.com/api/v3", "https://git.example.com"),
        ("https://api.acme.ghe.com", "https://api.acme.ghe.com", "https://acme.ghe.com"),
    ],
)
def test_api_url(text, api, web):
    assert (config(api_url=text).api_url, config(api_url=text).web_url) == (api, web)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"hooks": "acme/shop", "token": "t"}, "HOOK_ID"),
        ({"hooks": "acme/shop/5"}, "needs a token"),
        ({"hooks": "app", "token": "t"}, "needs app_id"),
        ({"app_id": 1}, "go together"),
        ({"app_id": 1, "private_key": "app.pem"}, "file ="),
    ],
)
def test_mistakes_are_named(keys, cause):
    with pytest.raises(ValidationError, match=cause):
        config(**keys)
