"""`taskgate deliveries`."""

import sys
from typing import Annotated
from uuid import UUID

import typer

from gateway.cli import options
from gateway.cli.output import ask, print_fields, print_json, print_table
from gateway.client import ApiError, Client
from gateway.model import Delivery, Receipt, Task
from gateway.text import printable

app = typer.Typer(invoke_without_command=True, rich_markup_mode=None)
SourceName = Annotated[list[str] | None, typer.Option("--source-name", "--source")]


@app.callback()
@app.command("list")
def list_deliveries(
    context: typer.Context,
    source_name: SourceName = None,
    outcome: options.Filter = None,
    search: Annotated[
        list[str] | None, typer.Option("--search", "-q", help="In sender, subject and external id.")
    ] = None,
    limit: options.Limit = 50,
    cursor: options.Cursor = None,
    as_json: options.AsJson = False,
) -> None:
    """List everything received and what became of it, newest first."""
    if context.invoked_subcommand:
        return
    filters = {"source_name": source_name, "outcome": outcome, "q": search, "limit": limit, "cursor": cursor}
    page = ask(lambda client: client.deliveries(**filters))
    if as_json:
        print_json(page)
    elif page.items:
        rows = ((each.id, each.received_at, each.source_name, each.outcome, _about(each)) for each in page.items)
        print_table(["ID", "RECEIVED", "SOURCE", "OUTCOME", "SUBJECT AND REASON"], rows, page.next_cursor)
    else:
        print("No deliveries found. Refused input is not stored: `taskgate sources` shows what was refused, and why.")


@app.command()
def show(delivery_id: UUID, as_json: options.AsJson = False) -> None:
    """Show one delivery."""
    delivery = ask(lambda client: client.delivery(delivery_id))
    if as_json:
        print_json(delivery)
    else:
        print_fields(**delivery.model_dump())


@app.command()
def raw(delivery_id: UUID) -> None:
    """Write a delivery's bytes, exactly as they were received."""
    sys.stdout.buffer.write(ask(lambda client: client.raw(delivery_id)))


@app.command()
def replay(
    delivery_ids: Annotated[list[UUID] | None, typer.Argument()] = None,
    failed: Annotated[bool, typer.Option("--failed", help="All that failed and have not been replayed since.")] = False,
    source_name: SourceName = None,
    as_json: options.AsJson = False,
) -> None:
    """Run deliveries through the gateway's present config, oldest first."""
    if bool(delivery_ids) == failed:
        raise typer.BadParameter("give deliveries' ids, or else --failed")

    async def replay_all(client: Client) -> dict[UUID, Receipt | ApiError]:
        chosen = delivery_ids or await _failed(client, source_name)
        replayed = {each: await _replay(client, each) for each in chosen}
        await _tell_of_later_input(client, replayed)
        return replayed

    results = ask(replay_all)
    rows = [
        {"id": each, "outcome": "failed", "task_ids": [], "reason": str(result)}
        if isinstance(result, ApiError)
        else {"id": each, "outcome": result.outcome, "task_ids": result.task_ids, "reason": result.reason}
        for each, result in results.items()
    ]
    if as_json:
        print_json(rows)
    elif rows:
        print_table(
            ["DELIVERY", "OUTCOME", "TASKS OR REASON"],
            ((r["id"], r["outcome"], r["task_ids"] or r["reason"]) for r in rows),
        )
    else:
        print("No failed delivery is waiting for a replay.")
    if any(row["outcome"] == "failed" for row in rows):
        sys.exit(1)


@app.command()
def erase(delivery_id: UUID, yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False) -> None:
    """Erase a delivery's bytes, sender and subject, for good. Its tasks stay."""
    if not yes:
        about = printable(_about(ask(lambda client: client.delivery(delivery_id))))
        typer.confirm(f'Erase the delivery "{about}" (--yes)?', abort=True, err=True)
    ask(lambda client: client.erase_delivery(delivery_id))
    print(f"{delivery_id} is erased.")


async def _failed(client: Client, source_name: list[str] | None) -> list[UUID]:
    found: list[UUID] = []
    cursor: str | None = ""
    while cursor is not None:
        page = await client.deliveries(source_name=source_name, outcome="failed", replayed=False, cursor=cursor)
        found, cursor = found + [delivery.id for delivery in page.items], page.next_cursor
    return found[::-1]


async def _replay(client: Client, delivery_id: UUID) -> Receipt | ApiError:
    """One that cannot be replayed must not hold up the rest."""
    try:
        return await client.replay(delivery_id)
    except ApiError as error:
        if error.status not in (400, 409):
            raise
        return error


async def _tell_of_later_input(client: Client, replayed: dict[UUID, Receipt | ApiError]) -> None:
    """Such as an alert's resolve, which was ignored because its firing had failed."""
    opened = [
        (delivery_id, task_id)
        for delivery_id, receipt in replayed.items()
        if isinstance(receipt, Receipt) and receipt.outcome == "created"
        for task_id in receipt.task_ids
    ]
    for delivery_id, task_id in opened:
        for later in await _ignored_after(client, delivery_id, await client.task(task_id)):
            hint = f"Later input about task {task_id} was ignored: `taskgate deliveries replay {later.id}`"
            print(hint, file=sys.stderr)


async def _ignored_after(client: Client, delivery_id: UUID, task: Task) -> list[Delivery]:
    if not task.external_id:
        return []
    page = await client.deliveries(source_name=task.source_name, outcome="ignored", replayed=False, q=task.external_id)
    return [later for later in page.items if later.external_id == task.external_id and later.id > delivery_id]


def _about(delivery: Delivery) -> str:
    reason = delivery.reason and f"({delivery.reason})"
    return " ".join(filter(None, ["[replayed]" if delivery.replayed_as else "", delivery.subject, reason]))
