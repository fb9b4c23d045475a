"""The faults that really fired, and the rare situations that a run reached."""

from sim.checks import Catalogue
from sim.service.events import (
    SERVICE,
    AnswerPacket,
    CallAbandoned,
    FinishAttempt,
    HandoffAnswerPacket,
    HandoffPacket,
    HandoffsFinished,
    PacketEnded,
    PacketStatus,
    RequestPacket,
    Trouble,
    TroubleChanged,
)
from sim.service.history.conversations import BULK_CAP, UNREAD_CAP
from sim.service.history.follow import History
from sim.service.history.outbox import Change, EntryChange
from sim.service.history.refusals import Reason
from sim.service.history.service import StateChange
from sim.service.history.subjects import (
    BulkExchange,
    MarkExchange,
    OutboxSnapshot,
    PacketTrouble,
    SendExchange,
    StartedAttempt,
    SummaryExchange,
)
from sim.service.requests import OFFLINE, GetSummary, MarkOne, MarkUpTo, SendMessage

checks = Catalogue()
fault, situation = checks.fault, checks.situation

_REQUEST = (RequestPacket,)
_ANSWER = (AnswerPacket,)
_HANDOFF = (HandoffPacket, HandoffAnswerPacket)
_LOST, _REPEATED, _CUT = PacketStatus.LOST, PacketStatus.REPEATED, PacketStatus.UNREACHABLE


def always(_history: History, _subject: object) -> bool:
    return True


def _packet_fault(id: str, sentence: str, status: PacketStatus, kinds: tuple[type, ...]) -> None:
    @fault(id, sentence, on=status)
    def fired(_: History, ended: PacketEnded) -> bool:
        return type(ended.packet) in kinds


_packet_fault("request.lost", "A request was lost.", _LOST, _REQUEST)
_packet_fault("request.repeated", "A request arrived twice.", _REPEATED, _REQUEST)
_packet_fault("request.cut", "A request found the service down.", _CUT, _REQUEST)
_packet_fault("answer.lost", "An answer was lost.", _LOST, _ANSWER)
_packet_fault("answer.repeated", "An answer arrived twice.", _REPEATED, _ANSWER)
_packet_fault("answer.cut", "An answer found its device offline or down.", _CUT, _ANSWER)
_packet_fault("handoff.lost", "A handoff or its answer was lost.", _LOST, _HANDOFF)
_packet_fault("handoff.repeated", "A handoff or its answer arrived twice.", _REPEATED, _HANDOFF)
fault("link.slow", "A packet took over a second to arrive.", on=PacketTrouble.SLOW)(always)
fault("service.busy", "The service turned a request away as busy.", on=PacketTrouble.BUSY)(always)
fault("call.given-up", "A call could not reach the service.", on=CallAbandoned)(always)


@fault("handoff.declined", "The transport declined a handoff.", on=HandoffsFinished)
def declined(_: History, finished: HandoffsFinished) -> bool:
    return not finished.packet.accepted


@fault("service.crash", "The service crashed with a handoff unfinished.", on=TroubleChanged)
def service_crash(history: History, event: TroubleChanged) -> bool:
    crashed = (event.place, event.trouble, event.began) == (SERVICE, Trouble.DOWN, True)
    return crashed and not all(e.accepted for feed in history.service.feeds.values() for e in feed)


@fault("device.crash", "A device crashed with an attempt in flight.", on=TroubleChanged)
def device_crash(history: History, event: TroubleChanged) -> bool:
    crashed = event.trouble is Trouble.DOWN and event.began
    outbox = history.outboxes.get(event.place)
    return crashed and outbox is not None and any(entry.in_flight for entry in outbox.heads())


@fault("device.offline", "An attempt found its device offline.", on=FinishAttempt)
def offline(_: History, snapshot: OutboxSnapshot) -> bool:
    return type(call := snapshot.seen.call) is FinishAttempt and call.outcome == OFFLINE


for _id, _sentence, _change in [
    ("send.timed-out", "An attempt timed out.", Change.TIMED_OUT),
    ("send.cut-off", "Going offline cut off an attempt in flight.", Change.CUT_OFF),
    ("send.exhausted", "A message used all five attempts.", Change.OUT_OF_ATTEMPTS),
    ("send.refused", "A refusal made a message Failed.", Change.REFUSED),
    ("send.retried", "A Failed message was retried.", Change.RETRIED),
    ("send.discarded", "A Failed message was discarded.", Change.DISCARDED),
    ("send.stale-outcome", "An error came for an attempt that had ended.", Change.LATE_ERROR),
]:
    situation(_id, _sentence, on=_change)(always)


@situation(
    "send.retried-though-stored",
    "A Failed message was retried, although the service already had it.",
    on=Change.RETRIED,
)
def retried_though_stored(history: History, change: EntryChange) -> bool:
    return (change.entry.request.account, change.entry.request.key) in history.service.by_key


@situation("send.answered-when-failed", "A late answer made a Failed message Sent.", on=Change.SENT)
def answered_when_failed(_: History, change: EntryChange) -> bool:
    return change.entry.state == "failed"


@situation("send.passes-failed", "A message went ahead of an older, Failed one.", on=StartedAttempt)
def passes_failed(_: History, started: StartedAttempt) -> bool:
    oldest = next(iter(started.outbox.entries.values()), None)
    conversation = started.attempt.request.conversation
    return bool(oldest and oldest.failure and oldest.request.conversation == conversation)


@situation("key.repeated", "A stored message was sent again.", on=SendMessage)
def repeated(_: History, exchange: SendExchange) -> bool:
    return not exchange.effect.changed


@situation(
    "key.repeated-by-leaver",
    "A stored message was sent again after its sender had left the group.",
    on=SendMessage,
)
def repeated_by_leaver(history: History, exchange: SendExchange) -> bool:
    request = exchange.request
    return request.account not in history.service.conversations[request.conversation].members


@situation("state.skips-delivered", "A message went from Sent straight to Read.", on=StateChange)
def skips_delivered(_: History, change: StateChange) -> bool:
    return change.before == "sent" and change.message.status == "read"


@situation(
    "state.acknowledged",
    "Receipts made a message Delivered before its handoffs did.",
    on=StateChange,
)
def acknowledged(_: History, change: StateChange) -> bool:
    recipients = change.message.recipients.values()
    return change.message.status == "delivered" and not all(each.handed_ms for each in recipients)


@situation("state.group-read", "A message with several recipients became Read.", on=StateChange)
def group_read(_: History, change: StateChange) -> bool:
    return len(change.message.recipients) > 1 and change.message.status == "read"


@situation(
    "state.mixed",
    "A message stayed Sent, although each recipient had a handoff or a receipt.",
    on=MarkOne,
)
def mixed(history: History, exchange: MarkExchange) -> bool:
    message = history.service.message_of(exchange.request)
    recipients = message.recipients.values()
    return message.status == "sent" and all(r.handed_ms or r.delivered_ms for r in recipients)


@situation(
    "state.held-by-leaver",
    "A message was read by every recipient except those who had left the group.",
    on=MarkOne,
)
def held_by_leaver(history: History, exchange: MarkExchange) -> bool:
    message = history.service.message_of(exchange.request)
    missing = {name for name, each in message.recipients.items() if not each.read_ms}
    members = history.service.conversations[message.conversation].members
    return bool(missing) and not missing & members


@situation(
    "receipt.second-device", "Two devices of an account sent receipts for one message.", on=MarkOne
)
def second_device(history: History, exchange: MarkExchange) -> bool:
    request = exchange.request
    recipient = history.service.message_of(request).recipients.get(request.account)
    return recipient is not None and recipient.device not in (None, "bulk", request.device)


@situation(
    "receipt.delivered-after-read", "A delivered receipt came for a Read message.", on=MarkOne
)
def delivered_after_read(history: History, exchange: MarkExchange) -> bool:
    request = exchange.request
    return request.kind == "delivered" and history.service.message_of(request).status == "read"


@situation(
    "receipt.late-joiner",
    "An account sent a receipt for a message from before it joined.",
    on=MarkOne,
)
def late_joiner(history: History, exchange: MarkExchange) -> bool:
    return exchange.request.account not in history.service.message_of(exchange.request).recipients


@situation("receipt.tombstone", "A receipt named a deleted message.", on=[MarkOne, MarkUpTo])
def tombstone(history: History, exchange: "MarkExchange | BulkExchange") -> bool:
    return history.service.message_of(exchange.request).body is None


@situation("receipt.folded", "A receipt named a folded message.", on=[MarkOne, MarkUpTo])
def folded(history: History, exchange: "MarkExchange | BulkExchange") -> bool:
    return history.service.message_of(exchange.request).folded_into is not None


@situation("bulk.at-cap", "A bulk receipt had exactly 5,000 messages to mark.", on=MarkUpTo)
def bulk_at_cap(_: History, exchange: BulkExchange) -> bool:
    return exchange.effect.changed == BULK_CAP and not exchange.effect.left_over


@situation("bulk.over-cap", "A bulk receipt had over 5,000 messages to mark.", on=MarkUpTo)
def bulk_over_cap(_: History, exchange: BulkExchange) -> bool:
    return exchange.effect.left_over > 0


@situation("unread.at-cap", "Exactly 1,000 messages were unread.", on=GetSummary)
def unread_at_cap(history: History, exchange: SummaryExchange) -> bool:
    return exchange.answer.unread_count >= UNREAD_CAP and _unread(history, exchange) == UNREAD_CAP


@situation("unread.over-cap", "Over 1,000 messages were unread.", on=GetSummary)
def unread_over_cap(history: History, exchange: SummaryExchange) -> bool:
    return exchange.answer.unread_count >= UNREAD_CAP and _unread(history, exchange) > UNREAD_CAP


def _unread(history: History, exchange: SummaryExchange) -> int:
    request = exchange.request
    return history.service.conversations[request.conversation].unread(
        request.reader, UNREAD_CAP + 1
    )


for _reason in Reason:
    _id = f"refused.{_reason.name.lower().replace('_', '-')}"
    situation(_id, f"A call was refused because {_reason.text}.", on=_reason)(always)
