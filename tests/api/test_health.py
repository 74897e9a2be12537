async def test_a_wrong_secret_shows_on_every_node(start):
    one, other = await start(), await start()
    body, headers = one.signed("repo")
    await one.deliver("repo")
    for _ in range(3):
        await one.post("repo", (body + b" ", headers))
    await one.get("/v1/sources")
    sources = {source["name"]: source for source in (await other.get("/v1/sources"))["items"]}
    (refusal,) = sources["repo"]["refusals"]
    assert (refusal["status"], refusal["count"], "secret" in refusal["reason"]) == (401, 3, True)
    assert (sources["repo"]["counts"]["created"], sources["hook"]["last_delivery_at"]) == (1, None)
    assert sources["repo"]["last_delivery_at"]
