from playwright.async_api import expect

from tests.support.browser import press


async def test_a_log_grows_on_its_page_as_text_until_its_run_ends(gateway, sign_in):
    run = await gateway.claim(task := await gateway.create(worker="support"))
    await run.do("log", 204, text="\x1b[1m<b>Gr", content_base64="ww==")  # half of an ö
    page = await sign_in(gateway)
    await page.goto(f"/tasks/{task['id']}")
    await page.get_by_role("link", name="Watch support").click()
    await expect(page.locator("#log")).to_have_text("<b>Gr")
    await run.do("log", 204, content_base64="tsOfZQ==", usage={"input_tokens": 1200, "output_tokens": 34})
    await expect(page.locator("#log")).to_have_text("<b>Größe")
    await run.do("submit", summary="Done")
    await expect(page.locator(".facts")).to_contain_text("1,234 tokens")
    await expect(page.locator(".facts")).to_contain_text("Submitted")

    submitter = await gateway.cookie(await gateway.key("submitter"))
    for ending in ("", "/more", "/log"):
        answer = await gateway.request("GET", page.url.removeprefix(gateway.url) + ending, headers=submitter)
        assert answer.status in (403, 404)


async def test_health_says_why_a_worker_has_paused_and_resumes_it(gateway, sign_in):
    task = await gateway.create(worker="support")
    for _ in range(3):
        await (await gateway.claim(task)).do("release", note="The model is away", retry_after_seconds=0)
    page = await sign_in(gateway)
    await expect(page.get_by_text("The worker support has paused itself.")).to_be_visible()
    await page.goto(f"/tasks/{task['id']}")
    await page.get_by_role("link", name="See why").click()
    await expect(page.get_by_text("3 temporary failures in a row. The last: The model is away")).to_be_visible()
    await press(page, "Resume support")
    await expect(page.get_by_role("button", name="Pause support")).to_be_visible()
    assert not (await gateway.worker())["paused"]
