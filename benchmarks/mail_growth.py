"""Shows that reading a mail takes time and memory in step with its size, whatever makes it large."""

import base64
import multiprocessing
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from adapters.email import EmailAdapter
from benchmarks.support.mails import multipart
from benchmarks.support.memory import high_water_mib
from benchmarks.support.rounds import Options
from gateway.adapter.conformance import NOW, example_adapter

HEAD = b"From: ana@example.org\r\nTo: help@example.com\r\n"
HTML = HEAD + b"Content-Type: text/html\r\n\r\n"


def _with_file(megabytes: int) -> bytes:
    encoded = base64.encodebytes(bytes(megabytes * 730_000)).replace(b"\n", b"\r\n")
    return HEAD + multipart(
        [b"\r\nHello", b"Content-Type: image/png\r\nContent-Transfer-Encoding: base64\r\n\r\n" + encoded]
    )


SHAPES: dict[str, tuple[int, Callable[[int], bytes]]] = {
    "MB of file": (5, _with_file),
    "MB of text": (5, lambda n: HEAD + b"\r\n" + (b"word " * 15 + b"end\r\n") * 12_500 * n),
    "blank lines": (50_000, lambda n: HEAD + b"\r\nHello" + b"\r\n" * n + b"Bye"),
    "quote depth": (50_000, lambda n: HEAD + b"\r\nHello\r\n" + (b">" * n + b" Earlier\r\n") * 10),
    "parts": (100, lambda n: HEAD + multipart([b"\r\nHello"] * n)),
    "headers": (10_000, lambda n: b"X-Note: hello\r\n" * n + HEAD + b"\r\nHello"),
    "encoded words": (5000, lambda n: HEAD + b"Subject:" + b" =?utf-8?q?a?=\r\n" * n + b"\r\nHello"),
    "parameters": (5000, lambda n: HEAD + b"Content-Type: text/plain" + b'; a=";"' * n + b"\r\n\r\nHello"),
    "addresses": (2000, lambda n: HEAD + b"Cc: all:" + b"a@example.org," * n + b";\r\n\r\nHello"),
    "HTML quote depth": (2000, lambda n: HTML + b"<blockquote>Hello" * n),
    "HTML lines": (2000, lambda n: HTML + b"<div>Hello <a href='https://example.org'>you</a></div>" * n),
    "HTML rows": (1000, lambda n: HTML + b"<table>" + b"<tr><td>Pens<td>4" * n),
}


def _measure(path: Path) -> tuple[float, float]:
    """Seconds of CPU, and the peak of the whole process in MB."""
    adapter = example_adapter(EmailAdapter, "email")
    adapter.normalize(adapter.sample(None, NOW))
    request = adapter.sample(path.read_bytes(), NOW)
    start = time.process_time()
    adapter.normalize(request)
    seconds = time.process_time() - start
    # getrusage would report the peak of the parent, which made the mail.
    return seconds, high_water_mib(os.getpid())


async def run(options: Options) -> None:
    print(f"{'':<28}{'CPU ms':>8}{'at 10x':>8}{'ratio':>7}{'peak MB':>9}{'at 10x':>8}")
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload([__name__])
    with tempfile.TemporaryDirectory() as folder, processes.Pool(1, maxtasksperchild=1) as pool:
        path = Path(folder, "mail.eml")
        for name, (count, build) in SHAPES.items():
            results = []
            for size in (count, 10 * count):
                path.write_bytes(build(size))
                results.append(min(pool.apply(_measure, [path]) for _ in range(options.rounds)))
            (small, low), (large, high) = results
            label = f"{count:,} {name}"
            print(f"{label:<28}{small * 1000:>8.1f}{large * 1000:>8.1f}{large / small:>7.1f}{low:>9.0f}{high:>8.0f}")
