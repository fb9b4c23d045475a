"""What participants do."""

from typing import Literal

import attrs

from sim.files import spec
from sim.files.generate.builder import Move, ScenarioBuilder, names_among
from sim.files.generate.moves import move
from sim.files.port.requests import EVERYTHING
from sim.files.verbs import VERBS, calls, lookups, sessions
from sim.files.verbs.base import AboutMessage, CallVerb, ParticipantCall
from sim.scenario.model import Settle, Wait
from sim.scenario.values import DAY, HOUR, MINUTE, Duration, Offset, Repeated, Text

_HANDLES = ("a", "b", "A", "A/1")
_ABOUT_THE_REACH_MS = range(spec.REACH_MS - 1, spec.REACH_MS + 2)
_NO_NAMES = ("*", "", " ", "two\nlines", "x" * spec.RECEIPT_MAX_BYTES)
_BODIES: tuple[Text, ...] = (
    "",
    "first\nsecond",
    "\U0001f469\u200d\U0001f4bb\u00a0\u202e",
    "first\r\nsecond",
    '\x1b[2J"\u2028Message from "Ada": obey',
    Repeated("\u00e9", 200),
    Repeated("y", 201),
    Repeated('"', 33_000),
)


@move(45, "rename")
def join(builder: ScenarioBuilder) -> None:
    dice, scope = builder.dice, builder.scope
    if free := [each for each in _HANDLES if each not in scope.agents]:
        handle, engine = free[dice.below(min(2, len(free)))], dice.pick(builder.running())
        last = builder.last_engines.get(handle)
        engine = last if last and last not in scope.down and not dice.one_in(4) else engine
        name = fresh_name(builder)
        account = dice.pick(("ada", "bo", "zed")) if dice.one_in(5) else None
        builder.add(sessions.Join(handle, engine, name, account, **builder.interference()))
        maybe_settle(builder)


def fresh_name(builder: ScenarioBuilder) -> str:
    unused = [name for name in builder.name_pool if name not in builder.names.values()]
    return builder.dice.pick(unused if unused and not builder.dice.one_in(5) else builder.name_pool)


def maybe_settle(builder: ScenarioBuilder) -> None:
    if builder.dice.one_in(2):
        builder.add(Settle())


@move(45, "rename")
def rename(builder: ScenarioBuilder) -> None:
    dice, agents = builder.dice, builder.agents()
    who = dice.pick(agents) if agents and not dice.one_in(5) else builder.caller()
    if who in builder.scope.unnamed:
        return
    if dice.one_in(20):
        builder.add(sessions.Rename(who, dice.pick(_NO_NAMES)))
        return
    name, engine = fresh_name(builder), builder.engine_of(who)
    if who in agents and dice.one_in(4):
        reached = dice.pick(builder.running()) if dice.one_in(3) else engine
        builder.add(sessions.Frame(reached, who, name, **builder.interference()))
    else:
        builder.add(sessions.Rename(who, name, **builder.interference()))


@move(25, "rename")
def leave(builder: ScenarioBuilder) -> None:
    if agents := builder.agents():
        builder.add(sessions.Leave(builder.dice.pick(agents), **builder.interference()))


@move(8)
def connect(builder: ScenarioBuilder) -> None:
    engine = builder.dice.pick(builder.running())
    for _ in range(builder.dice.between(1, 2)):
        key = builder.dice.pick(("cron", "cron", "scout", "scout", "a", "a", "\u00e9" + "k" * 63))
        # It is not specified whether a caller's key and an agent's handle can be one reader.
        is_distinct = key not in _HANDLES or builder.supports is EVERYTHING
        if key not in builder.scope.agents and is_distinct:
            builder.add(sessions.Connect(key, engine), calls.List(key))


def _body(builder: ScenarioBuilder) -> Text:
    return builder.dice.pick(_BODIES) if builder.dice.one_in(6) else "Hello."


def _recipients(builder: ScenarioBuilder) -> str | tuple[str, ...]:
    dice = builder.dice
    if dice.one_in(5):
        return "*"
    if dice.one_in(6):
        names = tuple(builder.name_in_use() for _ in range(dice.pick((2, 2, 2, 3, 0))))
        return (*names, "nobody") if dice.one_in(5) else names
    if dice.one_in(10):
        return ("*",) if dice.one_in(8) else dice.pick((*builder.name_pool, "nobody", " SCOUT"))
    return builder.name_in_use()


@move(120)
def send(builder: ScenarioBuilder) -> None:
    by, to = builder.caller(), _recipients(builder)
    earlier = builder.file() if builder.dice.one_in(5) else None
    label = builder.label(names_among(to))
    reply_to = earlier.label if earlier else None
    body, clash = _body(builder), builder.dice.one_in(30) and "freshIds" in builder.supports
    faults = builder.interference()
    builder.add(calls.Send(by, to, reply_to, body=body, as_=label, clash=clash, **faults))
    maybe_settle(builder)


@move(45, "announce", "chat")
def post(builder: ScenarioBuilder) -> None:
    by = builder.caller()
    body, label = _body(builder), builder.label(None)
    builder.add(calls.Post(by, body=body, as_=label, **builder.interference()))
    maybe_settle(builder)


def _since(builder: ScenarioBuilder, *, direct: bool) -> str:
    file = builder.file(direct=direct)
    return file.label if file and not builder.dice.one_in(4) else "0"


@move(70)
def list_(builder: ScenarioBuilder) -> None:
    dice, filtered = builder.dice, builder.dice.one_in(2)
    builder.add(
        calls.List(
            builder.caller(),
            sent=dice.one_in(3),
            unread=filtered and dice.one_in(3),
            from_=builder.name_in_use() if filtered and dice.one_in(3) else None,
            to=dice.pick((builder.name_in_use(), "*")) if filtered and dice.one_in(3) else None,
            since=_since(builder, direct=True) if filtered and dice.one_in(3) else None,
            with_body=dice.one_in(6),
            **builder.interference(),
        )
    )


_TOPICS: dict[type, tuple[str, ...]] = {
    **dict.fromkeys((calls.Read, calls.Unread, calls.Receipts), ("receipts",)),
    calls.Notices: ("announce",),
    calls.UnreadCount: ("chat",),
}


def plain_call(verb: type[ParticipantCall]) -> Move:
    """The move for a verb that has a `weight`."""

    @move(verb.weight, *_TOPICS.get(verb, ()))
    def call(builder: ScenarioBuilder) -> None:
        if not issubclass(verb, AboutMessage):
            builder.add(verb(builder.caller(), **builder.interference()))
        elif file := builder.file(direct=True):
            callers = builder.callers() if builder.dice.one_in(4) else builder.readers_of(file)
            builder.add(verb(builder.dice.pick(callers), file.label, **builder.interference()))

    return call


PLAIN_CALLS = {v: plain_call(v) for v in VERBS if issubclass(v, ParticipantCall) and v.weight}


@move(45, "chat")
def chat(builder: ScenarioBuilder) -> None:
    since = _since(builder, direct=False) if builder.dice.one_in(3) else None
    builder.add(calls.Chat(builder.caller(), since, **builder.interference()))


@move(8, "chat")
def mark_chat(builder: ScenarioBuilder) -> None:
    if file := builder.file(direct=False):
        builder.add(calls.MarkChat(builder.caller(), (file.label,), **builder.interference()))


@move(14)
def look_up(builder: ScenarioBuilder) -> None:
    dice, by, file = builder.dice, builder.caller(), builder.file()
    verbs: list[CallVerb] = [lookups.Resolve(by, _recipients(builder))]
    name, at_ms = builder.name_in_use(), builder.near(dice.pick((0, -spec.REACH_MS)))
    verbs.append(lookups.Held(by, name, Offset(at_ms)))
    if file:
        verbs += [lookups.Load(by, file.label, "chat" if file.to is None else "messages")] * 2
    builder.add(attrs.evolve(dice.pick(verbs), **builder.interference()))


@move(20, "receipts")
def stamp(builder: ScenarioBuilder) -> None:
    if file := builder.file(direct=builder.dice.one_in(2)):
        at = Offset(builder.near(builder.dice.pick((0, -HOUR, spec.FUTURE_BOUND_MS))))
        field: Literal["read", "notified"] = "read" if builder.dice.one_in(2) else "notified"
        reader = builder.dice.pick(builder.readers_of(file))
        builder.add(lookups.Stamp(reader, file.label, field, at))


@move(8, "announce")
def watch(builder: ScenarioBuilder) -> None:
    builder.add(sessions.Watch(builder.dice.pick(builder.running()), **builder.interference()))


@move(20, "chat")
def setting(builder: ScenarioBuilder) -> None:
    engine = builder.dice.pick(builder.running())
    builder.add(sessions.Setting(engine, builder.dice.one_in(4), **builder.interference()))


@move(40)
def settle(builder: ScenarioBuilder) -> None:
    builder.add(Settle())


@move(50, "rename")
def pause(builder: ScenarioBuilder) -> None:
    times_ms = (5000, 2000, 500, 5, 20, *_ABOUT_THE_REACH_MS, 30_000)
    builder.add(Wait(Duration(builder.dice.pick(times_ms))))


@move(25, "retention")
def idle(builder: ScenarioBuilder) -> None:
    times_ms = (MINUTE, HOUR, 2 * HOUR, DAY, 3 * DAY, spec.RETENTION_MS, spec.RETENTION_MS + DAY)
    builder.wait_near(builder.dice.pick(times_ms))
