"""A program that sends and reads until it is killed, and prints each step once it is stored."""

import sys
from itertools import count
from pathlib import Path
from random import Random

from messages.service import Outbox, Service, connect, pump_outbox

folder, run = Path(sys.argv[1]), int(sys.argv[2])
now_ms = run * 60_000  # By each run, the attempt that the last one left in flight has timed out.
service = Service(connect(folder / "service.db"), clock=lambda: now_ms)
outbox = Outbox(connect(folder / "outbox.db"), "ada", clock=lambda: now_ms, random=Random(run))


def acknowledge(step, body):
    sys.stdout.write(f"{step} {body}\n")
    sys.stdout.flush()


def transport(request):
    message = service.send(request)
    acknowledge("sent", message.body)
    service.receipt("bo", "pair", message.id, "read")
    acknowledge("read", message.body)
    return message


for number in count():
    acknowledge("queued", outbox.queue("pair", f"{run}.{number}").request.body)
    pump_outbox(outbox, transport)
