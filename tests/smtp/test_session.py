from tests.support.gateway import letter


async def test_a_mail_becomes_a_task_with_its_file(gateway):
    raw = letter(".A leading dot.\n" + "long " * 1000, files=[("report.pdf", bytes(range(256)))])
    delivery = await gateway.mail(raw)
    task = await gateway.created(delivery)
    assert task["body"].startswith(".A leading dot.\n")
    assert await gateway.get(f"/v1/attachments/{task['attachments'][0]['id']}") == bytes(range(256))
    assert await gateway.get(f"/v1/deliveries/{delivery['id']}/raw") == raw


async def test_it_never_relays(gateway):
    assert await gateway.send_mail(letter(), to=["someone@example.net"]) == 550


async def test_a_fault_of_ours_is_temporary(gateway, monkeypatch):
    monkeypatch.setattr(gateway.intake, "accept", lambda _: 1 / 0)
    assert await gateway.send_mail(letter()) == 451
