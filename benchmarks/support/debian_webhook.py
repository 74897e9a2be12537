"""The HTTP peer: Debian's `webhook`, checking an HMAC and waiting for `true`."""

import hmac
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks.support.processes import HOST, Server, free_port, require, scratch_folder, serving

SIGNATURE_HEADER = "X-Hub-Signature-256"


@contextmanager
def running_webhook(secret: str) -> Iterator[Server]:
    require("webhook", debian_package="webhook")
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
    port = free_port()
    url = f"http://{HOST}:{port}"
    with scratch_folder() as folder:
        (folder / "hooks.json").write_text(json.dumps([hook]))
        with serving(["webhook", "-hooks", "hooks.json", "-ip", HOST, "-port", str(port)], folder, url) as pid:
            yield Server(f"{url}/hooks/bench", pid)


def hub_signature(secret: str, body: bytes) -> dict[str, str]:
    return {SIGNATURE_HEADER: f"sha256={hmac.digest(secret.encode(), body, 'sha256').hex()}"}
