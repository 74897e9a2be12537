import csv
import io

from tests.support.gateway import ADMIN_KEY


async def report(gateway, **query):
    return {row["key"]: row for row in (await gateway.get("/v1/reports/summary", **query))["items"]}


async def as_csv(gateway, path, **query):
    answer = await gateway.request(
        "GET", path, None, {"Authorization": f"Bearer {ADMIN_KEY}", "Accept": "text/csv"}, **query
    )
    return answer.headers, list(csv.DictReader(io.StringIO(answer.body.decode("utf-8-sig"))))


async def test_each_draft_counts_for_the_worker_that_wrote_it(gateway):
    unchanged, edited, moved = [await gateway.submitted(await gateway.create(worker="support")) for _ in range(3)]
    await gateway.steer(unchanged, "approve")
    await gateway.steer(edited, "approve", reply="")
    await gateway.steer(moved, "revise", note="Again")
    await gateway.steer(
        await gateway.submitted(await gateway.steer(moved, "assign", worker="research")), "reject", note="No"
    )
    await gateway.create()
    names = ("created", "completed", "approved_unchanged", "edited", "revised", "rejected")
    assert {key: [row[name] for name in names] for key, row in (await report(gateway, by="worker")).items()} == {
        "support": [2, 2, 1, 1, 1, 0],
        "research": [1, 0, 0, 0, 0, 1],
        None: [1, 0, 0, 0, 0, 0],
    }


async def test_days_labels_and_times(gateway, db):
    for labels in (["a", "b"], ["a"], []):
        await gateway.steer(await gateway.create(labels=labels), "complete")
    await gateway.steer(await gateway.create(), "spam")
    await db.execute("UPDATE taskgate.tasks SET created_at = '2026-03-01 23:30Z'")
    await db.execute("UPDATE taskgate.updates SET created_at = '2026-03-02 00:30Z' WHERE status = 'COMPLETED'")
    period = {"from": "2026-03-01", "to": "2026-03-02"}
    for zone, counts in (("UTC", [4, 0]), ("Europe/Berlin", [0, 4]), ("europe/berlin", [0, 4])):
        assert [row["created"] for row in (await report(gateway, **period, time_zone=zone)).values()] == counts
    by_label = await gateway.get("/v1/reports/summary", **period, by="label")
    assert {row["key"]: row["created"] for row in by_label["items"]} == {"a": 2, "b": 1, None: 2}
    assert (by_label["total"]["created"], by_label["total"]["p90_seconds_to_end"]) == (4, 3600)
    assert not await report(gateway, by="source", **period | {"to": "2026-03-02T00:00:00 01:00"})
    for wrong in (
        {"from": "2026-03-03"},
        {"to": "soon"},
        {"time_zone": "../x"},
        {"time_zone": "localtime"},
        {"by": "month"},
        {"start": "2026-01-01"},
    ):
        await gateway.get("/v1/reports/summary", expect=422, **period | wrong)


async def test_cells_stay_text_in_a_spreadsheet(gateway):
    subjects = ["=1+1", "+1", "-1", "@A1", "\uff1d1", 'Größe; "a",=b']
    for subject in subjects:
        await gateway.create(subject, labels=[subject])
    expected = {f"'{subject}" for subject in subjects[:-1]} | {subjects[-1]}
    assert {row["subject"] for row in (await as_csv(gateway, "/v1/tasks"))[1]} == expected
    assert {row["label"] for row in (await as_csv(gateway, "/v1/reports/summary", by="label"))[1][:-1]} == expected
    headers, rows = await as_csv(gateway, "/v1/tasks", limit=2)
    assert f"cursor={rows[-1]['id']}" in headers["Link"]
