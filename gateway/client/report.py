"""What a command's run amounts to, and telling the gateway."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any
from uuid import UUID, uuid4

from pydantic import ConfigDict, ValidationError

from gateway.adapter import decode_text
from gateway.client.lease import LeaseKeeper
from gateway.client.process import Ended
from gateway.errors import TaskgateError
from gateway.model import Body, Link, NewTask, Task
from gateway.schemas import NullIsEmpty
from gateway.text import one_line

RESULT_BYTES = 30 * 1024 * 1024


class RunFailed(TaskgateError):
    """The message becomes the task's error."""


class Report(Body):
    """The file that `TASKGATE_RESULT` names."""

    # A mistyped `blocked` would otherwise submit unfinished work.
    model_config = ConfigDict(extra="forbid")

    summary: str | None = None
    content: str | None = None
    reply: str | None = None
    action: Any = None
    links: Annotated[list[Link], NullIsEmpty] = []
    based_on: Annotated[list[UUID], NullIsEmpty] = []
    blocked: str | None = None
    subtasks: Annotated[list[NewTask], NullIsEmpty] = []


def read_report(ended: Ended, result_file: Path, output_is_reply: bool) -> Report:
    if ended.status != 0:
        raise RunFailed(f"The command {_how_it_failed(ended.status)}.\n{ended.stderr.strip()}".strip())
    report, output = _parse(result_file), ended.stdout.lstrip("\n").rstrip()
    if report.blocked and report.subtasks:
        raise RunFailed("TASKGATE_RESULT: give `blocked` or `subtasks`, not both")
    report.content = report.content or output or None
    if output_is_reply and report.reply is None:
        report.reply = output or None
    first_line = (report.content or report.reply or "").strip().partition("\n")[0]
    report.summary = report.summary or one_line(first_line, 200) or "The command printed nothing."
    return report


def _how_it_failed(status: int | None) -> str:
    if status is None:
        return "was stopped at its time limit"
    return f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"


def _parse(path: Path) -> Report:
    if not path.is_file():
        return Report()
    if path.stat().st_size > RESULT_BYTES:
        raise RunFailed("TASKGATE_RESULT: the file is larger than 30 MiB")
    try:
        return Report.model_validate_json(decode_text(path.read_bytes(), "utf-8").strip() or "{}")
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc'])) or 'the file'}: {fault['msg']}" for fault in error.errors()[:5])
        raise RunFailed(f"TASKGATE_RESULT: {'; '.join(faults)}") from None


async def send_report(keeper: LeaseKeeper, report: Report) -> Task:
    client, claim = keeper.client, keeper.claim
    if report.blocked:
        return await keeper.patiently(partial(client.block, claim, report.blocked))
    if not report.subtasks:
        return await keeper.patiently(
            partial(client.submit, claim, **report.model_dump(exclude={"blocked", "subtasks"}))
        )
    for subtask in report.subtasks:
        await keeper.patiently(partial(client.delegate, claim, idempotency_key=str(uuid4()), **dict(subtask)))
    if report.content:  # the next run reads it in its brief
        await keeper.patiently(partial(client.progress, claim, report.content))
    return await keeper.patiently(partial(client.wait, claim))
