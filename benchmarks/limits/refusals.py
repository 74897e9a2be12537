"""Goes just past each default limit, and checks the answer."""

import asyncio
import io
import json
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

import aiohttp

from benchmarks.limits.loads import MIB, http_head, open_http
from benchmarks.support import mails, smtp
from benchmarks.support.errors import BenchmarkError
from benchmarks.support.gateway import SECRET, Gateway
from benchmarks.support.posts import JSON
from benchmarks.support.stored import UUID

QUICK_SECONDS = 10  # with the steps that lead up to the limit, such as a hundred subtasks
_FILES = "SELECT string_agg(filename, ' ') FROM taskgate.attachments WHERE task_id = t.id"


def _filler(mebibytes: int) -> mails.Mail:
    return [(b"x" * 62 + b"\r\n") * (MIB // 64)] * mebibytes


async def _post(gateway: Gateway, path: str, body: Any) -> tuple[str, Any]:
    """The answer in one line, and its JSON."""
    headers = JSON | {"Authorization": f"Bearer {SECRET if path.startswith('/in/') else gateway.admin_key}"}
    data = json.dumps(body) if isinstance(body, dict) else body
    async with aiohttp.request("POST", gateway.url + path, data=data, headers=headers) as answer:
        value = await answer.json(content_type=None)
    retry = f" (Retry-After: {answer.headers['Retry-After']})" if "Retry-After" in answer.headers else ""
    return f"{answer.status} {value.get('detail', '')}{retry}", value


async def _send(gateway: Gateway, mail: mails.Mail) -> str:
    async with smtp.connect(gateway.smtp_port) as client:
        return await client.send(mail)


async def _kept_as(gateway: Gateway, column: str, mail: mails.Mail) -> str:
    """The reply's code, a column of the mail's task, and the names of its files."""
    reply = await _send(gateway, mail)
    query = f"""
        SELECT concat_ws(' ', {column}, ({_FILES}))
        FROM taskgate.tasks t WHERE id = (SELECT task_ids[1] FROM taskgate.deliveries WHERE id = ANY($1))
    """
    return " ".join([reply[:3], *(await gateway.value(query, UUID.findall(reply)) or reply).split()])


async def declared_body(gateway: Gateway) -> str:
    async with AsyncExitStack() as stack:
        reader, writer = await open_http(gateway, stack)
        writer.write(http_head(30 * MIB + 1))
        head, _, body = (await reader.readuntil(b"}")).decode().partition("\r\n\r\n")
    return f"{head.split()[1]} {json.loads(body)['detail']}"


async def streamed_body(gateway: Gateway) -> str:
    async def chunks() -> AsyncIterator[bytes]:
        for _ in range(31):
            yield b"x" * MIB

    return (await _post(gateway, "/in/bench", chunks()))[0]


async def declared_mail(gateway: Gateway) -> str:
    async with smtp.connect(gateway.smtp_port) as client:
        return await client.ask(f"{smtp.MAIL_FROM} SIZE={50 * MIB + 1}")


async def streamed_mail(gateway: Gateway) -> str:
    return await _send(gateway, _filler(51))


async def recipients(gateway: Gateway) -> str:
    async with smtp.connect(gateway.smtp_port) as client:
        return await client.ask(smtp.MAIL_FROM, *[smtp.RCPT_TO] * 101)


@asynccontextmanager
async def _nearly_full(gateway: Gateway) -> AsyncIterator[None]:
    """Unfinished bodies hold 220 of the 224 MiB that large input may have."""
    async with AsyncExitStack() as stack:
        for _ in range(10):
            _, writer = await open_http(gateway, stack)
            writer.write(http_head(30 * MIB) + b"x" * (22 * MIB))
        while await _bytes_in_flight(gateway) < 220 * MIB:
            await asyncio.sleep(0.1)
        yield


async def _bytes_in_flight(gateway: Gateway) -> float:
    headers = {"Authorization": f"Bearer {gateway.admin_key}"}
    async with aiohttp.request("GET", f"{gateway.url}/metrics", headers=headers) as answer:
        return float(re.findall(r"(?m)^taskgate_in_flight_bytes (\S+)", await answer.text())[0])


async def body_in_flight(gateway: Gateway) -> str:
    return (await _post(gateway, "/in/bench", io.BytesIO(b"x" * (5 * MIB))))[0]


async def mail_in_flight(gateway: Gateway) -> str:
    return await _send(gateway, _filler(5))


async def rate(gateway: Gateway) -> str:
    return [await _post(gateway, "/in/limited", {"subject": "An order"}) for _ in range(2)][-1][0]


async def json_depth(gateway: Gateway) -> str:
    return (await _post(gateway, "/in/bench", b'{"a":' * 201 + b"1" + b"}" * 201))[0]


async def _subtasks(gateway: Gateway, count: int, nested: bool) -> str:
    task = {"subject": "A step", "worker": "bench"}
    answer, parent = await _post(gateway, "/v1/tasks", task)
    for _ in range(count):
        answer, child = await _post(gateway, f"/v1/tasks/{parent['id']}/subtasks", task)
        parent = child if nested else parent
    return answer


async def delegation_depth(gateway: Gateway) -> str:
    return await _subtasks(gateway, 6, nested=True)


async def subtasks(gateway: Gateway) -> str:
    return await _subtasks(gateway, 101, nested=False)


async def mime_parts(gateway: Gateway) -> str:
    return await _kept_as(gateway, "body", [mails.head(), mails.multipart([b"\r\nHello"] * 1001)])


async def mime_depth(gateway: Gateway) -> str:
    levels = [b"Content-Type: multipart/mixed; boundary=b%dx\r\n\r\n--b%dx\r\n" % (n, n) for n in range(51)]
    return await _kept_as(gateway, "body", [mails.head(), *levels, b"\r\nHello\r\n"])


async def long_subject(gateway: Gateway) -> str:
    mail = mails.head().replace(b"Subject: ", b"Subject: " + b"x" * 600) + b"\r\nHello\r\n"
    return await _kept_as(gateway, "length(subject), 'characters'", [mail])


async def long_body(gateway: Gateway) -> str:
    return await _kept_as(gateway, "right(body, 60)", mails.plain_text(2 * MIB))


EXPECTED = {
    declared_body: r"413 .*http_body_bytes",
    streamed_body: r"413 .*http_body_bytes",
    declared_mail: r"552 .*size",
    streamed_mail: r"552 .*larger than",
    recipients: r"452 .*too many recipients",
    rate: r"503 .*rate limit.*Retry-After",
    json_depth: r"400 .*(deep|nest)",
    delegation_depth: r"422 .*delegation_depth",
    subtasks: r"422 .*limits.subtasks",
    mime_parts: r"250 .*1,000 parts.*\.eml",
    mime_depth: r"250 .*50 levels.*\.eml",
    long_subject: r"250 500 characters",
    long_body: r"250 .*Cut at 1 MiB.*\] full-text.txt",
}
WHEN_FULL = {body_in_flight: r"503 .*in_flight_bytes.*Retry-After", mail_in_flight: r"451 .*in_flight_bytes"}


async def try_each(gateway: Gateway, _: int) -> str:
    for attempt, expected in EXPECTED.items():
        await _check(gateway, attempt, expected)
    async with _nearly_full(gateway):
        for attempt, expected in WHEN_FULL.items():
            await _check(gateway, attempt, expected)
    return f"all {len(EXPECTED | WHEN_FULL)} answers are as expected"


async def _check(gateway: Gateway, attempt: Callable[[Gateway], Awaitable[str]], expected: str) -> None:
    name, start = attempt.__name__.replace("_", " "), time.perf_counter()
    answer = await attempt(gateway)
    elapsed = time.perf_counter() - start
    print(f"  {name:<18}{elapsed * 1000:>6.0f} ms  {answer}", flush=True)
    if not re.match(expected, answer) or elapsed > QUICK_SECONDS:
        raise BenchmarkError(f"{name}: the answer must match {expected!r} within {QUICK_SECONDS} s")
