"""A process that writes until it is killed, and prints each write once it is acknowledged."""

import sys
from itertools import count
from pathlib import Path
from random import Random

from messages.service import Outbox, Service, connect, pump_handoffs, wait_until_sent


def open_stores(folder: Path, now_ms: int) -> tuple[Service, Outbox]:
    service = Service(connect(folder / "service.db"), clock=lambda: now_ms)
    for account in ("ada", "bo"):
        service.add_account(account)
    service.create_conversation("c", ["ada", "bo"])
    db = connect(folder / "outbox.db")
    return service, Outbox(db, "ada", clock=lambda: now_ms, random=Random(0))


def main(folder: Path, name: str, now_ms: int) -> None:
    service, outbox = open_stores(folder, now_ms)
    for n in count():
        key = f"{name}-{n}"
        outbox.queue("c", key, key=key)
        _report("queued", key)
        code = wait_until_sent(outbox, key, service.send).id
        _report("sent", key)
        pump_handoffs(service, lambda handoff: True)
        service.receipt("bo", "c", code, "read")
        _report("read", key)


def _report(what: str, key: str) -> None:
    sys.stdout.write(f"{what} {key}\n")
    sys.stdout.flush()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
