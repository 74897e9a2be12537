"""An agent that works on Paperclip's issues, and a stand-in for Paperclip with the traps of the real one."""

import asyncio
import hashlib
import json
import re
import sys
import uuid
from datetime import UTC, datetime

import aiohttp
from aiohttp import web

# As a process agent, it passes its credentials to the test, which then acts for it.
_CALL_THE_TEST = """
import json, os, sys, urllib.request
print("thinking it over", flush=True)
urllib.request.urlopen(sys.argv[1], json.dumps(dict(os.environ)).encode())
"""


class Paperclip:
    """The board's calls."""

    url = None

    async def call(self, method, path, headers=None, data=None, **body):
        async with aiohttp.request(
            method, f"{self.url}/api{path}", json=body or None, data=data, headers=headers
        ) as answer:
            assert answer.ok, await answer.text()
            return await answer.json() if "json" in answer.content_type else await answer.read()


class Agent:
    """In each run on an open issue, it calls the next of `script`, which it repeats at the end."""

    def __init__(self, paperclip, service):
        self.paperclip, self.script, self.go, self.runs = paperclip, [Agent.finish], asyncio.Event(), 0
        self._url, service.routes["/agent"] = f"{service.url}/agent", self._run

    async def hire(self):
        self.company = (await self.paperclip.call("POST", "/companies", name=f"Shop {uuid.uuid4()}"))["id"]
        config = {"command": sys.executable, "args": ["-c", _CALL_THE_TEST, self._url], "cwd": "/tmp"}
        fields = {"name": "Ops", "adapterType": "process", "adapterConfig": config}
        self.id = (await self.paperclip.call("POST", f"/companies/{self.company}/agents", **fields))["id"]
        key = (await self.paperclip.call("POST", "/board-api-keys", name="Taskgate"))["token"]
        self.table = f"""
            [workers.support.paperclip]
            url = "{self.paperclip.url}"
            api_key = "{key}"
            company = "{self.company}"
            agent = "{self.id}"
        """

    async def issues(self):
        found = await self.paperclip.call("GET", f"/companies/{self.company}/issues")
        return [await self.paperclip.call("GET", f"/issues/{issue['id']}") for issue in found]

    async def _run(self, request):
        env = json.loads(await request.read())
        self._headers = {
            "Authorization": f"Bearer {env['PAPERCLIP_API_KEY']}",
            "X-Paperclip-Run-Id": env["PAPERCLIP_RUN_ID"],
        }
        run = await self.paperclip.call("GET", f"/heartbeat-runs/{env['PAPERCLIP_RUN_ID']}")
        self.issue = run["contextSnapshot"].get("issueId")
        if self.issue and (await self.act("GET"))["status"] in (open_ := ["todo", "in_progress"]):
            await self.act("POST", "/checkout", agentId=self.id, expectedStatuses=open_)
            self.runs += 1
            await (self.script.pop(0) if len(self.script) > 1 else self.script[0])(self)
        return web.Response()

    async def act(self, method, path="", **body):
        return await self.paperclip.call(method, f"/issues/{self.issue}{path}", self._headers, **body)

    async def finish(self):
        comments = await self.act("GET", "/comments?order=asc")
        heard = [comment["body"] for comment in comments if comment["authorType"] == "user"]
        await self.act("PATCH", status="done", comment="\n\n".join(["Restarted it.", *heard]))

    async def finish_with_a_file(self):
        await self.upload("report.txt", b"all well")
        await self.finish()

    async def upload(self, name, content):
        form = aiohttp.FormData()
        form.add_field("file", content, filename=name, content_type="text/plain")
        await self.paperclip.call(
            "POST", f"/companies/{self.company}/issues/{self.issue}/attachments", self._headers, form
        )

    async def finish_when_told(self):
        await self.go.wait()
        await self.finish()

    async def ask(self):
        options = [{"id": "eu", "label": "Europe"}, {"id": "us", "label": "America"}]
        question = {"id": "region", "prompt": "Which region?", "selectionMode": "single", "options": options}
        await self.act(
            "POST", "/interactions", kind="ask_user_questions", payload={"version": 1, "questions": [question]}
        )
        await self.act("PATCH", status="in_review")


class StandIn(Paperclip):
    def __init__(self, service):
        self.url, self._issues, self._runs, self._files = service.url, {}, {}, {}
        self._is_paused, self._is_down, self._working = False, False, set()
        service.fallback = self._answer

    def kill(self):
        self._is_down = True

    async def start(self):
        self._is_down = False

    async def _answer(self, request):
        if self._is_down:
            return web.Response(status=502)
        is_form = request.content_type.startswith("multipart")
        body = await _file(request) if is_form else json.loads(await request.read() or "{}")
        by_agent = "X-Paperclip-Run-Id" in request.headers
        match request.method, *request.path.split("/")[2:]:
            case "GET", "attachments", file_id, "content":
                return web.Response(body=self._files[file_id])
            case method, "issues", issue_id, *rest:
                found = issue_id in self._issues and self._on_issue(
                    method, self._issues[issue_id], rest, body, by_agent
                )
            case method, *path:
                found = self._on_other(method, path, body, request.query, by_agent)
        return web.Response(status=404) if found is False else web.json_response(found)

    def _on_other(self, method, path, body, query, by_agent):
        match method, *path:
            case "POST", "companies", _, "agents":
                self._agent_url = body["adapterConfig"]["args"][-1]
            case "GET", "companies", _, "issues":
                return list(self._issues.values())
            case "POST", "companies", _, "issues":
                return self._create(body)
            case "POST", "companies", _, "issues", issue_id, "attachments":
                self._files[file_id := str(uuid.uuid4())] = content = body.pop("content")
                body |= {"id": file_id, "sha256": hashlib.sha256(content).hexdigest(), "byteSize": len(content)}
                self._issues[issue_id]["attachments"].append(body | {"createdByAgentId": "one" if by_agent else None})
            case "POST", "agents", _, "pause" | "resume" as verb:
                self._is_paused = verb == "pause"
            case "POST", "agents", _, "wakeup" if issue := self._issues.get(body.get("payload", {}).get("issueId")):
                self._wake(issue)
            case "GET", "agents", _:
                return {"name": "Ops", "status": "paused" if self._is_paused else "idle", "companyId": "one"}
            case "GET", "heartbeat-runs", run_id:
                return {"contextSnapshot": {"issueId": self._runs[run_id]}}
            case "GET", "heartbeat-runs", _, "log":
                return {"content": '{"chunk": "thinking it over\\n"}\n'[int(query["offset"]) :]}
        return {"id": "one", "token": "the-board-key"}

    def _create(self, body):
        for issue in self._issues.values():
            has_the_title = issue["title"] == body["title"] and not body.get("allowDuplicate")
            if has_the_title or issue["idempotencyKey"] == body["idempotencyKey"]:
                return issue
        issue = body | {"id": str(uuid.uuid4()), "status": "todo" if "assigneeAgentId" in body else "backlog"}
        issue |= {name: [] for name in ("runs", "comments", "attachments", "interactions", "documents")}
        self._issues[issue["id"]] = issue = issue | {"description": body["description"].replace("\\n", "\n")}
        self._wake(issue)
        return issue

    def _on_issue(self, method, issue, rest, body, by_agent):
        match method, *rest:
            case "GET", name:
                return issue[name]
            case ("DELETE",):
                del self._issues[issue["id"]]
            case ("PATCH",):
                if text := body.pop("comment", None):
                    issue["comments"].append({"id": str(uuid.uuid4()), "body": text, "authorType": "agent"})
                issue |= body
            case "POST", "checkout":
                issue["status"] = "in_progress"
            case "POST", "comments":
                issue["comments"].append({"id": body["clientRequestId"], "body": body["body"], "authorType": "user"})
                issue["status"] = re.sub("done|cancelled", "todo", issue["status"])
            case "POST", "interactions":
                issue["interactions"].append(body | {"id": "asked", "status": "pending"})
            case "POST", "interactions", _, "respond":
                issue["interactions"][-1] |= {"status": "answered", "result": body}
        if method != "GET" and not by_agent:
            self._wake(issue)
        return issue

    def _wake(self, issue):
        is_running = any(run["status"] == "running" for run in issue["runs"])
        if issue["status"] == "todo" and issue.get("assigneeAgentId") and not self._is_paused and not is_running:
            run = {"runId": str(uuid.uuid4()), "status": "running", "startedAt": datetime.now(UTC).isoformat()}
            issue["runs"].append(run)
            self._runs[run["runId"]] = issue["id"]
            self._working.add(asyncio.create_task(self._run(issue, run)))

    async def _run(self, issue, run):
        env = {"PAPERCLIP_API_KEY": "agent", "PAPERCLIP_RUN_ID": run["runId"]}
        async with aiohttp.request("POST", self._agent_url, json=env) as answer:
            run["status"] = "succeeded" if answer.ok else "failed"
        if answer.ok:
            self._wake(issue)  # a wake that came during the run

    def close(self):
        for task in self._working:
            task.cancel()


async def _file(request):
    body = await request.read()
    head, _, rest = body.partition(b"\r\n\r\n")
    name = re.search(rb'filename="(.*?)"', head)[1].decode()
    return {"originalFilename": name, "content": rest[: rest.rindex(b"\r\n--")]}
