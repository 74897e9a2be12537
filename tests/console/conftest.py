import os
import shutil

import pytest
from playwright.async_api import async_playwright

from tests.support.gateway import ADMIN_KEY

REPORT_VIOLATIONS = """document.addEventListener("securitypolicyviolation", (event) => {
  throw new Error(`${event.violatedDirective} refused ${event.blockedURI}`);
});"""


@pytest.fixture
async def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not installed")
    # With no names to resolve, not even a faulty page can reach outside.
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    async with async_playwright() as playwright:
        launched = await playwright.chromium.launch(executable_path=chromium, args=offline)
        yield launched
        await launched.close()


@pytest.fixture
async def open_page(browser):
    """Opens signed-out pages. A script error, a CSP violation or a request to another host fails the test."""
    faults = []

    async def open_at(node, **context_options):
        def check_host(request):
            if not request.url.startswith(f"{node.url}/"):
                faults.append(f"requested {request.url}")

        context = await browser.new_context(base_url=node.url, **context_options)
        context.set_default_timeout(15_000)
        context.on("weberror", lambda event: faults.append(str(event.error)))
        context.on("request", check_host)
        await context.add_init_script(REPORT_VIOLATIONS)
        return await context.new_page()

    yield open_at
    assert not faults


@pytest.fixture
def sign_in(open_page):
    """`await sign_in(node)` gives a page at the inbox."""

    async def signed_in(node, key=ADMIN_KEY, **context_options):
        page = await open_page(node, **context_options)
        await page.request.post("/sign-in", form={"key": key}, max_redirects=0)
        await page.goto("/")
        assert page.url == f"{node.url}/"
        return page

    return signed_in
