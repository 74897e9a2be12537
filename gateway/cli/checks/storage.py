"""Object storage, with an object of its own."""

from gateway.bucket import Bucket
from gateway.cli.checks.report import Checkup
from gateway.config import Config
from gateway.errors import Unavailable


async def check_bucket(report: Checkup, config: Config) -> None:
    if not config.storage:
        return
    bucket = Bucket(config.storage, config.database.timeout_seconds)
    try:
        await bucket.write(location := bucket.new_location(), b"doctor")
        await bucket.read(location)
        await bucket.delete(location)
    except Unavailable as error:
        fix = "See that the bucket exists, and that the keys under [storage] may put, get and delete its objects."
        report.add("storage", "failed", str(error).partition(";")[0], fix)
    else:
        report.add("storage", "ok", f"wrote, read and deleted an object in {config.storage.url}")
