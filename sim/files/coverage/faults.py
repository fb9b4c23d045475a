"""The faults that really fired in a run."""

from collections.abc import Callable
from typing import Any

from sim.checks import Catalogue, Topics
from sim.files.events import ClockJumped, Damaged, Denied, EditedByHand, Stopped
from sim.files.history.facts import Facts
from sim.files.history.topics import CRASHED, LANDED, LANDED_IN_CALL
from sim.files.places import MAIL, place_of
from sim.files.port.requests import Read, ReadChat, Send, Start
from sim.kernel.traffic import Landed, Lost, Stalled
from sim.scenario.values import SECOND

checks = Catalogue()

Test = Callable[[Facts, Any], Any]


def _fault(id: str, sentence: str, on: Topics, test: Test = lambda _, __: True) -> None:
    checks.fault(id, sentence, on=on)(test)


def _is_reordered(facts: Facts, landed: Landed) -> bool:
    place, run = place_of(landed.path), facts.devices[landed.replica].run
    latest = next(reversed(run.landed), "") if run and place.area in MAIL else ""
    return latest[:13] > place.id[:13] and bool(landed.data)


def _disk_fault(fault: str) -> Test:
    return lambda _, subject: subject.context.device.fault == fault


_fault("link.loss", "A transfer was lost.", Lost, lambda _, lost: not lost.cut)
_fault(
    "link.cut-in-flight", "A route was cut with a file on its way.", Lost, lambda _, lost: lost.cut
)
_fault(
    "link.partition",
    "A partition or a cut kept a file from a replica.",
    Stalled,
    lambda _, e: not e.held,
)
_fault("link.hold", "One file was held back from a replica.", Stalled, lambda _, e: e.held)
_fault(
    "link.delay",
    "A file took over a second to arrive.",
    LANDED["whole"],
    lambda _, e: e.at_ms - e.sent_ms > SECOND,
)
_fault(
    "link.reorder", "A message landed after one with a later stamp.", LANDED["whole"], _is_reordered
)
_fault("link.duplicate", "A file landed a second time.", LANDED["again"])
_fault("link.torn", "A file landed empty or half-written.", LANDED["torn"])
_fault("link.copy", "A conflict or temporary copy appeared.", LANDED["copy"])
_fault("link.restore", "A removed file came back.", LANDED["restored"])
_fault("link.in-call", "A file landed in the middle of a call.", LANDED_IN_CALL)
_fault("link.gap", "A file was absent while it was replaced.", LANDED["gap"])
_fault("link.upset", "The earlier of two colliding writes won.", LANDED["upset"])
_fault("disk.read-only", "A read-only disk refused a write.", Denied, _disk_fault("readOnly"))
_fault("disk.unreadable", "A read of a synced file failed.", Denied, _disk_fault("unreadable"))
_fault("disk.gone", "An engine found its world gone.", Denied, _disk_fault("gone"))
_fault("engine.crash", "An engine run was ended.", Stopped)
_fault("engine.crash-in-call", "A crash fell inside a call.", CRASHED)
_fault(
    "engine.second-process",
    "A second process started on a device.",
    Start,
    lambda _, call: call.request.one_shot,
)
_fault(
    "engine.other-person",
    "Another person signed in on a device.",
    Start,
    lambda _, call: sum(who.kind == "person" for who in call.device.readers) > 1,
)
_fault(
    "engine.empty-replica",
    "A new device started before any file had reached it.",
    Start,
    lambda facts, call: (
        facts.origins
        and call.device.crashed_ms is None
        and not call.device.missed
        and not call.request.one_shot
    ),
)
_fault(
    "answer.unseen",
    "An answer could not be handed over.",
    [Read, ReadChat],
    lambda _, call: call.answered and call.request.unseen,
)
_fault("clock.jump", "A wall clock was stepped.", ClockJumped)
_fault(
    "clock.skew",
    "A message was sent on a clock that is not true.",
    Send,
    lambda _, call: call.device.offset_ms,
)
_fault(
    "clock.shared",
    "An engine started on another's machine, with its clock.",
    Start,
    lambda _, call: call.device.machine != call.device.name,
)
_fault(
    "file.planted",
    "A synced file was written by hand.",
    EditedByHand,
    lambda _, e: e.data is not None,
)
_fault(
    "file.deleted", "A synced file was removed by hand.", EditedByHand, lambda _, e: e.data is None
)
_fault("file.damaged", "A reader's local record was damaged.", Damaged)
