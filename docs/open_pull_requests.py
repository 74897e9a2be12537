"""Receives approved actions of `taskgate work --pull-request`: pushes the reviewed commit, and opens its pull request.

Usage: python open_pull_requests.py CLONE OWNER/NAME PORT, with EXECUTE_SECRET and GITHUB_TOKEN set.
For Enterprise Server, also set GITHUB_API_URL.
"""

import asyncio
import hmac
import os
import re
import subprocess
import sys
import time

from aiohttp import web
from github import Auth, Github, GithubException, RateLimitExceededException
from pydantic import SecretStr

from gateway.adapter import standard_signature

if len(sys.argv) != 4 or not {"EXECUTE_SECRET", "GITHUB_TOKEN"} <= os.environ.keys():
    sys.exit(__doc__)
clone, repository_name, port = sys.argv[1:]
secret = SecretStr(os.environ["EXECUTE_SECRET"])
github = Github(
    auth=Auth.Token(os.environ["GITHUB_TOKEN"]), base_url=os.environ.get("GITHUB_API_URL", "https://api.github.com")
)


def open_pull_request(task: dict) -> str:
    """Returns its URL. Safe to repeat, since a call can come twice. The task names the branch, not the agent."""
    wanted, branch = task["result"]["action"]["pull_request"], f"taskgate/{task['id']}"
    if not re.fullmatch("[0-9a-f]{40,64}", wanted["commit"]):
        raise web.HTTPUnprocessableEntity(text="the action names no commit")
    push = ["push", "--quiet", "--no-verify", "origin", f"{wanted['commit']}:refs/heads/{branch}"]
    repository = github.get_repo(repository_name)
    subprocess.run(["git", "-C", clone, *push], check=True, capture_output=True, text=True)
    for pull in repository.get_pulls(state="all", head=f"{repository_name.partition('/')[0]}:{branch}"):
        return pull.html_url
    body = wanted["body"] + (f"\n\nFor {task['url']}" if task["url"] else "")
    return repository.create_pull(repository.default_branch, branch, title=wanted["title"], body=body).html_url


async def receive(request: web.Request) -> web.Response:
    message_id, timestamp = request.headers.get("webhook-id", ""), request.headers.get("webhook-timestamp", "")
    signature = standard_signature(secret, message_id, timestamp, await request.read())
    is_signed = hmac.compare_digest(signature.encode(), request.headers.get("webhook-signature", "").encode())
    if not is_signed or abs(time.time() - int(timestamp)) > 300:
        raise web.HTTPUnauthorized
    # Taskgate shows the text. It tries again after a 503; after a 422 the task fails, and a person can retry it.
    try:
        url = await asyncio.to_thread(open_pull_request, (await request.json())["data"]["task"])
    except GithubException as error:
        is_temporary = error.status >= 500 or isinstance(error, RateLimitExceededException)
        return web.Response(status=503 if is_temporary else 422, text=f"{repository_name}: GitHub answered {error}")
    except subprocess.CalledProcessError as error:
        return web.Response(status=503, text=f"git push failed: {error.stderr}")
    return web.Response(headers={"Taskgate-Link": url})


github.get_repo(repository_name)  # a wrong token or name shows now, and not at the first approval
app = web.Application(client_max_size=50 * 1024 * 1024)
app.router.add_post("/", receive)
web.run_app(app, host="127.0.0.1", port=int(port))
