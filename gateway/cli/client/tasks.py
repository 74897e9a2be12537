"""`taskgate tasks`: the commands that read or make a task, and the list of all the others."""

import sys
from contextlib import suppress
from http import HTTPStatus
from typing import Annotated, Literal
from uuid import UUID

import typer

from gateway.cli import options
from gateway.cli.client import decisions, messages, replies, runs, snoozing, triage, writing
from gateway.cli.client.output import ask, print_answer, print_csv, print_json, print_page
from gateway.cli.client.task_ids import TaskId, task_option
from gateway.cli.client.task_views import (
    Tree,
    id_and_number,
    print_result,
    print_state,
    print_task,
    print_tree,
    print_update,
    time_left,
    title,
)
from gateway.cli.client.unknown_names import unknown_name
from gateway.client import ApiError, Client
from gateway.client.api import read_answer
from gateway.model import Priority, Status, Task
from gateway.schemas import total_usage
from gateway.text import printable

app = typer.Typer()


@app.callback()
@app.command("list")
def list_tasks(
    source: options.Filter = None,
    source_name: options.Filter = None,
    external_id: options.Filter = None,
    number: options.Filter = None,
    conversation_id: options.Filter = None,
    status: options.Filter = None,
    worker: options.Filter = None,
    label: options.Filter = None,
    owner: options.Filter = None,
    unowned: Annotated[bool, typer.Option("--unowned", help="Only those that are nobody's.")] = False,
    snoozed: Annotated[
        bool | None, typer.Option("--snoozed/--awake", help="Only those that are snoozed, or are not.")
    ] = None,
    unanswered: Annotated[bool, typer.Option("--unanswered", help="Only those that wait for an answer.")] = False,
    sort: Annotated[
        Literal["newest", "due"] | None, typer.Option(case_sensitive=False, help="By default, the newest come first.")
    ] = None,
    author: options.Filter = None,
    addressed_to: options.Filter = None,
    skipped_review: Annotated[
        bool, typer.Option("--skipped-review", help="Only those that no person approved.")
    ] = False,
    created_after: Annotated[str | None, typer.Option(metavar="DATE")] = None,
    created_before: Annotated[str | None, typer.Option(metavar="DATE")] = None,
    updated_after: Annotated[str | None, typer.Option(metavar="DATE")] = None,
    search: Annotated[list[str] | None, typer.Option("--search", "-q")] = None,
    limit: options.Limit = 50,
    cursor: options.Cursor = None,
    as_json: options.AsJson = False,
    as_csv: options.AsCsv = False,
) -> None:
    """List tasks, newest first."""
    filters: dict[str, object] = {
        "source": source,
        "source_name": source_name,
        "external_id": external_id,
        "number": number,
        "conversation_id": conversation_id,
        "status": status,
    }
    filters |= {"worker": worker, "label": label, "owner": owner, "owned": False if unowned else None, "author": author}
    filters |= {"created_after": created_after, "created_before": created_before, "updated_after": updated_after}
    filters |= {"unanswered": unanswered or None, "sort": sort}
    filters |= {"addressed_to": addressed_to, "skipped_review": skipped_review or None}
    filters |= {"snoozed": snoozed, "q": search, "limit": limit, "cursor": cursor}
    if as_csv:
        print_csv("/v1/tasks", filters)
        return
    page = ask(Client.tasks, **filters)
    if page.search_incomplete:
        print("This search has not read every task. Try again when the index has caught up.", file=sys.stderr)
    rows: list[list[object]] = [
        [
            task.id,
            f"#{task.number}",
            task.created_at,
            task.source_name,
            task.status,
            task.priority,
            task.worker,
            title(task),
        ]
        for task in page.items
    ]
    headings = ["ID", "NUMBER", "CREATED", "SOURCE", "STATUS", "PRIORITY", "WORKER", "REQUESTER: SUBJECT"]
    if any(task.reply_due_at for task in page.items):
        headings.insert(-1, "ANSWER DUE")
        for row, task in zip(rows, page.items, strict=True):
            row.insert(-1, time_left(task))
    if_empty = "No tasks found. `taskgate send SOURCE` sends a sample; `taskgate deliveries` shows what has arrived."
    if source:  # The column SOURCE shows a name, so people type one here.
        if_empty = "No tasks found. --source takes a type, such as email or webhook. For a name, use --source-name."
    if not page.items and not as_json:
        unknown = unknown_name("worker", worker) or unknown_name("source", source_name)
        if_empty = f"No tasks found. {unknown}" if unknown else if_empty
    print_page(page, as_json, headings, rows, if_empty)


@app.command()
def show(task_id: TaskId, as_json: options.AsJson = False) -> None:
    """Show a task with its history, subtasks and result."""
    task = ask(Client.task, task_id)
    if as_json:
        print_json(task)
        return
    print_task(task, _kept_task(task))
    updates = ask(Client.updates, task_id)
    for update in updates:
        print_update(update)
    if task.follows_id:
        print(f"\nThis is a follow-up. For the whole conversation: taskgate tasks messages {task.number}")
    _show_subtasks(task)
    if task.result:
        print()
        print_result(task.result)
    if task.result and decisions.in_review(task):
        print(f"\nTo approve: taskgate tasks approve {task.id} --result {task.result.id} --seen-seq {updates[-1].seq}")


@app.command()
def tree(task_id: TaskId, as_json: options.AsJson = False) -> None:
    """Draw a task and all its subtasks, with what their runs used and cost."""
    task = ask(Client.task, task_id)
    whole = ask(_tree, task)
    if as_json:
        print_json(whole)
    else:
        print_tree(whole)


@app.command()
def create(
    subject: str,
    body: str | None = None,
    worker: str | None = None,
    priority: Annotated[Priority | None, typer.Option(case_sensitive=False)] = None,
    label: Annotated[list[str] | None, typer.Option(help="May be repeated.")] = None,
    attach: options.Files = None,
    external_id: str | None = None,
    timeout_seconds: float | None = None,
    parent: Annotated[UUID | None, task_option("Make it a subtask of this task.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Create a task."""
    fields = {
        "subject": subject,
        "body": body,
        "worker": worker,
        "priority": priority,
        "labels": label,
        "attachments": [options.attachment(path) for path in attach or []],
        "external_id": external_id,
        "timeout_seconds": timeout_seconds,
    }
    path = f"/v1/tasks/{parent}/subtasks" if parent else "/v1/tasks"
    print_state(read_answer(Task, ask(Client.request, "POST", path, fields)), as_json)


@app.command()
def assign(task_id: TaskId, worker: str, as_json: options.AsJson = False) -> None:
    """Give a task to a worker."""
    print_state(ask(Client.assign, task_id, worker), as_json)


@app.command("note")
def add_note(task_id: TaskId, text: str, as_json: options.AsJson = False) -> None:
    """Add a note, which the worker sees at its next claim."""
    print_state(ask(Client.add_note, task_id, text), as_json)


@app.command()
def erase(task_id: TaskId, yes: options.Yes = False, as_json: options.AsJson = False) -> None:
    """Erase a task with its subtasks, files and raw input, for good."""
    task = ask(Client.task, task_id)
    if not yes:
        typer.confirm(
            f'Erase #{task.number} "{printable(task.subject)}" with its subtasks, files and raw input?',
            abort=True,
            err=True,
        )
    ask(Client.erase, task_id)
    print_answer({"id": task_id, "erased": True}, as_json, f"{id_and_number(task)} is erased.")


for decision in (
    decisions.approve,
    decisions.unapprove,
    decisions.reject,
    decisions.revise,
    decisions.cancel,
    decisions.retry,
    decisions.complete,
    decisions.unblock,
):
    app.command()(decision)
app.command("messages")(messages.list_messages)
app.command()(replies.reply)
app.command()(writing.forward)
app.command("replies")(replies.list_replies)
app.command("stop-reply")(replies.stop_reply)
app.command("retry-reply")(replies.retry_reply)
app.command("runs")(runs.list_runs)
for command in (runs.log, triage.edit, snoozing.snooze, snoozing.unsnooze, triage.merge, triage.unmerge, triage.spam):
    app.command()(command)


def _kept_task(task: Task) -> Task | None:
    with suppress(ApiError):  # This key may not be allowed to read it.
        return ask(Client.task, task.merged_into) if task.merged_into else None
    return None


def _show_subtasks(task: Task) -> None:
    try:
        whole = ask(_tree, task)
    except ApiError as error:
        if error.status == HTTPStatus.FORBIDDEN:  # a submitter sees its task, but not how it was divided
            return
        raise
    if whole.subtasks:
        print("\nSubtasks:")
        print_tree(whole)


async def _tree(client: Client, task: Task) -> Tree:
    oldest_first = reversed((await client.subtasks(task.id)).items)
    subtasks = [await _tree(client, subtask) for subtask in oldest_first]
    own = [run.usage for run in await client.runs(task.id) if run.usage] if task.last_run_at else []
    updates = await client.updates(task.id) if task.status == Status.BLOCKED else []
    return Tree(
        **dict(task),
        question=next((each.body for each in reversed(updates) if each.status == Status.BLOCKED), None),
        subtasks=subtasks,
        usage=total_usage(own),
        total_usage=total_usage([*own, *(subtask.total_usage for subtask in subtasks)]),
        runs_without_cost=sum(used.cost is None for used in own) + sum(each.runs_without_cost for each in subtasks),
    )
