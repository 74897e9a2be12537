"""Loads that could exhaust the gateway. Each runs to its end and says what happened."""

import asyncio
import random
import time
from collections.abc import Callable
from contextlib import AsyncExitStack
from functools import partial
from urllib.parse import urlsplit

from benchmarks.support import mails, smtp
from benchmarks.support.errors import BenchmarkError
from benchmarks.support.gateway import SECRET, Gateway
from benchmarks.support.posts import webhook_post
from benchmarks.support.processes import HOST
from benchmarks.support.stored import check_stored
from benchmarks.support.wrk import Load

KIB, MIB = 1024, 1024 * 1024
HUGE_MAILS = 20
SLOW_CONNECTIONS = 1000
FLOOD_CONNECTIONS = 500


async def huge_mails(make_mail: Callable[[int], mails.Mail], gateway: Gateway, _: int) -> str:
    batch, start = [make_mail(50 * MIB) for _ in range(HUGE_MAILS)], time.monotonic()
    replies = await asyncio.gather(*(_send_until_taken(gateway, mail, seed) for seed, mail in enumerate(batch)))
    elapsed = time.monotonic() - start
    await check_stored(gateway, "mail", [own[-1] for own in replies])
    whole = "SELECT count(*) FROM taskgate.attachments WHERE size > $1 AND filename IN ('invoice.pdf', 'full-text.txt')"
    if (read := await gateway.value(whole, 35 * MIB)) != HUGE_MAILS:
        raise BenchmarkError(f"only {read} of {HUGE_MAILS} mails were read in full")
    return f"all stored in {elapsed:.0f} s, after {sum(map(len, replies)) - HUGE_MAILS} answers of 451"


async def _send_until_taken(gateway: Gateway, mail: mails.Mail, seed: int) -> list[str]:
    replies, chance = [], random.Random(seed)
    while True:
        async with smtp.connect(gateway.smtp_port) as client:
            replies.append(await client.send(mail))
        if not replies[-1].startswith("451"):
            return replies
        await asyncio.sleep(chance.uniform(1, 8))


async def open_http(gateway: Gateway, stack: AsyncExitStack) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    reader, writer = await asyncio.open_connection(HOST, urlsplit(gateway.url).port)
    stack.callback(writer.close)
    return reader, writer


def http_head(length: int) -> bytes:
    headers = f"Host: {HOST}\r\nAuthorization: Bearer {SECRET}\r\nContent-Length: {length}\r\n"
    return f"POST /in/bench HTTP/1.1\r\n{headers}\r\n".encode()


async def slow_connections(head_start: int | None, gateway: Gateway, seconds: int) -> str:
    """Each sends `head_start` bytes of a body, then a byte a second. With None, they are idle."""
    async with AsyncExitStack() as stack:
        pairs = await asyncio.gather(*(_start_slowly(gateway, stack, head_start) for _ in range(SLOW_CONNECTIONS)))
        dripping = [writer for pair in pairs for writer in pair]
        for _ in range(seconds):
            dripping = [writer for writer in dripping if not writer.is_closing()]
            for writer in dripping:
                writer.write(b"x")
            await asyncio.sleep(1)
    return f"held for {seconds} s"


async def _start_slowly(gateway: Gateway, stack: AsyncExitStack, head_start: int | None) -> list[asyncio.StreamWriter]:
    """Opens a connection to each port, and returns those that are part-way through a body."""
    _, http = await open_http(gateway, stack)
    mail = await stack.enter_async_context(smtp.connect(gateway.smtp_port))
    if head_start is None:
        return []
    await mail.ask(smtp.MAIL_FROM, smtp.RCPT_TO, "DATA")
    http.write(http_head(MIB) + b"x" * head_start)
    mail.writer.write(b"x" * head_start)
    return [http, mail.writer]


async def webhook_flood(size: int, gateway: Gateway, seconds: int) -> str:
    # Large bodies repeat, or they would fill the disk before the flood began. A duplicate is read and stored too.
    load = Load(f"{gateway.url}/in/signed", FLOOD_CONNECTIONS, partial(webhook_post, size), repeats=size > KIB)
    return f"{(await load.measure(seconds)).per_second:.0f} taken a second"


async def mail_flood(size: int, gateway: Gateway, seconds: int) -> str:
    load = smtp.MailLoad(gateway.smtp_port, FLOOD_CONNECTIONS, partial(mails.with_file, size))
    result = await load.measure(seconds)
    await check_stored(gateway, "mail", load.answers)
    return f"{result.per_second:.0f} taken a second"


LOADS = {
    "twenty 50 MiB mails with a file": partial(huge_mails, mails.with_file),
    "twenty 50 MiB mails of plain text": partial(huge_mails, mails.plain_text),
    # One such character makes Python keep the whole text at four bytes a character.
    "the same, with an emoji": partial(huge_mails, partial(mails.plain_text, first_line="The log \N{FIRE}")),
    "1,000 idle connections on each port": partial(slow_connections, None),
    "1,000 dripping connections on each port": partial(slow_connections, 0),
    "the same, after 300 KiB each": partial(slow_connections, 300 * KIB),
    "1 KB webhooks on 500 connections": partial(webhook_flood, KIB),
    "100 KB webhooks on 500 connections": partial(webhook_flood, 100 * KIB),
    "5 KB mails on 500 connections": partial(mail_flood, 5 * KIB),
    "100 KB mails on 500 connections": partial(mail_flood, 100 * KIB),
}
