"""One account on this machine: its outbox, its device id and its place in the feed."""

import fcntl
import time
from pathlib import Path
from random import SystemRandom

from messages.dm import show
from messages.dm.client import Client, NoAnswer
from messages.dm.routes import Json
from messages.service import Attempt, Busy, Offline, Outbox, Outcome, Refused, State, limits
from messages.service.errors import StoreError
from messages.service.schema import Format
from messages.service.store import connect, prepare, reading, writing

_TABLE = """CREATE TABLE device AS
    SELECT 'dm-' || lower(hex(randomblob(8))) AS id, 0 AS cursor, 0 AS cursor_at_ms"""
_FORMAT = Format("device", int.from_bytes(b"dpDv"), (_TABLE,))


def clock() -> int:
    return time.time_ns() // 1_000_000


class Device:
    def __init__(self, client: Client, folder: Path) -> None:
        self.client, self._folder = client, folder
        folder.mkdir(parents=True, exist_ok=True)
        self._db, self._outbox_db = connect(folder / "device.db"), connect(folder / "outbox.db")
        self.outbox = Outbox(self._outbox_db, folder.name, clock=clock, random=SystemRandom())
        prepare(self._db, _FORMAT)
        with reading(self._db) as db:
            [(self.id, self._cursor, self._cursor_at_ms)] = db.execute("SELECT * FROM device")
        # The failures after which the server may be back. A pause that follows one of this
        # process's own time-outs is kept, or a slow server would get five attempts at once.
        self._outage_codes = {"offline", "timeout"}

    def close(self) -> None:
        self._db.close()
        self._outbox_db.close()

    def new_events(self, wait_ms: int = 0) -> list[Json]:
        """The events past the cursor. With none, it waits that long for the first."""
        if self._cursor:
            self._rewind_if_restored()
        return list(self.client.paged("feed", after=self._cursor, wait_ms=wait_ms))

    def save_cursor(self, event: Json) -> None:
        """Move the cursor to this event, unless another command has taken it further."""
        query = "UPDATE device SET cursor = ?, cursor_at_ms = ? WHERE cursor <= ?"
        with writing(self._db) as db:
            db.execute(query, (event["id"], event["at_ms"], max(event["id"], self._cursor)))
        self._cursor, self._cursor_at_ms = event["id"], event["at_ms"]

    def _rewind_if_restored(self) -> None:
        """A server that was restored from a backup gives new events ids that were shown before."""
        page = self.client.call("GET", "feed", after=self._cursor - 1, limit=1)["events"]
        if not page or page[0]["at_ms"] != self._cursor_at_ms:
            last_shown = {"id": 0, "at_ms": 0}
            for event in self.client.paged("feed"):
                if event["id"] >= self._cursor or event["at_ms"] > self._cursor_at_ms:
                    break
                last_shown = event
            self.save_cursor(last_shown)
            show.note("the server has lost events, as after a restore. Showing those that are new")

    def mark_up_to(self, kind: str, conversation: str, code: str, viewing: str | None) -> Json:
        """A bulk receipt, repeated for as long as the cap may have left messages unmarked."""
        body = {"type": f"receipts.{kind}", "data": {"up_to": code, "device_id": self.id}}
        path, updated = ("conversations", conversation, "receipts"), 0
        while True:
            answer = self.client.call("POST", *path, body=body, viewing=viewing)
            updated += answer["updated"]
            if answer["updated"] < limits.BULK_MAX:
                return answer | {"updated": updated}

    def flush(self) -> Exception | None:
        """Send what is due until a message has to stay Waiting, and return the reason for that."""
        if self.outbox.next_attempt_ms() is None:
            return None
        try:
            with open(self._folder / "sending.lock", "w") as lock:
                # No waiting, since the holder may have been suspended with Ctrl-Z.
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                # Only the lock's holder makes attempts, so one in flight is a killed process's.
                self.outbox.disconnect()
                while due := self.outbox.start_attempts(limit=1) or self._due_after_outage():
                    self._attempt(*due)
        except BlockingIOError:
            return BlockingIOError("another dm command is sending")
        except (Offline, Busy, Refused, StoreError, OSError) as error:
            return error
        return None

    def _due_after_outage(self) -> tuple[Attempt, ...]:
        """End the pauses if the server was away and is back. Those for a busy server are kept."""
        waiting = (each for each in self.outbox.entries() if each.state is State.WAITING)
        if any(each.failure and each.failure.code in self._outage_codes for each in waiting):
            self.client.call("GET", "me")  # It raises if the server is still away.
            self.outbox.reconnect()
        return self.outbox.start_attempts(limit=1)

    def _attempt(self, attempt: Attempt) -> None:
        """Raises the attempt's error if the message is still Waiting."""
        request = attempt.request
        try:
            self.outbox.finish_attempt(attempt, self.client.send(request))
        except (Offline, Busy, Refused) as error:
            outcome: Outcome = TimeoutError(error) if isinstance(error, NoAnswer) else error
            if isinstance(error, Refused) and error.status == 401:
                outcome = Offline(error.detail)  # The message can go out under the next token.
            self._outage_codes = {"offline"}
            self.outbox.finish_attempt(attempt, outcome)
            if (entry := self.outbox.entry(request.key)) and entry.state is State.WAITING:
                raise
            show.note(f"a message to {request.conversation} Failed ({error}). See `dm outbox`")
