from prometheus_client.parser import text_string_to_metric_families

from tests.support.database import Link


async def scrape(gateway):
    families = text_string_to_metric_families((await gateway.request("GET", "/metrics")).body.decode())
    return {(sample.name, *sample.labels.values()): sample.value for family in families for sample in family.samples}


async def test_counts_and_backlog_with_labels_that_input_cannot_choose(gateway):
    before = await scrape(gateway)
    await gateway.deliver("hook")
    await gateway.post("repo", (b"{}", {}))
    await gateway.post("made-up", (b"{}", {}))
    after = await scrape(gateway)
    assert after["taskgate_deliveries_total", "created", "hook"] == after["taskgate_refusals_total", "repo", "401"] == 1
    assert after["taskgate_backlog", "support"] == after[("taskgate_commit_seconds_count",)] == 1
    assert after["taskgate_backlog_age_seconds", "support"] > 0
    assert set(after) == set(before)


async def test_metrics_are_served_while_the_database_is_away(start, db):
    async with Link(db.url) as link:
        gateway = await start(url=link.url)
        link.set("down")
        assert (await scrape(gateway))[("taskgate_database_up",)] == 0
