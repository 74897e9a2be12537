"""A real server is killed with an action, a GitHub comment, a Slack message and a mail all in flight."""

import asyncio

import pytest
from aiohttp import web

from tests.support import github, slack
from tests.support.command import serving
from tests.support.gateway import ADMIN_KEY, SECRET, letter
from tests.support.relay import running_relay
from tests.support.waiting import until

KINDS = 4
CONFIG = """
[downloads]
enabled = false
[workers.support]
execute_url = "{url}/execute"
secret = "{secret}"
[sources.helpdesk]
type = "email"
addresses = ["help@example.com"]
worker = "support"
relay = "{relay}"
reply_from = "help@example.com"
[sources.repo]
type = "github"
secret = "{secret}"
worker = "support"
token = "a-token"
api_url = "{url}/api/v3"
"""


class OtherSide:
    """The four stand-ins. Each holds its call at `moment`: before it acts, or else before it answers."""

    def __init__(self, service, relay, moment):
        self.moment, self.held, self.released = moment, 0, asyncio.Event()
        self.comments, self.slack, self.actions = github.GitHub(service).comments(), slack.Slack(service), []
        service.routes["/execute"] = self._execute
        for path in ("/execute", "/api/v3/repos/acme/shop/issues/7/comments", "/api/chat.postMessage"):
            service.routes[path] = self._holding(service.routes[path])
        self.mails, relay.handle_DATA = relay.mails, self._holding(relay.handle_DATA)

    async def _execute(self, request):
        self.actions.append(request.headers["webhook-id"])
        return web.Response()

    def _holding(self, handle):
        async def hold(moments):
            if self.moment in moments:
                self.held += 1
                await self.released.wait()

        async def held(server_or_request, session=None, envelope=None):
            await hold(["before"])
            answer = await (handle(server_or_request, session, envelope) if envelope else handle(server_or_request))
            await hold(["during", "after"])
            return answer

        return held

    def counts(self):
        return [len(done) for done in (self.comments, self.slack.posts, self.actions, self.mails)]


async def one_result_of_each_kind(node):
    receipts = [
        await node.deliver("repo", github.event("opened")),
        await node.deliver("team", slack.event()),
        await node.mail(letter()),
    ]
    replies = [await node.submitted(await node.created(receipt), reply="It is fixed.") for receipt in receipts]
    return [*replies, await node.submitted(await node.create(worker="support"), action={"refund": 42})]


async def kill(server):
    server.kill()
    await server.wait()


@pytest.mark.parametrize(("moment", "done_by_then"), [("before", 0), ("during", 1), ("after", 1)])
@pytest.mark.slow
async def test_every_approved_task_ends_after_a_kill(start, db, service, folder, moment, done_by_then):
    async with running_relay() as relay:
        other = OtherSide(service, relay, moment)
        config = CONFIG.format(url=service.url, secret=SECRET, relay=relay.url) + other.slack.source(worker="support")
        (folder / "taskgate.toml").write_text(config)
        node = await start(config=config)
        tasks = await one_result_of_each_kind(node)
        await node.stop()  # its client goes on, with the real servers
        variables = {"TASKGATE_DATABASE_URL": db.url, "TASKGATE_ADMIN_KEY": ADMIN_KEY}

        async with serving(folder, **variables) as server:
            node.url = server.url
            for task in tasks:
                await node.steer(task, "approve")
            await until(lambda: other.held == KINDS)
            async with db.holding("SELECT FROM taskgate.tasks FOR UPDATE"):
                if moment == "after":  # the answers arrive, and recording them waits for this lock
                    other.released.set()
                    await db.until_blocked(KINDS)
                await kill(server)
        assert other.counts() == [done_by_then] * KINDS
        assert await db.value("SELECT count(*) FROM taskgate.tasks WHERE status = 'APPROVED'") == KINDS

        other.moment = None
        await db.execute("UPDATE taskgate.jobs SET run_at = now()")  # ends the dead server's leases
        async with serving(folder, **variables) as server:
            node.url = server.url
            for task in tasks:
                await node.reaches(task["id"], "EXECUTED")

    assert other.counts() == [1, 1, done_by_then + 1, done_by_then + 1]
    assert len({call.headers["webhook-id"] for call in service.at("/execute")}) == 1
    (message_id,) = {mail.parsed["Message-ID"] for mail in other.mails}
    assert message_id
