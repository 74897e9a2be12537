"""Markup in every field that a sender or a worker controls stays text, on every page."""

from urllib.parse import urlencode

import pytest

from tests.support.gateway import WITH_WAYS_OUT, letter

SCRIPT = "javascript:alert(1)"
MARKUP = "\"'></textarea></title></pre><img data-planted src=x onerror=alert(1)>"
PLANTED = """[data-planted], [onerror], main script, [href^="javascript:" i], [href^="data:" i],
  img:not([src^="/assets/"], [src^="/attachments/"])"""


async def plant(node, service):
    text = f"{MARKUP}\n\n<script>alert(1)</script> [a]({SCRIPT}) <{SCRIPT}> ![b]({service.url}/pixel)"
    sender = '"<img data-planted src=x>" <ana@example.org>'
    mail = letter(f"{text}\n\nOn Monday, Ana wrote:\n> {MARKUP}", [(MARKUP, b"x")], Subject=MARKUP, From=sender)
    reviewed = await node.created(await node.mail(mail))
    run = await node.claim(reviewed)
    failed, done = await run.delegate(MARKUP, body=text), await run.delegate(MARKUP)
    await (await node.claim(failed)).do("fail", error=text)
    await node.submitted(done, summary=text)
    await run.do("progress", note=text)
    result = {"content": f"# {text}", "reply": text, "action": {MARKUP: MARKUP}}
    await run.do("submit", summary=MARKUP, links=[{"label": MARKUP, "url": f"{service.url}/{MARKUP}"}], **result)

    fields = {"body": text, "labels": [MARKUP], "url": SCRIPT, "metadata": {MARKUP: MARKUP}, "external_id": MARKUP}
    blocked = await node.create(MARKUP, worker="research", **fields)
    await (await node.claim(blocked)).do("block", note=text)
    await node.steer(blocked, "notes", body=text)

    service.answers("/do", {"status": 422, "text": MARKUP})
    refused = await node.submitted(
        await node.create(MARKUP, worker="support"), links=[{"label": "a", "url": SCRIPT}], action=1
    )
    await node.steer(refused, "approve")
    await node.reaches(refused["id"], "FAILED")

    files = [{"filename": MARKUP, "url": f"{service.url}/{MARKUP}"}]
    await node.deliver("hook", {"subject": MARKUP, "author": MARKUP, "attachments": files, **fields}, X_Note=MARKUP)
    await node.post("repo", node.signed("repo", {"action": MARKUP}, X_GitHub_Event=MARKUP))
    await node.call("POST", "/v1/keys", {"name": MARKUP, "role": "reviewer"}, expect=201)


@pytest.mark.slow
async def test_no_page_runs_links_to_or_loads_what_was_planted(start, service, sign_in):
    node = await start(config=WITH_WAYS_OUT.replace("http://127.0.0.1:1", f"{service.url}/do"))
    await plant(node, service)
    showing = ["/", "/health", "/keys", "/deliveries", *(f"/tasks/{task['id']}" for task in await node.tasks())]
    others = [f"/deliveries/{delivery['id']}" for delivery in (await node.get("/v1/deliveries"))["items"]]
    others += [
        f"{path}?{urlencode(dict.fromkeys(('q', 'next', 'done'), MARKUP))}" for path in ("/", "/deliveries", "/sign-in")
    ]
    page = await sign_in(node)
    for path in showing + others:
        assert (await page.goto(path)).status == 200, path
        planted, text = await page.evaluate(
            "(s) => [document.querySelector(s)?.outerHTML, document.body.textContent]", PLANTED
        )
        assert planted is None, path
        assert MARKUP in text or path in others, path
    assert [request.path for request in service.received] == ["/do"]
