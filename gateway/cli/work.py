"""`taskgate work` and `taskgate mcp`."""

import asyncio
import signal
from http import HTTPStatus
from importlib.util import find_spec
from typing import Annotated

from typer import Argument, Option

from gateway.cli.output import ask
from gateway.client import ApiError, Client
from gateway.client.runner import Runner
from gateway.errors import ConfigError

Worker = Annotated[
    str | None, Option(metavar="NAME", help="Whose tasks to take, with an admin key and several workers.")
]


def work(
    command: Annotated[list[str], Argument(metavar="-- COMMAND...", show_default=False)],
    worker: Worker = None,
    concurrency: Annotated[int, Option(min=1, help="How many tasks to work on at a time.")] = 1,
    once: Annotated[bool, Option("--once", help="Do one task, if one is waiting, and exit.")] = False,
    timeout: Annotated[float, Option(min=0, metavar="SECONDS", help="For each run; 0 for no limit.")] = 3600,
    reply: Annotated[bool, Option("--reply", help="Propose the output as the reply to the sender.")] = False,
) -> None:
    """Run a command for each task: the brief is its input, and its output is the result."""

    async def run(client: Client) -> None:
        stop = asyncio.Event()
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                asyncio.get_running_loop().add_signal_handler(number, stop.set)
        await Runner(client, command, worker, concurrency, once, timeout or None, reply).run(stop)

    try:
        ask(run)
    except ApiError as error:
        if error.status == HTTPStatus.UNPROCESSABLE_ENTITY and not worker:
            raise ConfigError(f"{error} (with --worker NAME)") from None
        raise


def mcp(
    worker: Worker = None,
    idle: Annotated[
        float, Option(min=1, metavar="SECONDS", help="Stop renewing a task's lease after this long with no tool call.")
    ] = 1800,
) -> None:
    """Let an MCP agent work on tasks, over stdio."""
    if not find_spec("mcp"):
        raise ConfigError("this command needs the mcp extra: in Taskgate's folder, run `pip install '.[mcp]'`")
    from gateway.client.mcp_server import mcp_server

    async def serve(client: Client) -> None:
        async with mcp_server(client, worker, idle) as server:
            await server.run_stdio_async()

    ask(serve)
