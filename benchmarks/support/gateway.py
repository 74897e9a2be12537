"""`taskgate serve` with default settings: unless it is given one, it runs a PostgreSQL of its own."""

import json
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from urllib.request import Request

from benchmarks.support.processes import HOST, direct, free_port, serving

TASKGATE = str(Path(sys.executable).with_name("taskgate"))


@dataclass(frozen=True)
class Gateway:
    url: str
    admin_key: str

    def tasks(self) -> Iterator[dict[str, Any]]:
        query = {"limit": 500}
        headers = {"Authorization": f"Bearer {self.admin_key}"}
        while True:
            with direct.open(Request(f"{self.url}/v1/tasks?{urlencode(query)}", headers=headers), timeout=30) as answer:
                page = json.load(answer)
            yield from page["items"]
            if not page["next_cursor"]:
                return
            query["cursor"] = page["next_cursor"]


@contextmanager
def running_gateway(folder: Path, config: str, **variables: str) -> Iterator[Gateway]:
    folder.chmod(0o711)  # under root, PostgreSQL runs as another user, who must pass through
    (folder / "taskgate.toml").write_text(config)
    address = f"{HOST}:{free_port()}"
    gateway = Gateway(f"http://{address}", secrets.token_hex(24))
    command = [TASKGATE, "serve", "--data-dir", str(folder / "data"), "--http", address, "--smtp", f"{HOST}:0"]
    with serving(command, folder, f"{gateway.url}/readyz", TASKGATE_ADMIN_KEY=gateway.admin_key, **variables):
        yield gateway
