"""One account on this machine: its outbox, its device id and its place in the feed."""

import fcntl
import time
from contextlib import suppress
from pathlib import Path
from random import SystemRandom

from messages.dm import show
from messages.dm.client import Client
from messages.dm.wire import Json
from messages.service import Busy, Message, Offline, Outbox, Refused, Send, limits, pump_outbox
from messages.service.schema import Format
from messages.service.store import connect, prepare, writing

_TABLE = "CREATE TABLE device AS SELECT 0 AS cursor, 'dm-' || lower(hex(randomblob(8))) AS id"
_FORMAT = Format("device", int.from_bytes(b"dpDv"), (_TABLE,))


def clock() -> int:
    return time.time_ns() // 1_000_000


class Device:
    def __init__(self, client: Client, state: Path, profile: str) -> None:
        self.client = client
        self._folder = state / profile
        self._folder.mkdir(parents=True, exist_ok=True)
        self._db, self._outbox_db = (connect(self._folder / f) for f in ("device.db", "outbox.db"))
        prepare(self._db, _FORMAT)
        self.id, self.cursor = self._db.execute("SELECT id, cursor FROM device").fetchone()
        self.outbox = Outbox(self._outbox_db, profile, clock=clock, random=SystemRandom())
        self._online = False  # False at first, and after the server could not be reached

    def close(self) -> None:
        self._db.close()
        self._outbox_db.close()

    def save_cursor(self, cursor: int) -> None:
        self.cursor = cursor
        with writing(self._db) as db:
            db.execute("UPDATE device SET cursor = max(cursor, ?)", (cursor,))

    def flush(self) -> None:
        """Send what is Waiting, as far as that can be done now."""
        if self.outbox.next_attempt_ms() is None:
            return
        with open(self._folder / "sending.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            # Attempts are made only under this lock, so any in flight was left by a killed process.
            self.outbox.disconnect()
            if not self._online:
                with suppress(Offline, Busy, Refused):
                    self.client.call("GET", "me")
                    self._online = True
                    self.outbox.reconnect()
            pump_outbox(self.outbox, self._send)

    def mark_up_to(self, kind: str, conversation: str, code: str, viewing: str | None) -> Json:
        """A bulk receipt, repeated for as long as the cap may have left messages unmarked."""
        body = {"type": f"receipts.{kind}", "data": {"up_to": code, "device_id": self.id}}
        path, updated = ("conversations", conversation, "receipts"), 0
        while True:
            answer = self.client.call("POST", *path, body=body, viewing=viewing)
            updated += answer["updated"]
            if answer["updated"] < limits.BULK_MAX:
                return answer | {"updated": updated}

    def _send(self, request: Send) -> Message:
        try:
            return self.client.send(request)
        except (Offline, Busy, Refused) as error:
            self._online &= not isinstance(error, Offline)
            entry = self.outbox.entry(request.key)
            is_last = isinstance(error, Busy) and entry and entry.attempts >= limits.ATTEMPTS_MAX
            if is_last or isinstance(error, Refused):
                show.note(f"a message to {request.conversation} Failed ({error}). See `dm outbox`")
            raise
