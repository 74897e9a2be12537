import pytest

from gateway.config.sections import Limits
from tests.support.database import Link
from tests.support.gateway import CONFIG, letter
from tests.support.postfix import free_port, require_postfix, running_postfix
from tests.support.waiting import until


@pytest.fixture(autouse=True)
def _has_postfix():
    require_postfix()


def listening_on(port):
    return f'[smtp]\nlisten = "127.0.0.1:{port}"'


async def assert_arrives_once(postfix, gateway):
    await until(gateway.tasks)
    await postfix.drained()
    assert [delivery["outcome"] for delivery in (await gateway.get("/v1/deliveries"))["items"]] == ["created"]
    assert [task["subject"] for task in await gateway.tasks()] == ["A question"]


async def test_mail_waits_while_the_gateway_is_down(start):
    port = free_port()
    async with running_postfix(port) as postfix:
        assert await postfix.send_mail(letter()) == 250
        assert "Connection refused" in await postfix.deferred()
        await assert_arrives_once(postfix, await start(listening_on(port)))


async def test_mail_waits_while_the_database_is_down(start, db):
    async with Link(db.url) as link:
        gateway = await start(url=link.url)
        async with running_postfix(gateway.smtp.port) as postfix:
            link.set("down")
            assert await postfix.send_mail(letter()) == 250
            assert "451 4.3.0" in await postfix.deferred()
            assert await db.count("deliveries") == 0
            link.set("up")
            await assert_arrives_once(postfix, gateway)


async def test_mail_waits_while_its_source_is_misconfigured(start):
    mistyped = await start(config=CONFIG.replace("help@", "hlep@"))
    async with running_postfix(mistyped.smtp.port) as postfix:
        assert await postfix.send_mail(letter()) == 250
        assert "550 5.1.1" in await postfix.deferred()
        await mistyped.stop()
        await assert_arrives_once(postfix, await start(listening_on(mistyped.smtp.port)))


async def test_mail_arrives_unchanged_even_if_both_servers_have_one_name(start):
    gateway = await start('[smtp]\nhostname = "mx.example.com"')
    raw = letter("Grüße\n.\n..dots") + b"long" * 2000 + b"\r\n"
    async with running_postfix(gateway.smtp.port) as postfix:
        assert await postfix.send_mail(raw, to=["Help+Billing@Example.com"]) == 250
        await assert_arrives_once(postfix, gateway)
    [delivery] = (await gateway.get("/v1/deliveries"))["items"]
    assert (await gateway.get(f"/v1/deliveries/{delivery['id']}/raw")).endswith(raw)


async def test_what_cannot_be_delivered_is_refused_at_once():
    refusals = {
        "nobody@example.com": 550,
        "root@[127.0.0.1]": 550,
        "help@sub.example.com": 554,
        "bo@example.net": 554,
        "bo%example.net@example.com": 554,
    }
    async with running_postfix() as postfix:
        assert {to: await postfix.send_mail(letter(), to=[to]) for to in refusals} == refusals
        limit = int(postfix.setting("message_size_limit"))
        assert 0.99 * Limits().mail_bytes < limit < Limits().mail_bytes
        assert await postfix.send_mail(b"x" * (limit + 1)) == 552
        assert await postfix.queue() == []


async def test_this_machine_may_send_to_other_domains(start):
    outside = await start(config=CONFIG.replace("help@example.com", "ana@example.org"))
    async with running_postfix(outside_port=outside.smtp.port) as postfix:
        assert await postfix.send_mail(letter()) == 250  # with no gateway, it is discarded
        assert await postfix.send_mail(letter(), ["ana@example.org"], "help@example.com", peer="127.0.0.1") == 250
        await assert_arrives_once(postfix, outside)
