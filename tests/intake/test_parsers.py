import random

from tests.support.gateway import letter

FILE = random.Random(1).randbytes(300_000)


async def first_file(gateway, task):
    return await gateway.get(f"/v1/attachments/{task['attachments'][0]['id']}")


async def test_large_mail_is_parsed_in_another_process_which_may_die(gateway):
    await gateway.mail(letter(files=[("one.bin", FILE)]))
    (parser,) = gateway.intake.parsers.large.idle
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
