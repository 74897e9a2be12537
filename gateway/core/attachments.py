"""Attachments, whose bytes are stored once however many tasks have them."""

from uuid import UUID

from uuid_utils.compat import uuid7

from gateway.core.database import Transaction
from gateway.core.entries import StoredFile
from gateway.errors import NotFound
from gateway.model import Attachment


async def insert_attachments(tx: Transaction, files: list[tuple[UUID, int, StoredFile]]) -> None:
    """Each file comes with its task's id, and its update's number or 0."""
    if not files:
        return
    await _insert_blobs(tx, {file.sha256: file.content for *_, file in files if file.sha256})
    rows = [
        {
            "id": uuid7(),
            "task_id": task_id,
            "seq": seq,
            "filename": file.filename,
            "content_type": file.content_type,
            "size": None if file.content is None else len(file.content),
            "sha256": file.sha256,
            "url": file.url,
            "status": "stored" if file.sha256 else "unavailable",
            "error": None if file.sha256 else "downloads are turned off",
        }
        for task_id, seq, file in files
    ]
    await tx.db.execute(
        "INSERT INTO taskgate.attachments SELECT * FROM jsonb_populate_recordset(null::taskgate.attachments, $1)", rows
    )


async def _insert_blobs(tx: Transaction, blobs: dict[str, bytes | None]) -> None:
    await tx.db.executemany("INSERT INTO taskgate.blobs VALUES ($1, $2) ON CONFLICT DO NOTHING", sorted(blobs.items()))


async def get_attachment(tx: Transaction, attachment_id: UUID) -> tuple[UUID, Attachment]:
    """With the id of its task."""
    if not (row := await tx.db.fetchrow("SELECT * FROM taskgate.attachments WHERE id = $1", attachment_id)):
        raise NotFound(f"there is no attachment {attachment_id}")
    return row["task_id"], Attachment(**row)


async def read_content(tx: Transaction, attachment: Attachment) -> bytes:
    if attachment.status != "stored":
        raise NotFound(f"this attachment is {attachment.status}: {attachment.error or 'it is still being fetched'}")
    content: bytes = await tx.db.fetchval("SELECT content FROM taskgate.blobs WHERE sha256 = $1", attachment.sha256)
    return content
