"""One call and its answer, in words."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from sim.drawing import Kind
from sim.files.events import Call, Who
from sim.files.explain import names_text, receipt_text, recipients_text
from sim.files.history.device import DeviceModel
from sim.files.port import answers, requests
from sim.files.story.naming import Naming
from sim.scenario.values import time_text
from sim.text import printable, quoted

_RECEIPTS_TOLD = 20


class Before(NamedTuple):
    """What a call changes on its device, as it was."""

    present: frozenset[Who]
    person: Who | None
    is_empty: bool  # Its replica has not begun to sync.

    @classmethod
    def of(cls, device: DeviceModel, starts_empty: bool) -> "Before":
        return cls(frozenset(device.present), device.person, starts_empty and not device.person)


class CallLine(NamedTuple):
    """The fields of a `StoryLine` that a call decides."""

    text: str
    kind: Kind | None = Kind.CALL
    about: tuple[str, ...] = ()
    recap: str = ""
    label: str = ""
    routine: bool = False
    who: Who | None = None


def call_line(naming: Naming, call: Call, before: Before) -> CallLine | None:
    request = call.request
    about = (request.id,) if hasattr(request, "id") else getattr(request, "ids", ())
    is_upkeep = type(request) is requests.Tick
    if call.refusal:
        text = f"{call_text(naming, call)} is refused ({printable(call.refusal)})"
        reason = call.reason
        for id in about:
            reason = reason.replace(id, naming.facts.labels.called(id))
        found = CallLine(f"{text}: {printable(reason)}", None if is_upkeep else Kind.REFUSED, about)
    elif call.crashed:
        found = CallLine(f"{call_text(naming, call)} is cut short", about=about)
    elif type(request) is requests.Start:
        return _start(naming, call, request, before)
    elif is_upkeep or (type(request) is requests.Notices and not call.answer):
        return None
    else:
        found = _by_host(naming, call, before) or _by_participant(naming, call, about)
    if getattr(request, "unseen", False) and not (call.refusal or call.crashed):
        text = f"{found.text}, but the answer cannot be handed over"
        recap = "In an answer that could not be handed over"
        found = CallLine(text, about=found.about, recap=recap)
    who = Who("agent", request.agent) if type(request) is requests.Frame else call.who
    return found._replace(
        text=found.text + " (from a second process)" * call.one_shot,
        who=None if is_upkeep or type(request) is requests.Start else who,
    )


def call_text(naming: Naming, call: Call) -> str:
    by_engine = type(call.request) in (requests.Tick, requests.Start)
    who = "the engine" if by_engine else naming.reader(call.engine, call.who)
    return f"{who}'s {call.request.method.replace('_', ' ')}"


def undelivered_text(message: answers.Message) -> str:
    return " and ".join(f"{quoted(u.name)} ({printable(u.reason)})" for u in message.undelivered)


def _joined(texts: Iterable[str], none: str = "nothing") -> str:
    return ", ".join(texts) or none


def _start(naming: Naming, call: Call, request: requests.Start, before: Before) -> CallLine:
    if request.one_shot:
        return CallLine("a second process starts", None, routine=True)
    replica = naming.facts.devices[call.engine].replica
    count = sum(map(len, replica.mail.values()))
    text = f"a run starts, with {count} message{'s' * (count != 1)} as its baseline"
    text = "a run starts, on an empty replica" if before.is_empty else text
    if before.person not in (None, call.who):
        text += f", and {quoted(request.person)} signs in"
    return CallLine(text, Kind.START, routine=not (count or before.person or before.is_empty))


def _by_host(naming: Naming, call: Call, before: Before) -> CallLine | None:
    who = naming.reader(call.engine, call.who)
    match request := call.request:
        case requests.Join(name=name) if call.who in before.present:
            return CallLine(f"{who} resumes as {quoted(name)}")
        case requests.Join(name=name):
            return CallLine(f"{who} joins as {quoted(name)}", Kind.NAME, label=name)
        case requests.Leave():
            return CallLine(f"{who} leaves")
        case requests.Rename(name=name):
            who = printable(request.caller or request.old)
            return CallLine(f"{who} now goes by {quoted(name)}", Kind.NAME, label=name)
        case requests.Frame(name=name):
            text = f"a presence frame calls {printable(request.agent)} {quoted(name)}"
            return CallLine(text, Kind.NAME, label=name) if request.old else CallLine(text)
        case requests.SetSetting():
            verb = "shows" if request.value else "hides"
            return CallLine(f"the chat now {verb} other accounts' agents")
        case requests.Forget():
            return CallLine(f"the engine forgets {printable(request.engine)}")
        case requests.Watch():
            return CallLine(f"the engine now posts notices to {who} too")
        case requests.Notices():
            ids = tuple(notice.id for notice in call.answer)
            verb = "takes" if request.unseen else "is handed"
            text = f"{who} {verb} notice of {_joined(map(naming.facts.labels.called, ids))}"
            return CallLine(text, Kind.NOTICE, ids, "Notice handed over")
    return None


def _by_participant(naming: Naming, call: Call, about: tuple[str, ...]) -> CallLine:
    who, answer = naming.reader(call.engine, call.who), call.answer
    called = naming.facts.labels.called
    it = _joined(map(called, about))
    match request := call.request:
        case requests.Send() | requests.Post():
            return _sent(naming, call, who)
        case requests.List():
            ids = tuple(each.id for each in answer)
            text = f"{who} lists {_joined(map(called, ids))}" + " as sent" * request.sent
            for each in (each for each in answer if each.undelivered):
                text += f"; {called(each.id)} is shown as undelivered to {undelivered_text(each)}"
            return CallLine(text, about=ids)
        case requests.ReadChat():
            ids = tuple(each.id for each in answer.posts)
            return CallLine(f"{who} reads in the chat: {_joined(map(called, ids))}", about=ids)
        case requests.Read():
            naming.ids[answer.message.id] = None
            return CallLine(f"{who} reads {it}", Kind.OPENED, about, "Read")
        case requests.Unread():
            return CallLine(f"{who} marks {it} unread", about=about, recap="Marked unread")
        case requests.MarkChatRead():
            return CallLine(f"{who} marks {it} read", about=about, recap="Marked read")
    return CallLine(_lookup(request, answer, who, it), about=about)


def _sent(naming: Naming, call: Call, who: str) -> CallLine:
    id, labels = call.answer, naming.facts.labels
    text = f"{who} {call.request.method}s {labels.called(id)}"
    if origin := naming.facts.origins.get(id):
        stamp_ms = origin.mail.stamp_ms
        text += f" to {recipients_text(origin.mail)}, stamped {time_text(stamp_ms)}"
        text += ", which is later than its clock" * (stamp_ms > call.clock_ms)
    else:
        text += ", but writes no such file"
    return CallLine(text, Kind.SEND, (id,), label=labels.by_id.get(id, ""))


def _lookup(request: requests.Request, answer: Any, who: str, it: str) -> str:
    match request:
        case requests.ReceiptsOf():
            more = f", and {len(answer) - _RECEIPTS_TOLD} more" * (len(answer) > _RECEIPTS_TOLD)
            told = "; ".join(map(receipt_text, answer[:_RECEIPTS_TOLD]))
            return f"receipts for {it}: {told or 'none'}{more}"
        case requests.RecordReceipt():
            stamp = f"{request.field.removesuffix('At')} {time_text(request.at_ms)}"
            return f"{who} records a stamp for {it}: {stamp}"
        case requests.UnreadCount():
            return f"{who} has {answer} unread"
        case requests.Participants():
            return f"the roster has {_joined((quoted(m.name) for m in answer.members), 'nobody')}"
        case requests.Engines():
            return f"the other engines are: {_joined(map(printable, answer), 'none')}"
        case requests.Resolve():
            return f"{who} would reach {'everyone' if answer == '*' else names_text(answer)}"
        case requests.HeldFor():
            return f"{who} has held {_joined(quoted(period.name) for period in answer)}"
        case requests.HeldAt():
            when = f"{quoted(request.name)} at {time_text(request.at_ms)}"
            return f"by its record, {who} {'held' if answer else 'did not hold'} {when}"
        case requests.LoadMessage():
            return f"{who} loads {it}: {(answer.why or 'a message').replace('_', ' ')}"
    gets = "" if answer is None else f", and gets {printable(str(answer))}"
    return f"{who} calls {request.method}{gets}"
