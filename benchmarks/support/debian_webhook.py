"""The HTTP peer: Debian's `webhook`, checking an HMAC and waiting for `true`."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.support.processes import HOST, free_port, serving

SIGNATURE_HEADER = "X-Hub-Signature-256"


@contextmanager
def running_webhook(folder: Path, secret: str) -> Iterator[str]:
    """Yields the hook's URL."""
    signature = {"source": "header", "name": SIGNATURE_HEADER}
    hook = {
        "id": "bench",
        "execute-command": shutil.which("true"),
        # Otherwise it answers before the command has run.
        "include-command-output-in-response": True,
        "trigger-rule": {"match": {"type": "payload-hmac-sha256", "secret": secret, "parameter": signature}},
        # Otherwise a refusal is a 200 too.
        "trigger-rule-mismatch-http-response-code": 401,
    }
    (folder / "hooks.json").write_text(json.dumps([hook]))
    port = free_port()
    url = f"http://{HOST}:{port}"
    with serving(["webhook", "-hooks", "hooks.json", "-ip", HOST, "-port", str(port)], folder, url):
        yield f"{url}/hooks/bench"
