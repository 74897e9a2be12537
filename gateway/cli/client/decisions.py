"""The commands of `taskgate tasks` that decide what becomes of a task or its result."""

from http import HTTPStatus
from typing import Annotated
from uuid import UUID

import typer

from gateway.cli import options
from gateway.cli.client import replies
from gateway.cli.client.output import ask, print_answer
from gateway.cli.client.task_ids import TaskId, task_to_decide
from gateway.cli.client.task_views import (
    id_and_number,
    print_result,
    print_state,
)
from gateway.client import ApiError, Client
from gateway.errors import Conflict
from gateway.model import Result, Status, Task
from gateway.text import one_line, printable

REVIEW = (Status.PENDING_APPROVAL, Status.IN_REVIEW)
ResultId = Annotated[
    UUID | None, typer.Option("--result", metavar="ID", help="The result that you read. By default, the present one.")
]
Note = Annotated[str, typer.Option("--note", "-m", help="For the worker and the history.")]
OptionalNote = Annotated[str | None, typer.Option("--note", "-m", help="For the history.")]


def approve(
    task_id: TaskId,
    result: ResultId = None,
    reply: Annotated[str | None, typer.Option(help="Replaces the worker's; an empty one sends nothing.")] = None,
    to: replies.Addresses = None,
    cc: replies.Addresses = None,
    acknowledge_newer: Annotated[
        bool, typer.Option("--acknowledge-newer", help="Although input or a reply came after the worker looked.")
    ] = False,
    answers_newer: Annotated[
        bool, typer.Option("--answers-newer", help="Also open no follow-up for the input up to --seen-seq.")
    ] = False,
    seen_seq: options.SeenSeq = None,
    undo_seconds: Annotated[float | None, typer.Option(help="Send nothing for this long: see `unapprove`.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Approve a task's result."""
    task = task_to_decide(task_id, "approve", *REVIEW)
    result_id = result or _waiting_result(task).id
    if in_review(task) and task.result and task.result.newer_input and not (acknowledge_newer or answers_newer):
        raise Conflict(
            "a message came, or the request was edited, deleted or closed, after the worker last looked: "
            f"read it with `taskgate tasks show {task_id}`, then revise, or approve with --acknowledge-newer"
        )
    if not acknowledge_newer and seen_seq is None:
        _require_unanswered(task)
    approved = ask(
        Client.approve, task_id, result_id, reply, acknowledge_newer, seen_seq, undo_seconds, to, cc, answers_newer
    )
    if approved.result and not as_json and (not result or reply is not None):
        print_result(approved.result)
        print()
    print_state(approved, as_json)


def unapprove(task_id: TaskId, as_json: options.AsJson = False) -> None:
    """Take an approval back, unless its action or reply has begun."""
    print_state(ask(Client.unapprove, task_id), as_json)


def reject(
    task_id: TaskId,
    note: Note,
    result: ResultId = None,
    seen_seq: options.SeenSeq = None,
    as_json: options.AsJson = False,
) -> None:
    """Reject a result. That ends a proposal, and sends an external task back."""
    task = task_to_decide(task_id, "reject", *REVIEW)
    result_id = result or _present_result(task, as_json)
    print_state(ask(Client.reject, task_id, result_id, note, seen_seq), as_json)


def revise(
    task_id: TaskId,
    note: Note,
    result: ResultId = None,
    seen_seq: options.SeenSeq = None,
    as_json: options.AsJson = False,
) -> None:
    """Send a result back to its worker."""
    task = task_to_decide(task_id, "revise", *REVIEW)
    result_id = result or _present_result(task, as_json)
    print_state(ask(Client.revise, task_id, result_id, note, seen_seq), as_json)


def cancel(
    task_id: TaskId,
    reason: Annotated[str | None, typer.Option("--reason", "--note", "-m")] = None,
    seen_seq: options.SeenSeq = None,
    as_json: options.AsJson = False,
) -> None:
    """Cancel a task and its open subtasks."""
    print_state(ask(Client.cancel, task_id, reason, seen_seq), as_json)


def retry(
    task_id: TaskId,
    subtasks: Annotated[bool, typer.Option("--subtasks", help="Its subtasks that failed or timed out.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Try a failed, timed-out or cancelled task again. For spam, this also unblocks its sender."""
    if subtasks:
        failed = _failed_subtasks(task_id)
        if not failed:
            raise Conflict("none of the task's subtasks has failed or timed out")
        answer = ask(Client.retry_subtasks, task_id, [each.id for each in failed])
        print_answer(answer, as_json, "\n".join(f"{id_and_number(each)} is tried again." for each in failed))
        return
    try:
        print_state(ask(Client.retry, task_id), as_json)
    except ApiError as error:
        failed = _failed_subtasks(task_id) if error.status == HTTPStatus.CONFLICT else []
        if not failed or ask(Client.task, task_id).phase not in ("queued", "processing", "finalizing"):
            raise
        named = ", ".join(f'"{one_line(printable(each.subject), 80)}" ({each.id})' for each in failed)
        command = f"taskgate tasks retry {failed[0].number} --subtasks"
        raise Conflict(f"{error}. Of its subtasks, {named} failed: to try again, run `{command}`") from None


def complete(
    task_id: TaskId, note: OptionalNote = None, seen_seq: options.SeenSeq = None, as_json: options.AsJson = False
) -> None:
    """Say that a person has dealt with a task. Messages that nobody has read open a follow-up."""
    print_state(ask(Client.complete, task_id, note, seen_seq), as_json)


def unblock(
    task_id: TaskId, note: OptionalNote = None, seen_seq: options.SeenSeq = None, as_json: options.AsJson = False
) -> None:
    """Send a blocked task back to its worker."""
    task_to_decide(task_id, "unblock", Status.BLOCKED)
    print_state(ask(Client.unblock, task_id, note, seen_seq), as_json)


def _failed_subtasks(task_id: UUID) -> list[Task]:
    return [each for each in ask(Client.subtasks, task_id).items if each.status in (Status.FAILED, Status.TIMED_OUT)]


def in_review(task: Task) -> bool:
    return task.status in REVIEW


def _require_unanswered(task: Task) -> None:
    """The API lets such an approval pass, and the requester would get both answers."""
    if not (task.result and in_review(task)):
        return
    for update in ask(Client.updates, task.id):
        is_answer = update.is_reply and not update.aside and update.reply_status != "failed"
        if is_answer and update.seq > task.result.seen_seq:
            raise Conflict(
                f"{printable(update.author.name)} sent a reply after the worker last looked, as update {update.seq}: "
                f"read it with `taskgate tasks show {task.id}`, then approve with --acknowledge-newer to send this too"
            )


def _waiting_result(task: Task) -> Result:
    if not (task.result and in_review(task)):
        raise Conflict(f"the task is {task.status}, so no result is waiting for a decision")
    return task.result


def _present_result(task: Task, as_json: bool) -> UUID:
    """Prints the result too, since the person did not say which one they had read. With --json, the answer holds it."""
    result = _waiting_result(task)
    if not as_json:
        print_result(result)
        print()
    return result.id
