"""Listing and sending beside the standard library's `mailbox.Maildir`.

Both sides hold the same messages in the same file system, with the page cache warm. A list gives
the sender, recipient, time and read mark of each message. "Cold" is the first list by a new object,
opening included; "repeated" is a later one with nothing changed. `Maildir.add` flushes the file but
not the folder, so its side flushes the folder too, as ours does. A list counts the least CPU time
of a few tries, and a send the median wall time of many. The two sides take turns.
"""

import json
import mailbox
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from email.message import Message as Email
from email.utils import formatdate
from pathlib import Path
from random import Random
from statistics import median

import attrs

from messages import Handle, Message, Participant, Receipt
from messages.disk import LEDGER, MESSAGES, READERS, RECEIPTS
from messages.ids import id_prefix, new_id
from messages.keys import encode_key
from messages.real import open_folder
from tests.bench.timing import Row, race, seconds

BODY = "The survey of the north ridge is done, and the notes are in the usual place. " * 3
SENDS = 300


@attrs.frozen
class Pair:
    """The seconds that one job took on each side."""

    ours_s: float
    maildir_s: float

    @property
    def speedup(self) -> float:
        return self.maildir_s / self.ours_s


@attrs.frozen
class World:
    cold_list: Pair
    repeated_list: Pair
    send: Pair  # from fields: Maildir formats an email, as we encode JSON
    send_bytes: Pair  # Maildir is handed finished bytes


def measure_world(count: int, read_share: float) -> World:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        _fill(root, count, read_share)
        tries = 3 if count <= 20_000 else 1
        ours, theirs = _open(root), mailbox.Maildir(root / "maildir")

        def list_ours(me: Handle) -> None:
            assert len(me.list()) == count

        def list_theirs(box: mailbox.Maildir) -> None:
            listed = [(m["From"], m["To"], m["Date"], m.get_flags()) for m in box]
            assert len(listed) == count

        cold = _least_cpu(
            lambda: list_ours(_open(root)),
            lambda: list_theirs(mailbox.Maildir(root / "maildir")),
            tries,
        )
        list_ours(ours)
        theirs.keys()
        repeated = _least_cpu(lambda: list_ours(ours), lambda: list_theirs(theirs), tries)

        def add(mail: Email | bytes) -> None:
            theirs.add(mail)
            folder = os.open(root / "maildir/new", os.O_RDONLY)
            os.fsync(folder)
            os.close(folder)

        finished = _email().as_bytes()
        send = _median_wall(lambda: ours.send("Bo", BODY), lambda: add(_email()))
        raw = _median_wall(lambda: ours.send("Bo", BODY), lambda: add(finished))
        return World(cold, repeated, send, raw)


def measure_start_up() -> float:
    with tempfile.TemporaryDirectory() as scratch:
        _fill(Path(scratch), 20, 0.5)
        command = [str(Path(sys.executable).with_name("messages")), "list"]
        command += ["--world", f"{scratch}/world", "--state", f"{scratch}/state"]
        return median(
            seconds(lambda: subprocess.run(command, check=True, capture_output=True))
            for _ in range(9)
        )


def _open(root: Path) -> Handle:
    engine = open_folder(root / "world", state=root / "state", person="Ada", announcing=False)
    return engine.caller()


def _email() -> Email:
    mail = Email()
    mail["From"], mail["To"], mail["Date"] = "Bo", "Ada", formatdate()
    mail.set_payload(BODY)
    return mail


def _fill(root: Path, count: int, read_share: float) -> None:
    reader = _open(root).me()
    open_folder(root / "world", state=root / "other-state", person="Bo")
    mailbox.Maildir(root / "maildir")
    mail = _email().as_bytes()
    for number in range(count):
        path = f"cur/{number}:2,S" if number < count * read_share else f"new/{number}"
        (root / "maildir" / path).write_bytes(mail)
    lay_down(root, reader, count, read_share)


def lay_down(root: Path, reader: Participant, count: int, read_share: float) -> None:
    """Write Bo's mail to `reader` directly, as a sync tool would: flushing would take minutes."""

    def put(path: str, data: bytes) -> None:
        file = root / (path.replace("local", "state", 1) if "local" in path else path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)

    rng, name, read = Random(0), f"{encode_key(reader.key)}.json", []
    first_ms = reader.since_ms or int(time.time() * 1000) - count
    for number in range(count):
        at_ms, to = first_ms + number, (reader.name,)
        message = Message(
            new_id(id_prefix(at_ms, "Bo"), rng), "Bo", "person", "bo", to, at_ms, BODY
        )
        put(f"world/{MESSAGES}/{message.id}.json", message.encode())
        if number < count * read_share:
            read.append(message.id)
            receipt = Receipt(reader.key, reader.name, None, at_ms).encode()
            put(f"world/{RECEIPTS}/{message.id}/{name}", receipt)
            put(f"{LEDGER}/{message.id}/{name}", receipt)
    put(f"{READERS}/{name}", json.dumps({"read": read, "chat": []}).encode())
    os.sync()


def _least_cpu(ours: Callable[[], object], maildir: Callable[[], object], tries: int) -> Pair:
    def cpu_s(job: Callable[[], object]) -> float:
        start_s = time.process_time()
        job()
        return time.process_time() - start_s

    ours_s, maildir_s = zip(*[(cpu_s(ours), cpu_s(maildir)) for _ in range(tries)], strict=True)
    return Pair(min(ours_s), min(maildir_s))


def _median_wall(ours: Callable[[], object], maildir: Callable[[], object]) -> Pair:
    return Pair(*race([ours, maildir], SENDS, median))


def rows() -> Iterator[Row]:
    for count, read_share in ((10_000, 0.0), (100_000, 0.0), (10_000, 0.9)):
        world, shape = (
            measure_world(count, read_share),
            f"{count:,} messages, {read_share:.0%} read",
        )
        for job, pair, per in (
            ("Cold `list`, per message", world.cold_list, count),
            ("Repeated `list`, per message", world.repeated_list, count),
            ("Send", world.send, 1),
            ("Send, with Maildir given finished bytes", world.send_bytes, 1),
        ):
            ours, theirs = pair.ours_s / per * 1e6, pair.maildir_s / per * 1e6
            yield Row(
                f"{job}; {shape}", f"{ours:.1f} µs", f"Maildir: {theirs:.1f} µs", pair.speedup
            )
    yield Row("`messages list`, a small world", f"{measure_start_up() * 1000:.0f} ms")
