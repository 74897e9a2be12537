import asyncio
import os
import re
import sys
import tempfile
from pathlib import Path

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from taskgate_telegram import TelegramAdapter

from gateway.adapter.conformance import AdapterConformance, example_adapter

KEY = "example-admin-key-0123456789"
CONFIG = """
[workers.support]
auto_execute = "always"

[sources.bot]
type = "telegram"
worker = "support"
secret = "made-up"
bot_token = "1:made-up"
api_url = "{api_url}"
"""
MESSAGE = {"message_id": 7, "date": 1, "chat": {"id": 42}, "from": {"id": 42, "first_name": "Ana"}, "text": "Hi\nHelp!"}


class TestTelegram(AdapterConformance):
    @pytest.fixture
    def adapter(self):
        return example_adapter(TelegramAdapter, "telegram")


@pytest.fixture
async def telegram():
    async def handle(request):
        server.calls.put_nowait((request.path, await request.json()))
        return web.json_response({"ok": True})

    async with RawTestServer(handle) as server:
        server.calls = asyncio.Queue()
        yield server


@pytest.fixture
async def gateway_url(telegram):
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o755)  # for root, another account runs PostgreSQL
        (folder / "taskgate.toml").write_text(CONFIG.format(api_url=telegram.make_url("/")))
        flags = ["--data-dir", folder / "data", "--http", "127.0.0.1:0", "--smtp", "127.0.0.1:0"]
        command = [Path(sys.executable).with_name("taskgate"), "serve", *flags]
        env = {name: value for name, value in os.environ.items() if not name.startswith("TASKGATE_")}
        process = await asyncio.create_subprocess_exec(
            *command, cwd=folder, env=env | {"TASKGATE_ADMIN_KEY": KEY}, stdout=asyncio.subprocess.PIPE
        )
        try:
            yield "http://" + re.search(r"HTTP on (\S+),", (await process.stdout.readline()).decode())[1]
        finally:
            process.terminate()
            await process.wait()


async def test_a_message_becomes_one_task_and_is_answered(gateway_url, telegram):
    async def post(path, body, headers):
        headers |= {"Authorization": f"Bearer {KEY}"} if path.startswith("/v1/") else {}
        async with aiohttp.request("POST", gateway_url + path, json=body, headers=headers, raise_for_status=True) as ok:
            return await ok.json()

    update, secret = {"update_id": 1, "message": MESSAGE}, {"X-Telegram-Bot-Api-Secret-Token": "made-up"}
    assert [(await post("/in/bot", update, secret))["outcome"] for _ in range(2)] == ["created", "duplicate"]

    claim = await post("/v1/claims", {"worker": "support"}, {})
    task, lease = claim["task"], {"Taskgate-Lease": claim["lease"]["token"]}
    assert (task["source"], task["subject"], task["author"]["name"]) == ("telegram", "Hi", "Ana")

    await post(f"/v1/tasks/{task['id']}/submit", {"summary": "Greeted", "reply": "Hello"}, lease)
    assert await telegram.calls.get() == ("/bot1:made-up/sendMessage", {"chat_id": 42, "text": "Hello"})
