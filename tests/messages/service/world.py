"""A service with four accounts, a clock that tests move, and shorthands for common calls."""

from contextlib import contextmanager
from itertools import count

import attrs
import pytest

from messages.service import EventType, Refused, Send, Service, pump_handoffs


@attrs.define
class Clock:
    now_ms: int = 1_000_000

    def __call__(self):
        return self.now_ms


class World:
    """Ada and Bo talk in `pair`, and with Cy in `team`. Kim is Bo's custodian, and in neither."""

    def __init__(self, db):
        self.db = db
        self.clock = Clock()
        self.service = Service(db, clock=self.clock)
        self._keys = count()
        for account in ("ada", "cy", "kim"):
            self.service.add_account(account)
        self.service.add_account("bo", custodian="kim")
        self.service.create_conversation("pair", ["ada", "bo"])
        self.service.create_conversation("team", ["ada", "bo", "cy"], group=True)

    def send(self, conversation="pair", *, by="ada", folds=()):
        key = f"key {next(self._keys)}"
        return self.service.send(Send(by, conversation, key, "hello", folds)).id

    def mark(self, kind, code, conversation="pair", *, by="bo", device="phone"):
        return self.service.receipt(by, conversation, code, kind, device=device)

    def bulk(self, kind, up_to, conversation="pair", *, by="bo"):
        return self.service.bulk(by, conversation, bulk_body(kind, up_to))

    def hand_off(self, *accounts):
        """The transport accepts what is due for `accounts`, and declines the rest."""
        pump_handoffs(self.service, lambda handoff: handoff.account in accounts)

    def status(self, code, conversation="pair"):
        return self.service.message("ada", conversation, code).status

    def unread(self, conversation="pair", *, by="bo"):
        return self.service.summary(by, conversation).unread_count

    def ticks_heard(self, account="ada"):
        events = self.service.feed(account, limit=1_000)
        return [(e.message_id, e.status) for e in events if e.type is EventType.MESSAGE_STATUS]


def bulk_body(kind, up_to, **data):
    return {"type": f"receipts.{kind}", "data": {"up_to": up_to, **data}}


def sqlite_steps(db, job):
    """The work that SQLite does for a job, which unlike its time is the same on every run."""
    steps = count()
    db.set_progress_handler(lambda: next(steps) < 0, 1)
    job()
    db.set_progress_handler(None, 1)
    return next(steps)


@contextmanager
def unchanged(db):
    before = list(db.iterdump())
    yield
    assert list(db.iterdump()) == before


@contextmanager
def refused(db, status, code):
    """The block is refused in this way, and leaves `db` as it was."""
    with unchanged(db), pytest.raises(Refused) as caught:
        yield caught
    assert (caught.value.status, caught.value.code) == (status, code)
