"""`taskgate tasks`."""

import textwrap
from typing import Annotated
from uuid import UUID

import typer

from gateway.cli import options
from gateway.cli.output import ask, print_fields, print_json, print_table
from gateway.model import Attachment, Author, Task, Update
from gateway.text import printable

app = typer.Typer(invoke_without_command=True, rich_markup_mode=None)


@app.callback()
@app.command("list")
def list_tasks(
    context: typer.Context,
    source: str | None = None,
    source_name: str | None = None,
    external_id: str | None = None,
    status: str | None = None,
    worker: str | None = None,
    search: Annotated[str | None, typer.Option("--search", "-q")] = None,
    limit: options.Limit = 50,
    cursor: options.Cursor = None,
    as_json: options.AsJson = False,
) -> None:
    """List tasks, newest first, or act on one."""
    if context.invoked_subcommand:
        return
    filters = {"source": source, "source_name": source_name, "external_id": external_id, "status": status}
    page = ask(lambda client: client.tasks(**filters, worker=worker, q=search, limit=limit, cursor=cursor))
    if as_json:
        print_json(page)
    elif page.items:
        rows = (
            (task.id, task.created_at, task.source_name, task.status, task.priority, _title(task))
            for task in page.items
        )
        print_table(["ID", "CREATED", "SOURCE", "STATUS", "PRIORITY", "SUBJECT"], rows, page.next_cursor)
    else:
        print("No tasks found. `taskgate send SOURCE` sends a sample; `taskgate deliveries` shows what has arrived.")


@app.command()
def show(task_id: UUID, as_json: options.AsJson = False) -> None:
    """Show a task and its history."""
    task = ask(lambda client: client.task(task_id))
    if as_json:
        print_json(task)
        return
    print_fields(
        subject=task.subject,
        status=task.status,
        worker=task.worker,
        priority=task.priority,
        source=task.source_name,
        author=_who(task.author),
        external_id=task.external_id,
        url=task.url,
        labels=task.labels,
        parent=task.parent_id,
        follows=task.follows_id,
        error=task.error and task.error.message,
    )
    print()
    _print_text(task.body, task.attachments)
    for update in ask(lambda client: client.updates(task_id)):
        _print_update(update)


def _title(task: Task) -> str:
    count = len(task.attachments)
    return task.subject + (f" ({count} file{'s' * (count > 1)})" if count else "")


def _who(author: Author) -> str:
    name = author.name if author.name.lower() == author.id.removeprefix("key:") else f"{author.name} <{author.id}>"
    return name + ("" if author.trusted else ", untrusted")


def _print_update(update: Update) -> None:
    print(f"\n{update.created_at.astimezone():%b %d %H:%M} {update.status or update.kind}, by {_who(update.author)}")
    _print_text(update.unquoted, update.attachments)


def _print_text(text: str, attachments: list[Attachment]) -> None:
    if text.strip():
        print(textwrap.indent(printable(text).strip("\n"), "    "))
    for file in attachments:
        state = f"{file.size} bytes" if file.status == "stored" else file.error or file.status
        print(printable(f"  File: {file.filename} ({state}) {file.id}"))
