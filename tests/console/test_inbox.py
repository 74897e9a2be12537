from playwright.async_api import expect

from tests.support.gateway import letter
from tests.support.waiting import until


async def appears(page, locator):
    async def after_a_poll():
        await page.clock.fast_forward(3000)
        return await locator.is_visible()

    await until(after_a_poll)


async def test_mail_appears_live_but_never_moves_a_list_in_use(gateway, sign_in):
    page = await sign_in(gateway)
    await page.clock.install()
    await page.reload()
    first, second = page.get_by_role("link", name="First mail"), page.get_by_role("link", name="Second mail")
    await gateway.mail(letter(Subject="First mail"))
    await appears(page, first)
    await page.keyboard.type("jx")
    place = await first.bounding_box()

    await gateway.mail(letter(Subject="Second mail"))
    await appears(page, offer := page.get_by_role("button", name="Show 1 new"))
    assert (await first.bounding_box(), await second.count()) == (place, 0)
    await offer.click()
    await expect(second).to_be_visible()
    await expect(page.get_by_label("Select First mail")).to_be_checked()


async def test_several_tasks_are_assigned_cancelled_and_retried_at_once(gateway, sign_in):
    tasks = {name: await gateway.create(name) for name in ("One", "Two", "Three")}
    page = await sign_in(gateway)

    async def act(button, names, answer):
        for name in names:
            await page.get_by_label(f"Select {name}").check()
        await page.get_by_label("Worker to assign").select_option("support")
        await page.get_by_role("button", name=button, exact=True).click()
        await expect(page.get_by_text(answer)).to_be_visible()
        return [(await gateway.task(task["id"]))["status"] for task in tasks.values()]

    assert await act("Assign", ["One", "Two"], "Assigned.") == ["QUEUED", "QUEUED", "CREATED"]
    assert await act("Cancel tasks", ["One", "Two"], "Cancelled.") == ["CANCELLED", "CANCELLED", "CREATED"]
    assert await act("Retry", ["One", "Three"], "1 of 2 done.") == ["QUEUED", "CANCELLED", "CREATED"]

    # A browser would take this Enter for the form's first button, Assign.
    await page.wait_for_load_state()
    await page.get_by_label("Select Three").check()
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("heading", level=1)).to_have_text("Three")
    assert (await gateway.task(tasks["Three"]["id"]))["worker"] is None
