"""Sequences about single messages: races with their landing, their size, their receipts."""

import orjson

from sim.files import spec
from sim.files.generate import junk, traffic
from sim.files.generate.builder import ScenarioBuilder
from sim.files.generate.edges.steps import (
    agent_if_any,
    elsewhere,
    on_two_devices,
    other_caller,
    send_to,
)
from sim.files.generate.faults import faulty_link, forget
from sim.files.generate.moves import move
from sim.files.link import SyncLink
from sim.files.names import nfc
from sim.files.verbs import faults
from sim.files.verbs.calls import Chat, List, Post, Read, Receipts, Send
from sim.files.verbs.manual_edits import Delete
from sim.files.verbs.sessions import Rename
from sim.kernel.trace import START_MS
from sim.scenario.model import Settle
from sim.scenario.values import HOUR, SECOND, Chance, Offset, Repeated

_RACERS = (
    *(traffic.send, traffic.post, traffic.look_up, *traffic.PLAIN_CALLS.values()),
    *(traffic.join, traffic.rename, traffic.setting, traffic.watch, forget),
)


@move(30, "announce")
def race(builder: ScenarioBuilder) -> None:
    """Something is on its way, and lands just as the next call is made."""
    if len(builder.running()) > 1:
        by = builder.caller()
        if builder.dice.one_in(3):
            builder.add(Rename(by, traffic.fresh_name(builder)))
        elif builder.dice.one_in(2):
            builder.add(Post(by, as_=builder.label(None)))
        else:
            send_to(builder, by, "*")
        builder.racing = True
        builder.attempt(builder.dice.pick(_RACERS))
        builder.racing = False


@move(14, "announce")
def after_the_notice(builder: ScenarioBuilder) -> None:
    """An agent is told of a message. Then its file goes and returns, or its receipt is replaced."""
    who = agent_if_any(builder)
    engine, label = builder.engine_of(who), send_to(builder, other_caller(builder, who), "*")
    builder.add(Settle(), List(who))
    if builder.dice.one_in(2):
        builder.add(Delete(engine, label), faults.Redeliver(label, engine), Settle(), List(who))
    else:
        junk.plant_receipt(builder, who, who, label, flaw=None)


@move(12)
def question_and_answer(builder: ScenarioBuilder) -> None:
    """The answer may come from a clock that has just fallen behind, and land with the question."""
    dice, reader = builder.dice, agent_if_any(builder)
    asker, answerer = (dice.pick(elsewhere(builder, reader) or [reader]) for _ in range(2))
    question = send_to(builder, asker, "*")
    traffic.maybe_settle(builder)
    if not dice.one_in(3):
        builder.add(faults.Clock(builder.engine_of(answerer), Offset(-5 * SECOND)))
    builder.add(Send(answerer, "*", question, as_=builder.label(())), Settle(), List(reader))


@move(8)
def largest_message(builder: ScenarioBuilder) -> None:
    """A small message first, which shows the rules how many bytes its other fields take."""
    by = builder.caller()
    if by in builder.names:
        kind = "person" if by in builder.people else "agent"
        fields = {"from": nfc(builder.names[by]), "kind": kind, "account": builder.accounts[by]}
        empty = orjson.dumps({**fields, "to": "*", "at": START_MS, "body": ""})
        room = spec.MESSAGE_MAX_BYTES - len(empty)
        unit, size = builder.dice.pick((("x", 1), ("x", 1), ("\u00e9", 2), ("\n", 2)))
        for body in ("x", Repeated(unit, room // size), Repeated(unit, room // size + 1)):
            builder.add(Send(by, "*", body=body, as_=builder.label(())))


@move(20, "receipts")
def read_twice(builder: ScenarioBuilder) -> None:
    """One message, read by the same reader again: on another of its devices, if it has one."""
    dice, pairs = builder.dice, on_two_devices(builder)
    first, second = dice.pick(pairs) if pairs else [builder.caller()] * 2
    others = [by for by in builder.callers() if by not in (first, second)]
    label = send_to(builder, dice.pick(others or builder.callers()), "*")
    builder.add(Settle())
    if pairs and not dice.one_in(3):
        links = faulty_link(dice), SyncLink(torn=Chance(1)), SyncLink(gap=Chance(1))
        builder.add(dice.pick(links))
    builder.add(Read(first, label))
    builder.wait_near(dice.pick((5, 5, 5 * SECOND)))
    builder.add(Read(second, label, **builder.interference()))


@move(8, "receipts")
def receipt_gone(builder: ScenarioBuilder) -> None:
    """A reader's receipt is deleted, and then its engine restarts or an hour passes."""
    reader = builder.caller()
    engine = builder.engine_of(reader)
    label = send_to(builder, other_caller(builder, reader), "*")
    builder.add(Settle(), Read(reader, label))
    junk.plant_receipt(builder, reader, reader, label, flaw="gone")
    if builder.dice.one_in(2):
        builder.add(faults.Crash(engine), faults.Start(engine))
    else:
        builder.wait_near(HOUR)


@move(8, "receipts")
def read_by_a_second_process(builder: ScenarioBuilder) -> None:
    """The engine has its marks in memory when another process changes them."""
    reader = builder.caller()
    label = send_to(builder, other_caller(builder, reader), "*")
    builder.add(Settle(), List(reader), Read(reader, label, one_shot=True), List(reader))


@move(8, "announce")
def lands_while_unreadable(builder: ScenarioBuilder) -> None:
    reader = builder.caller()
    if far := elsewhere(builder, reader):
        engine = builder.engine_of(reader)
        builder.add(faults.Disk(engine, unreadable=True))
        send_to(builder, builder.dice.pick(far), "*")
        builder.add(Settle(), List(reader), faults.Disk(engine), List(reader))


@move(10, "receipts", "chat")
def overtaken(builder: ScenarioBuilder) -> None:
    """One file is held back from an engine while later ones get there and are read."""
    by, reader = builder.caller(), builder.caller()
    chat = builder.dice.one_in(2)
    for held in (True, False):
        label = builder.label(None if chat else ())
        builder.add(Post(by, as_=label) if chat else Send(by, "*", as_=label))
        if held:
            builder.add(faults.Hold(label, builder.engine_of(reader)))
        builder.wait_near(SECOND)
    builder.add(Chat(reader) if chat else List(reader), faults.Heal(), Settle())
    builder.add(Chat(reader) if chat else Receipts(reader, builder.files[-2].label))


@move(10, "announce")
def joins_as_it_lands(builder: ScenarioBuilder) -> None:
    by = builder.caller()
    builder.add(Post(by, as_=builder.label(None)))
    builder.racing = True
    builder.attempt(builder.dice.pick((traffic.join, traffic.join, traffic.watch)))
    builder.racing = False


@move(12, "announce")
def outage(builder: ScenarioBuilder) -> None:
    """Things arrive while an engine is down, one of them perhaps only in part."""
    by = builder.caller()
    engine = builder.dice.pick(builder.running())
    builder.add(faults.Crash(engine))
    if by in builder.callers():
        send_to(builder, by, builder.dice.pick(("*", builder.name_in_use())))
        builder.add(Settle())
    if builder.dice.one_in(2):
        junk.in_two_parts(builder, engine, between=faults.Start(engine))
    else:
        builder.add(faults.Start(engine))
    if builder.files and builder.dice.one_in(2):
        builder.add(faults.Redeliver(builder.dice.pick(builder.files[-2:]).label, engine), Settle())
