"""The rare situations that a run reached."""

from collections.abc import Callable
from typing import Any

from sim.checks import Catalogue, Topics
from sim.files import spec
from sim.files.events import Wrote, WroteLocal
from sim.files.history.context import CallContext
from sim.files.history.device import Stamp
from sim.files.history.expect import EITHER, NO, YES
from sim.files.history.facts import Facts
from sim.files.history.topics import (
    CRASHED,
    ENTERED_WINDOW,
    LANDED,
    REMOVED,
    WRITTEN,
    DuringCall,
    FileChange,
)
from sim.files.places import place_of, stamp_of
from sim.files.port.requests import (
    Forget,
    Frame,
    Join,
    List,
    Read,
    ReadChat,
    ReceiptsOf,
    Rename,
    Send,
    Start,
)
from sim.kernel.traffic import Landed

checks = Catalogue()

Test = Callable[[Facts, Any], Any]


def _situation(id: str, sentence: str, on: Topics, test: Test = lambda _, __: True) -> None:
    checks.situation(id, sentence, on=on)(test)


def _overtakes(facts: Facts, landed: Landed) -> bool:
    place, device = place_of(landed.path), facts.devices[landed.replica]
    return place.area == "receipts" and bool(landed.data) and place.id not in device.arrived_ms


def _is_put_back(facts: Facts, change: FileChange) -> bool:
    old, new = (
        facts.decoder.receipt(d or b"")
        for d in (change.context.device.replica.files.get(change.path), change.data)
    )
    old_ms, new_ms = (each.read_at_ms if each else None for each in (old, new))
    return bool(old_ms and new_ms and new_ms < old_ms)


def _is_read_elsewhere(facts: Facts, call: CallContext[Read]) -> bool:
    stamp = Stamp(call.request.id, call.call.who, "readAt")
    others = (each for each in facts.devices.values() if each is not call.device)
    return call.answered and any(stamp in each.promised for each in others)


def _is_mark_cut_off(_: Facts, call: CallContext[Any]) -> bool:
    last = call.call.ops[-1] if call.call.ops else None
    return (
        type(call.request) is Read
        and type(last) is Wrote
        and place_of(last.path).area == "receipts"
    )


def _outside_ms(call: CallContext[List]) -> list[float]:
    """How far outside the caller's latest periods the mail to their names is stamped."""
    if call.request.sent:
        return []
    return [
        max(span.since_ms - mail.stamp_ms, mail.stamp_ms - span.until_ms)
        for span in call.reader.names.spans(call.now_ms)[-4:]
        for mail in call.device.replica.mail["messages"].values()
        if span.name in mail.names
    ]


def _has_age(age_ms: int) -> Test:
    def test(_: Facts, call: CallContext[Any]) -> bool:
        folder = call.device.replica.mail["messages" if type(call.request) is List else "chat"]
        return call.now_ms - age_ms in [mail.stamp_ms for mail in folder.values()]

    return test


def _is_torn_message(facts: Facts, landed: Landed) -> bool:
    device = facts.devices[landed.replica]
    was_read = (
        device.run is not None
        and landed.path in device.run.loaded
        and landed.path.startswith(spec.MESSAGES)
    )
    return was_read and len(device.replica.files[landed.path]) < len(landed.data or b"")


def _is_at_throttle_edge(_: Facts, subject: DuringCall[WroteLocal]) -> bool:
    call, write = subject
    saved = call.run.saved.get(write.path)
    return saved is not None and call.now_ms - saved.clock_ms == spec.THROTTLE_MS


def _is_late_post(_: Facts, call: CallContext[ReadChat]) -> bool:
    posts, marked = call.answer.posts if call.answered else [], call.reader.chat_marks
    return any(post.id not in marked and post.id < max(marked, default="") for post in posts[:1])


_situation(
    "receipt-overtakes-message",
    "A receipt arrived before its message.",
    LANDED["whole"],
    _overtakes,
)
_situation(
    "receipt-collision",
    "A receipt's earlier stamp was restored after a later one had overwritten it.",
    WRITTEN["receipts"],
    _is_put_back,
)
_situation(
    "read-on-two-devices", "One person read one message on two devices.", Read, _is_read_elsewhere
)
_situation(
    "crash-before-mark",
    "A crash fell between a receipt and its read mark.",
    CRASHED,
    _is_mark_cut_off,
)
_situation(
    "crash-in-rename",
    "A crash fell between the writes of a rename.",
    CRASHED,
    lambda _, call: (
        type(call.request) in (Rename, Frame) and WroteLocal in map(type, call.call.ops)
    ),
)
_situation(
    "send-near-handover",
    "A message reached a reader only because of the one-second reach.",
    List,
    lambda _, call: any(0 < each <= spec.REACH_MS for each in _outside_ms(call)),
)
_situation(
    "reach-edge",
    "Mail was stamped exactly a second outside a period.",
    List,
    lambda _, call: spec.REACH_MS in _outside_ms(call),
)
_situation(
    "agent-returns",
    "An agent came back under a name that its record does not hold.",
    Join,
    lambda _, call: call.answered and not call.reader.names.is_settled,
)
_situation(
    "name-record-full",
    "A name record had no room for another period below 64 KB.",
    WroteLocal,
    lambda _, write: (
        write.event.size_bytes > spec.NAME_RECORD_MAX_BYTES - 330
        and write.event.path.startswith(spec.NAMES)
    ),
)
_situation(
    "ambiguous-name",
    "A send was refused for a name with two holders.",
    Send,
    lambda _, call: call.call.refusal == "ambiguous-name",
)
_situation(
    "clock-behind",
    "A send was refused for a clock a week behind.",
    Send,
    lambda _, call: call.call.refusal == "clock-behind",
)
_situation(
    "undelivered",
    "A sender was shown a message as undelivered.",
    List,
    lambda _, call: call.request.sent and any(each.undelivered for each in call.answer or ()),
)
_situation(
    "size-edge",
    "A message of exactly 64 KB was sent.",
    WRITTEN["messages"],
    lambda _, change: len(change.data) == spec.MESSAGE_MAX_BYTES,
)
_situation(
    "receipt-size-edge",
    "Receipts were read with one of exactly 1 KB among them.",
    ReceiptsOf,
    lambda _, call: (
        spec.RECEIPT_MAX_BYTES
        in map(len, call.device.replica.receipts.get(call.request.id, {}).values())
    ),
)
_situation(
    "receipts-cap",
    "A message had more receipts than are read.",
    ReceiptsOf,
    lambda _, call: len(call.device.replica.receipts.get(call.request.id, ())) > spec.RECEIPTS_MAX,
)
_situation(
    "age-edge",
    "A read met a message exactly seven days old.",
    [List, ReadChat],
    _has_age(spec.RETENTION_MS),
)
_situation(
    "future-edge",
    "A read met a message exactly a day ahead.",
    [List, ReadChat],
    _has_age(-spec.FUTURE_BOUND_MS),
)
_situation(
    "throttle-edge",
    "A reader's file was written exactly a minute after the last time.",
    WroteLocal,
    _is_at_throttle_edge,
)
_situation(
    "removal-withheld",
    "A read hid an expired file and left it in place.",
    List,
    lambda _, call: (
        call.answered
        and any(e.present == NO and e.mail.valid == YES for e in call.messages.values())
    ),
)
_situation(
    "ahead-removed",
    "Several clocks agreed to remove a file from the future.",
    REMOVED["messages"],
    lambda facts, change: stamp_of(change.place.id) > change.context.now_ms and not facts.is_alone,
)
_situation(
    "engine-forgotten",
    "One engine took another off the roster.",
    Forget,
    lambda _, call: call.answered,
)
_situation(
    "clock-admits", "A file that was hidden on arrival came inside the window.", ENTERED_WINDOW
)
_situation(
    "announced-file-restored",
    "A message came back after its notice.",
    LANDED["restored"],
    lambda facts, e: (
        (run := facts.devices[e.replica].run)
        and place_of(e.path).id in {id for _, id in run.handed}
    ),
)
_situation(
    "torn-then-whole",
    "A message was read half-written, and then landed whole.",
    LANDED["whole"],
    _is_torn_message,
)
_situation(
    "restart-with-mail",
    "A run began with messages that came while it was down.",
    Start,
    lambda _, call: call.device.missed,
)
_situation(
    "post-hidden",
    "The chat setting hid a post.",
    ReadChat,
    lambda _, call: any(e.addressed < EITHER < e.present for e in call.posts.values()),
)
_situation("late-post", "A post was read after one with a later stamp.", ReadChat, _is_late_post)
