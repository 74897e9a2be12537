"""`taskgate deliveries`."""

import sys
from typing import Annotated
from uuid import UUID

import typer

from gateway.cli import options
from gateway.cli.output import ask, print_fields, print_json, print_table
from gateway.model import Delivery

app = typer.Typer(invoke_without_command=True, rich_markup_mode=None)
SourceName = Annotated[str | None, typer.Option("--source-name", "--source")]


@app.callback()
@app.command("list")
def list_deliveries(
    context: typer.Context,
    source_name: SourceName = None,
    outcome: str | None = None,
    search: Annotated[str | None, typer.Option("--search", "-q", help="In sender, subject and external id.")] = None,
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
        print("No deliveries found. `taskgate send SOURCE` sends a sample.")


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


def _about(delivery: Delivery) -> str:
    return " ".join(filter(None, [delivery.subject, delivery.reason and f"({delivery.reason})"]))
