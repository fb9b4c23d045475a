"""What a call changes. After a crash each of its effects may have happened, or not."""

from collections.abc import Callable
from math import inf
from typing import Any, TypeVar

from sim.files.events import Who
from sim.files.history import arrivals
from sim.files.history.context import CallContext
from sim.files.history.device import Forgetting, Holder, Reader, Stamp, TruePeriod
from sim.files.history.expect import EITHER, NO, NOT, SAFE_NO, SAFE_YES, YES, either, exactly
from sim.files.history.periods import NameHistory
from sim.files.names import nfc
from sim.files.places import path_of
from sim.files.port import requests
from sim.files.port.requests import Request

R = TypeVar("R", bound=Request)
Handler = Callable[[CallContext[R]], None]

BEFORE: dict[type, Handler[Any]] = {}  # what the rules take as done when they judge the call
AFTER: dict[type, Handler[Any]] = {}


def _on(table: dict[type, Handler[Any]], *kinds: type[R]) -> Callable[[Handler[R]], Handler[R]]:
    def add(effect: Handler[R]) -> Handler[R]:
        table.update(dict.fromkeys(kinds, effect))
        return effect

    return add


# The roster and names


def reader_for(context: CallContext[Any], who: Who, name: str, session_ms: float) -> Reader:
    device = context.device
    if who not in device.readers:
        kind, account = ("person", who.handle) if who.kind == "person" else ("agent", None)
        device.readers[who] = Reader(who, account, NameHistory(name, session_ms), kind=kind)
    return device.readers[who]


def subject_of(context: CallContext[Any]) -> Who:
    """The caller, or the agent that a presence frame is about."""
    request = context.request
    return Who("agent", request.agent) if type(request) is requests.Frame else context.call.who


def _set_name(context: CallContext[Any], who: Who, name: str | None) -> None:
    """A participant is on the device under this name, or with None is not."""
    device, reader, at_ms = context.device, context.device.readers[who], context.call.at_ms
    device.offsets_ms.add(device.offset_ms)
    if who in device.present:
        reader.true_periods[-1].until_ms = at_ms
    if name is None:
        device.present.pop(who, None)
        return
    is_first = who.kind == "person" and not reader.true_periods
    reader.true_periods.append(TruePeriod(name, -inf if is_first else at_ms))
    device.present[who] = Holder(who, name, reader.account or "")
    device.ever_present.add(device.present[who])
    if who.kind == "person":
        context.facts.person_names.setdefault((who, name), set()).add(device.name)


def _note_crash(context: CallContext[Any], who: Who, *, is_join: bool = False) -> None:
    if reader := context.device.readers.get(who):
        reader.names.was_cut_short = context.call.crashed and who.kind == "person"
    if context.call.crashed:
        context.device.cut_short.setdefault(who, is_join)
    else:
        context.device.cut_short.pop(who, None)


@_on(BEFORE, requests.Start)
def _start(context: CallContext[requests.Start]) -> None:
    device, who, name = context.device, context.call.who, nfc(context.request.person)
    if context.request.one_shot:
        return
    context.run.cautions = context.answer
    arrivals.take_baseline(context)
    if device.person and device.person != who:
        device.readers[device.person].names.may_be_found(context.now_ms)
        _depart(context, device.person)
        device.cut_short.pop(device.person, None)
    device.person, reader = who, reader_for(context, who, name, -inf)
    if reader.names.name != name:
        if reader.key is None:  # Each earlier start under that account was cut short.
            reader.names.may_not_have_begun()
        reader.names.may_have_renamed(name, context.now_ms)
    reader.names.may_be_found(context.now_ms)
    if who not in device.present or device.present[who].name != name:
        _set_name(context, who, name)
    _note_crash(context, who)


@_on(BEFORE, requests.Join)
def _join(context: CallContext[requests.Join]) -> None:
    device, who, name = context.device, context.call.who, nfc(context.request.name)
    if context.call.refusal:
        return
    if who in device.cut_short:
        context.reader.names.resumed(context.now_ms, new_session=device.cut_short[who])
    elif who not in device.present:
        if who in device.readers:
            context.reader.names.joined(name, context.now_ms)
        reader_for(context, who, name, context.now_ms).account = nfc(context.request.account)
        _set_name(context, who, name)
        _note_crash(context, who, is_join=True)
    if context.answered:
        device.cut_short.pop(who, None)
        arrivals.add_listener(context)


@_on(BEFORE, requests.Leave)
def _leave(context: CallContext[requests.Leave]) -> None:
    device, who = context.device, context.call.who
    if who in device.present or (who in device.cut_short and who in device.readers):
        _depart(context, who)  # A leave that a crash cut short may take effect only now.
    context.run.listeners.discard(who)
    context.run.owed[who] = dict.fromkeys(context.run.owed[who], SAFE_NO)
    _note_crash(context, who)


def _depart(context: CallContext[Any], who: Who) -> None:
    reader = context.device.readers[who]
    for mail in context.device.replica.mail["messages"].values():
        if context.entry(mail, reader).addressed >= EITHER:
            reader.had.add(mail.id)
    _set_name(context, who, None)


@_on(BEFORE, requests.Rename, requests.Frame)
def _rename(context: CallContext[Any]) -> None:
    who, name = subject_of(context), nfc(context.request.name)
    if who in context.device.present and not context.call.refusal:
        names = context.device.readers[who].names
        if context.answered and who.kind == "agent":
            names.renamed(name, context.now_ms)
        else:
            names.may_have_renamed(name, context.now_ms)
        _set_name(context, who, name)
        _note_crash(context, who)


@_on(AFTER, requests.Watch)
def _watch(context: CallContext[requests.Watch]) -> None:
    arrivals.add_listener(context)


@_on(AFTER, requests.Participants)
def _participants(context: CallContext[requests.Participants]) -> None:
    if not context.answered or context.landed or context.call.one_shot:
        return
    for device in context.facts.devices.values():
        if context.facts.view(context.device, device) == "current":
            true_periods = {who: device.readers[who].true_periods[-1] for who in device.present}
            context.run.on_roster.update(true_periods)


@_on(AFTER, requests.Forget)
def _forget(context: CallContext[requests.Forget]) -> None:
    device, other = context.device, context.facts.devices[context.request.engine]
    if not context.call.refusal:
        device.forgotten.add(other.name)
    if context.answered and not context.landed:
        latest_ms = max(device.clock_high_ms, other.clock_high_ms)
        device.still_forgotten[other.name] = Forgetting(device.person, latest_ms)


@_on(BEFORE, requests.Forget)
def _inherit(context: CallContext[requests.Forget]) -> None:
    """What those on the forgotten engine have sent so far, if its file says who they are."""
    facts, device = context.facts, context.device
    other = facts.devices[context.request.engine]
    if context.answered and not context.landed and facts.view(device, other) == "current":
        device.inherited.update(
            id
            for id, origin in facts.origins.items()
            if origin.engine == other.name
            and Holder(origin.who, origin.mail.sender, origin.mail.account or "")
            == other.present.get(origin.who)
            and origin.mail.stamp_ms <= context.now_ms
        )


@_on(AFTER, requests.SetSetting)
def _set_setting(context: CallContext[requests.SetSetting]) -> None:
    device, value = context.device, exactly(context.request.value)
    device.shows_agents = value if context.answered else either(device.shows_agents, value)


# Sending


@_on(AFTER, requests.Send, requests.Post)
def _send(context: CallContext[Any]) -> None:
    if not (context.answered and (origin := context.facts.origins.get(context.answer))):
        return
    mail = origin.mail
    context.device.sent[context.call.who, mail.id[:-6]] = mail.id
    if not context.call.one_shot:
        context.run.sent[context.call.who, mail.id[:-6]] = mail.id
    if mail.body.isascii() and mail.body.isalnum():
        path = path_of("chat" if mail.is_post else "messages", mail.id)
        data = context.facts.decoder.authored[path]
        context.device.header_bytes[context.header()] = len(data) - len(mail.body)
    for other in context.facts.devices.values() if mail.names and not context.roster_lags else ():
        if context.facts.view(context.device, other) == "current":
            origin.in_view.add(other.name)
    for name in origin.mail.names:
        holders = {each.who for each in context.holders((name,)).may}
        if len(holders) > 1 and context.call.roster:
            keys = {member.key for member in context.call.roster.members if member.name == name}
            readers = (r for d in context.facts.devices.values() for r in d.readers.values())
            holders = {reader.who for reader in readers if reader.key in keys}
        if len(holders) == 1 and not context.facts.forged:
            origin.meant[name] = who = holders.pop()
            present = (each.present.get(who) for each in context.facts.devices.values())
            if all(each is None or each.name != name for each in present):
                origin.given_up.add(name)


# Reading


@_on(BEFORE, requests.List, requests.Read, requests.Unread, requests.ReadChat)
def _read_at_all(context: CallContext[Any]) -> None:
    device, names = context.device, context.reader.names
    if context.answered:
        names.read(context.now_ms, clock_went_back=device.clock_went_back)
    else:
        names.may_have_read(context.now_ms)
    request = context.request
    if type(request) is requests.Read and not (request.unseen or context.call.refusal):
        entry = context.message(context.request.id)
        if entry.incoming > NO or context.call.crashed:
            device.stamp_times[Stamp(entry.mail.id, context.call.who, "readAt")].add(context.now_ms)


@_on(BEFORE, requests.MarkChatRead, requests.UnreadCount)
def _may_count_as_a_read(context: CallContext[Any]) -> None:
    """The specification does not say whether these move the time of the reader's last read."""
    context.reader.names.may_have_read(context.now_ms)


@_on(AFTER, requests.List)
def _list(context: CallContext[requests.List]) -> None:
    reader, request = context.reader, context.request
    if not context.answered or context.device.fault or context.landed:
        return
    if request.sent:
        facts = context.facts
        as_of = facts.private_writes if facts.has_every_private_file(context.device) else None
        for header in context.answer:
            reader.undelivered[header.id] = {each.name for each in header.undelivered}
            reader.undelivered_as_of[header.id] = as_of
        return
    for header in context.answer:
        entry = context.messages.get(header.id) if reader.marks.get(header.id) == EITHER else None
        if entry and context.facts.remembers(context.device, entry.mail) > EITHER:
            _settle_mark(context, header.id, header.read)
    if not request.is_filtered():
        reader.listed = frozenset(header.id for header in context.answer)
        for id, entry in context.messages.items() if reader.who.kind == "agent" else ():
            if entry.addressed == EITHER and entry.present == YES and entry.own == NO:
                reader.names.earlier_answers[id] = id in reader.listed


def _settle_mark(context: CallContext[Any], message_id: str, read: bool) -> None:
    """A listing has shown whether a crashed call took effect. Later answers must agree."""
    context.reader.marks[message_id] = exactly(read)
    stamp = Stamp(message_id, context.call.who, "readAt")
    if read and context.device.stamp_times.get(stamp):
        arrivals.promise(context, stamp)


@_on(AFTER, requests.Read)
def _read(context: CallContext[requests.Read]) -> None:
    if context.request.unseen:
        context.reader.unseen.add(context.request.id)
    if context.request.unseen or context.call.refusal:
        return
    entry, marks = context.message(context.request.id), context.reader.marks
    marked = NOT[entry.own] if context.answered else min(entry.incoming, EITHER)
    marks[entry.mail.id] = max(marks.get(entry.mail.id, NO), marked)
    if marked > EITHER:
        arrivals.promise(context, Stamp(entry.mail.id, context.call.who, "readAt"))


@_on(AFTER, requests.Unread)
def _unread(context: CallContext[requests.Unread]) -> None:
    marks, message_id = context.reader.marks, context.request.id
    if message_id in marks and not context.call.refusal:
        marks[message_id] = NO if context.answered else min(marks[message_id], EITHER)


@_on(AFTER, requests.ReadChat)
def _read_chat(context: CallContext[requests.ReadChat]) -> None:
    marks = context.reader.chat_marks
    if context.request.unseen and context.answered:
        context.reader.unseen.update(post.id for post in context.answer.posts)
    if context.request.unseen or context.call.refusal:
        return
    if context.answered:
        marks.update((post.id, YES) for post in context.answer.posts)
        return
    landed = [place.id for place in context.landed]
    visible = [id for id, post in context.posts.items() if min(post.present, post.addressed) > NO]
    for id in (*visible, *landed):
        marks[id] = max(marks.get(id, NO), EITHER)


@_on(AFTER, requests.MarkChatRead)
def _mark_chat_read(context: CallContext[requests.MarkChatRead]) -> None:
    marks, posts = context.reader.chat_marks, context.device.replica.mail["chat"]
    for id in () if context.call.refusal else context.request.ids:
        marked = EITHER if context.call.crashed else YES if id in posts else SAFE_YES
        marks[id] = max(marks.get(id, NO), marked)


@_on(BEFORE, requests.RecordReceipt)
def _record_receipt(context: CallContext[requests.RecordReceipt]) -> None:
    request = context.request
    stamp = Stamp(request.id, context.call.who, request.field)
    if not (context.call.refusal or is_excluded(context)):
        context.device.stamp_times[stamp].add(request.at_ms)
        if context.answered:
            arrivals.promise(context, stamp)


def is_excluded(context: CallContext[requests.RecordReceipt]) -> bool:
    """A chat post has no receipts, and a person has no notice."""
    request = context.request
    post = context.device.replica.mail["chat"].get(request.id)
    is_post = post is not None and context.present(post) == YES
    return is_post or (request.field == "notifiedAt" and context.call.who.kind == "person")


@_on(AFTER, requests.Notices)
def _notices(context: CallContext[requests.Notices]) -> None:
    run, who = context.run, context.call.who
    if context.answered and context.request.unseen:
        run.unseen.update((who, notice.id) for notice in context.answer)
    elif context.answered:
        run.handed.update((who, notice.id) for notice in context.answer)
        for notice in context.answer:
            run.owed[who].pop(notice.id, None)
