"""Install conda-forge's PostgreSQL: `python -m gateway.postgres.download MAJOR PREFIX`.

It is a process of its own so that the gateway keeps neither rattler's threads nor the channel's index in memory.
"""

import asyncio
import sys
import tempfile
from pathlib import Path


async def download(major: str, prefix: Path) -> None:
    import rattler

    with tempfile.TemporaryDirectory(dir=prefix) as scratch:
        records = await rattler.solve(
            ["conda-forge"],
            [f"postgresql {major}.*"],
            gateway=rattler.Gateway(cache_dir=Path(scratch, "index")),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=Path(scratch, "packages"), show_progress=False)


if __name__ == "__main__":
    try:
        asyncio.run(download(sys.argv[1], Path(sys.argv[2])))
    except Exception as error:  # rattler's errors share no base class
        sys.exit(str(error))
