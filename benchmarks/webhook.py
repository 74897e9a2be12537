"""Durable acknowledgements a second for a 1 KB signed webhook, beside Debian's `webhook`."""

import base64
import hmac
import json
import secrets
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.support.debian_webhook import SIGNATURE_HEADER, running_webhook
from benchmarks.support.gateway import running_gateway
from benchmarks.support.processes import require
from benchmarks.support.rounds import Options, alternate
from benchmarks.support.stored import check_stored
from benchmarks.support.table import print_table
from benchmarks.support.wrk import Load, Post

CONNECTIONS = 64
BODY_BYTES = 1024
SECRET = secrets.token_hex(16)
JSON = {"Content-Type": "application/json"}
CONFIG = f"""
[workers.bench]

[sources.bench]
type = "webhook"
auth = "standard"
secret = "whsec_{base64.b64encode(SECRET.encode()).decode()}"
worker = "bench"
"""


def run(options: Options) -> None:
    require("wrk", debian_package="wrk")
    require("webhook", debian_package="webhook")
    print(f"1 KB signed webhook, {CONNECTIONS} connections, {options.rounds} x {options.seconds} s", flush=True)
    # /tmp is often in memory, where fsync costs nothing.
    with TemporaryDirectory(prefix="taskgate-bench-", dir="/var/tmp") as name:
        folder = Path(name)
        with running_gateway(folder, CONFIG) as gateway, running_webhook(folder, SECRET) as peer_url:
            ours = Load(folder, f"{gateway.url}/in/bench", CONNECTIONS, _standard_post)
            peer = Load(folder, peer_url, CONNECTIONS, _hmac_post)
            results = alternate({"taskgate": ours.measure, "webhook": peer.measure}, options)
            check_stored(gateway, ours.answers, cut_off=CONNECTIONS * len(ours.rates))
    print_table(results)


def _body() -> bytes:
    order = secrets.token_hex(12)
    payload = {"subject": f"Refund order {order}", "external_id": order, "body": ""}
    room = BODY_BYTES - len(json.dumps(payload))
    # Random, so that compression does not flatter the database.
    payload["body"] = secrets.token_bytes(room // 2).hex(" ", 3)[:room]
    return json.dumps(payload).encode()


def _standard_post() -> Post:
    body, message_id, timestamp = _body(), f"msg_{secrets.token_hex(12)}", str(int(time.time()))
    digest = hmac.digest(SECRET.encode(), f"{message_id}.{timestamp}.".encode() + body, "sha256")
    signature = f"v1,{base64.b64encode(digest).decode()}"
    return JSON | {"webhook-id": message_id, "webhook-timestamp": timestamp, "webhook-signature": signature}, body


def _hmac_post() -> Post:
    body = _body()
    return JSON | {SIGNATURE_HEADER: f"sha256={hmac.digest(SECRET.encode(), body, 'sha256').hex()}"}, body
