"""Finds the deliveries that GitHub made while we were away, and takes them in. GitHub itself never retries."""

import asyncio
import json
from collections.abc import AsyncGenerator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from pydantic import AwareDatetime, BaseModel, ValidationError

from adapters.github.api import Api, Page, RateLimit
from adapters.github.config import GitHubConfig, account_of
from adapters.github.payloads import EVENTS
from gateway.adapter import Cursor, PermanentFailure, Poller, PollPort, Pulled, TemporaryFailure
from gateway.model import Request

OVERLAP = timedelta(hours=1)  # a delivery can be listed some time after it was made
LONGEST_WAIT = 3600


class _Listed(BaseModel):
    id: int
    guid: str
    event: str
    delivered_at: AwareDatetime


@dataclass(frozen=True, order=True)
class _Missed:
    at: datetime
    id: int
    hook: str
    guid: str
    event: str


class CatchUp(Poller):
    """Its cursor says for each hook up to when nothing is missing, which spares later rounds the older pages."""

    def __init__(self, config: GitHubConfig) -> None:
        super().__init__("catch-up", config.catch_up_seconds)
        self._config = config
        self._api = Api(config)

    async def poll(self, cursor: Cursor | None, port: PollPort) -> AsyncGenerator[Pulled, None]:
        self._port, cursor = port, cursor or {}
        missed: list[_Missed] = []
        reached: dict[str, datetime] = {}
        unlisted = []
        for hook in self._config.hooks:
            try:
                listed = await self._list(hook, datetime.fromisoformat(cursor[hook]) if hook in cursor else None)
            except (TemporaryFailure, PermanentFailure) as failure:
                unlisted.append(f"cannot list {hook}: {failure}")
                continue
            if listed:
                reached[hook] = max(one.delivered_at for one in listed)
                missed += await self._missing(hook, listed)
        if len(unlisted) == len(self._config.hooks):
            raise TemporaryFailure("; ".join(unlisted), self.seconds)
        for problem in unlisted:
            port.report(f"catch-up {problem}")
        now = max([datetime.now(UTC), *reached.values()])
        for delivery in sorted(missed):
            # A redelivery, and the same event on another hook, have the same GUID.
            if await port.known([delivery.guid]):
                continue
            if request := await self._fetch(delivery, is_old=delivery.at < now - OVERLAP):
                yield Pulled([request], cursor)
            else:
                reached[delivery.hook] = min(reached[delivery.hook], delivery.at)
        yield Pulled([], cursor | {hook: moment.isoformat() for hook, moment in reached.items()})

    async def _list(self, hook: str, complete_until: datetime | None) -> list[_Listed]:
        listed: list[_Listed] = []
        url: str | None = f"{hook}/deliveries?per_page=100"
        while url:
            page = await self._get(hook, url)
            listed += self._read_page(hook, page)
            if listed and complete_until and listed[-1].delivered_at < complete_until - OVERLAP:
                break
            url = page.next_url
        return listed

    def _read_page(self, hook: str, page: Page) -> list[_Listed]:
        if not isinstance(page.data, list):
            raise PermanentFailure("the answer is not a list of deliveries: check api_url")
        listed = []
        for entry in page.data:
            try:
                listed.append(_Listed.model_validate(entry))
            except ValidationError:
                self._port.report(f"catch-up cannot read an entry in the deliveries of {hook}")
        return listed

    async def _missing(self, hook: str, listed: list[_Listed]) -> list[_Missed]:
        """Whatever status GitHub noted: a 200 may have come from a proxy, and a timeout may have been stored."""
        known = await self._port.known([one.guid for one in listed])
        wanted = (one for one in listed if one.event in EVENTS and one.guid not in known)
        return [_Missed(one.delivered_at, one.id, hook, one.guid, one.event) for one in wanted]

    async def _fetch(self, missed: _Missed, is_old: bool) -> Request | None:
        """None if a later round must try it again."""
        try:
            return _as_request(missed, await self._get(missed.hook, f"{missed.hook}/deliveries/{missed.id}"), is_old)
        except (TemporaryFailure, PermanentFailure) as failure:
            self._port.report(f"catch-up cannot take delivery {missed.guid} of {missed.hook}: {failure}")
            return None

    async def _get(self, hook: str, url: str) -> Page:
        """Waits out rate limits in place, and tries twice, so that a hiccup does not upset the order."""
        failed_before = False
        while True:
            try:
                return await self._api.request(account_of(hook), "GET", url)
            except RateLimit as limit:
                self._port.report("catch-up is waiting for GitHub's rate limit")
                await asyncio.sleep(min(limit.retry_after or 1, LONGEST_WAIT))
            except TemporaryFailure:
                if failed_before:
                    raise
                failed_before = True
                await asyncio.sleep(1)


def _as_request(missed: _Missed, page: Page, is_old: bool) -> Request:
    headers = {"content-type": "application/json", "x-github-event": missed.event, "x-github-delivery": missed.guid}
    match page.data:
        case {"request": {"payload": {"payload": str(text)} | str(text)}}:  # a hook that sends forms
            return Request(text.encode(errors="replace"), headers)
        case {"request": {"payload": dict(payload)}}:
            return Request(json.dumps(payload).encode(), headers)
        case {"request": _} if is_old:  # no payload will come now. A failed delivery shows that the event was missed
            return Request(b"", headers)
    raise PermanentFailure("GitHub has not kept its payload")
