"""Taskgate as pip installs it, outside the checkout and with the newest dependencies that it allows."""

import json
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from tests.support.command import serving, taskgate
from tests.support.dovecot import PASSWORD, running_dovecot, why_unavailable
from tests.support.gateway import letter
from tests.support.model import Model
from tests.support.programs import require
from tests.support.pulling import imap_source
from tests.support.relay import running_relay
from tests.support.waiting import until

ROOT = Path(__file__).parents[2]


def pip(folder, *arguments):
    subprocess.run([folder / "venv/bin/pip", "--quiet", *arguments], cwd=folder, check=True)


@pytest.mark.parametrize("origin", ["wheel", "git"])
async def test_it_takes_a_mail_from_a_mailbox_to_an_approved_reply(origin, folder, service):
    require(why_unavailable())
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    if origin == "wheel":
        pip(folder, "wheel", "--no-deps", ROOT)
    pip(folder, "install", next(folder.glob("*.whl"), f"git+{ROOT.as_uri()}"))
    program, model = folder / "venv/bin/taskgate", Model(service)
    model.script = [{"summary": "Late parcel", "reply": "It ships today."}]

    async def listed(*command):
        return json.loads((await taskgate(folder, *command, "--json", program=program)).out)["items"]

    async def is_reading():
        return any(poller["last_success_at"] for source in await listed("sources") for poller in source["pollers"])

    assert (await taskgate(folder, "--version", program=program)).out == f"taskgate {version('taskgate')}\n"
    with running_dovecot() as dovecot:
        async with running_relay(password=PASSWORD) as relay:
            (folder / "taskgate.toml").write_text(model.table() + imap_source(dovecot, source=f'relay = "{relay.url}"'))
            refusal = await taskgate(folder, "check", program=program)
            assert refusal.status == 2
            subprocess.run(re.search("`(.+)`", refusal.err)[1], shell=True, cwd=folder, check=True)
            async with serving(folder, program=program):
                await until(is_reading, 60)
                await dovecot.add(letter("Where is my parcel?"))
                [task] = await until(lambda: listed("tasks", "--status", "PENDING_APPROVAL"), 60)
                await taskgate(folder, "tasks", "approve", task["id"], program=program)
                [reply] = await until(lambda: relay.mails)
    assert (reply.recipients, reply.text()) == (["ana@example.org"], "It ships today.")
