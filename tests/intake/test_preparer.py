import asyncio
import itertools
import random
import signal
import time

import pytest

from gateway.intake import preparer
from gateway.intake.prepare import prepare
from tests.support.gateway import letter
from tests.support.waiting import until

FILE = random.Random(1).randbytes(300_000)


async def first_file(gateway, task):
    return await gateway.get(f"/v1/attachments/{task['attachments'][0]['id']}")


async def test_large_mail_is_parsed_in_another_process_which_may_die(gateway):
    await gateway.mail(letter(files=[("one.bin", FILE)]))
    (parser,) = gateway.intake.preparer.helpers.idle
    parser.process.kill()
    task = await gateway.created(await gateway.mail(letter(files=[("two.bin", FILE)])))
    assert (task["attachments"][0]["filename"], await first_file(gateway, task)) == ("two.bin", FILE)


async def test_mail_that_runs_out_of_time_is_a_task_with_the_raw_mail(start):
    gateway = await start("[limits]\nparse_seconds = 0.001")
    raw = letter(files=[("one.bin", FILE)], Subject="Slow")
    task = await gateway.created(await gateway.mail(raw))
    assert (task["subject"], await first_file(gateway, task)) == ("Slow", raw)
    assert "took more than 0.001 s" in task["body"]


async def test_large_json_that_is_cut_is_still_a_400(gateway):
    request = gateway.signed("hook", b'{"body": "' + b"x" * 300_000, content_type="application/json")
    assert (await gateway.post("hook", request)).status == 400


@pytest.fixture
def on_the_loop(monkeypatch):
    """The names of the sources whose input this process has prepared itself."""
    names = []

    def noting(arrival):
        names.append(arrival.adapter.name)
        return prepare(arrival)

    monkeypatch.setattr(preparer, "prepare", noting)
    return names


async def test_html_is_read_off_the_loop_however_small_and_plain_mail_on_it(gateway, on_the_loop):
    html = letter().replace(b"text/plain", b"TEXT/HTML")
    assert (await gateway.created(await gateway.mail(html)))["body"] == "Please have a look."
    assert on_the_loop == []
    await gateway.mail(letter())
    assert on_the_loop == ["helpdesk"]


async def test_a_source_whose_small_input_proves_slow_leaves_the_loop(gateway, on_the_loop, monkeypatch):
    clock = itertools.count(step=2.0)
    monkeypatch.setattr(time, "thread_time", lambda: next(clock))
    monkeypatch.setattr("gateway.intake.preparer.CHEAP_SECONDS", 0)
    for source in ["hook"] * 5 + ["chat"]:
        assert (await gateway.deliver(source))["outcome"] == "created"
    assert on_the_loop == ["hook", "chat"]


async def test_one_sources_flood_leaves_a_helper_for_another(gateway):
    await asyncio.gather(*(gateway.mail(letter(files=[("a.bin", FILE)])) for _ in range(8)))
    stuck = list(gateway.intake.preparer.helpers.idle)
    for helper in stuck:
        helper.process.send_signal(signal.SIGSTOP)
    flood = [asyncio.create_task(gateway.send_mail(letter(files=[("a.bin", FILE)]))) for _ in range(4)]
    await until(lambda: gateway.intake.budget.used > 4 * len(FILE) * 4 / 3)
    assert (await gateway.deliver("hook", {"body": "x" * 100_000}))["outcome"] == "created"
    for helper in stuck:
        helper.process.send_signal(signal.SIGCONT)
    assert await asyncio.gather(*flood) == [250] * 4
