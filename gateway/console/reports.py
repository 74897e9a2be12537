"""Reports: volume, waiting times, and what people made of each worker's drafts."""

from typing import Any

from aiohttp import web

from gateway.api import reports, spreadsheets
from gateway.api.arguments import validate
from gateway.console.counting import COUNTS
from gateway.console.visit import Visit
from gateway.core.db.inspection import has_many_rows
from gateway.core.reports.summary import first_and_last_day
from gateway.errors import Invalid
from gateway.schemas import Report, ReportQuery
from gateway.zones import is_time_zone

GROUPINGS = ("source", "label", "owner", "worker", "day")


def _query(visit: Visit) -> dict[str, str]:
    zone = visit.http.cookies.get("taskgate_zone", "")  # the browser's own, from `times.js`
    query = {"by": "source", "time_zone": zone if is_time_zone(zone) else "UTC"} | visit.query
    return {name: query[name] for name in ("from", "to", "by", "time_zone") if name in query}


async def show(visit: Visit) -> web.Response:
    visit.require(reports.summarize)
    query = _query(visit)

    async def count() -> dict[str, Report]:
        found = {by: await visit.call(reports.summarize, query | {"by": by}) for by in {"day", "worker", query["by"]}}
        if found["day"].total.percent_met is not None:
            for by in {"source", "owner"} - found.keys():
                found[by] = await visit.call(reports.summarize, query | {"by": by})
        return found

    context: dict[str, Any] = {"chosen": query, "groupings": GROUPINGS}
    try:
        context["first_day"], context["last_day"] = first_and_last_day(validate(ReportQuery, query))
    except Invalid as error:
        return await visit.render("reports.html", 422, problem=error, **context)
    async with visit.services.runtime.transaction(reading=True) as tx:
        is_much = await has_many_rows(tx, "tasks")
    found, counted_at = await visit.http.app[COUNTS].get(tuple(query.items()), count, is_much=is_much)
    standings = (await visit.call(reports.list_standings)).items
    context["standings"] = [dict(each, figures=each.figures, state=each.state) for each in standings]
    return await visit.render("reports.html", reports=found, counted_at=counted_at, **context)


async def export(visit: Visit) -> web.Response:
    """Gives one `table` of the page. If the page shows figures that were counted earlier, so does this."""
    visit.require(reports.summarize)
    query = _query(visit)
    table = visit.query.get("table", query["by"])
    shown = visit.http.app[COUNTS].last_shown(tuple(query.items())) or {}
    report = shown.get(table) or await visit.call(reports.summarize, query | {"by": table})
    return spreadsheets.response(spreadsheets.of_report(report))
