import re
import tomllib

import aiohttp
import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from gateway.config import parse_config
from tests.support.gateway import CONFIG
from tests.support.openid import Provider, sign_in_section

VERIFIED = {"email": "ops@example.com", "email_verified": True}


@pytest.fixture
def provider(service):
    return Provider(service)


@pytest.fixture
async def visitor():
    async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as session:
        yield session


async def role_at(visitor, url):
    async with visitor.get(url) as answer:
        return (found := re.search(r'title="[^"]*: (\w+)"', await answer.text())) and found[1]


@pytest.mark.slow
async def test_roles_come_from_verified_addresses_and_groups_and_sound_tokens(start, provider, visitor):
    node = await start(sign_in_section(provider.url))
    for claims, role in (
        (VERIFIED | {"email": "OPS@Example.com", "groups": ["support"]}, "admin"),
        ({"email": "a@kiosk.example.com", "email_verified": "true"}, "viewer"),
        ({"email": "ops@example.com", "groups": "support"}, "reviewer"),
        ({"email": "ops@example.com"}, None),
        (VERIFIED | {"email_verified": "false"}, None),
        (VERIFIED | {"email": "a@\N{KELVIN SIGN}iosk.example.com"}, None),
        (VERIFIED | {"email": "group:support", "groups": ["ops@example.com"]}, None),
        *((VERIFIED | {name: "other"}, None) for name in ("iss", "aud", "nonce")),
        (VERIFIED | {"exp": 1}, None),
    ):
        visitor.cookie_jar.clear()
        provider.claims = claims
        assert await role_at(visitor, f"{node.url}/sign-in/start") == role, claims
    provider.claims, provider.key = VERIFIED, ec.generate_private_key(ec.SECP256R1())
    assert await role_at(visitor, f"{node.url}/sign-in/start") is None


async def test_the_waiver_covers_a_missing_claim_but_not_a_denial(start, provider, visitor):
    node = await start(sign_in_section(provider.url) + "assume_email_verified = true")
    for claims, role in (({"email_verified": False}, None), ({}, "admin")):
        provider.claims = {"email": "ops@example.com"} | claims
        assert await role_at(visitor, f"{node.url}/sign-in/start") == role


async def test_only_the_browser_that_began_can_finish_and_a_reload_changes_its_role(start, provider, visitor):
    node = await start(section := sign_in_section(provider.url))
    url = f"{node.url}/sign-in/start?next=/health"
    for _ in range(2):
        url = (await visitor.get(url, allow_redirects=False)).headers["Location"]
    assert (await node.session.get(url)).status == 401
    assert (await visitor.get(url)).url.path == "/health"
    listen = '[http]\nlisten = "127.0.0.1:0"\n[smtp]\nlisten = "127.0.0.1:0"'
    for changed, role in ((section.replace("ops@", "boss@").replace("kiosk.", ""), "viewer"), ("", None)):
        await node.reload(parse_config(tomllib.loads(f"{CONFIG}{changed}{listen}")))
        assert await role_at(visitor, node.url) == role


async def test_a_provider_that_is_away_is_named(start, visitor):
    node = await start(sign_in_section("http://127.0.0.1:1"))
    assert "did not answer as an OpenID provider" in await (await visitor.get(f"{node.url}/sign-in/start")).text()
