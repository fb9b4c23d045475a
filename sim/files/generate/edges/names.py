"""Sequences in which names change hands, and agents leave and return."""

import attrs

from sim.files import spec
from sim.files.generate import traffic
from sim.files.generate.builder import ScenarioBuilder
from sim.files.generate.edges.steps import (
    agent_if_any,
    elsewhere,
    on_two_devices,
    other_caller,
    send_to,
)
from sim.files.generate.moves import move
from sim.files.link import SyncLink
from sim.files.names import NAME_MAX_CHARS
from sim.files.verbs import faults
from sim.files.verbs.calls import Chat, List, Post, Read, Unread
from sim.files.verbs.lookups import Held, Names, Who
from sim.files.verbs.sessions import Forget, Join, Leave, Rename, Setting
from sim.scenario.model import Repeat, Settle, Step, Wait
from sim.scenario.values import SECOND, Chance, Duration, Offset


@move(25, "rename")
def handover(builder: ScenarioBuilder) -> None:
    """A name changes hands, with mail to it a second before or after."""
    if len(agents := builder.agents()) < 2:
        return
    old = builder.dice.pick(agents)
    new = builder.dice.pick([each for each in agents if each != old])
    name, sender = builder.names[old], builder.dice.pick((builder.caller(), new))
    gap_ms = builder.dice.pick((spec.REACH_MS, spec.REACH_MS, 1))
    if builder.dice.one_in(2):
        send_to(builder, builder.dice.pick((sender, old)), name)
        builder.wait_near(gap_ms)
    builder.add(Rename(old, traffic.fresh_name(builder)))
    builder.add(Rename(new, name))
    if builder.dice.one_in(2):
        builder.wait_near(gap_ms)
    send_to(builder, sender, builder.dice.pick((name, name, "*")))


@move(10, "rename")
def held_at_the_edge(builder: ScenarioBuilder) -> None:
    if agents := builder.agents():
        who = builder.dice.pick(agents)
        old, new = builder.names[who], traffic.fresh_name(builder)
        builder.add(Rename(who, new))
        for name, edge_ms in ((old, spec.REACH_MS), (new, -spec.REACH_MS)):
            builder.add(Held(who, name, Offset(builder.near(edge_ms))))


@move(20)
def roster_in_transit(builder: ScenarioBuilder) -> None:
    """The roster is read while another engine's change to it has landed only in part."""
    other = agent_if_any(builder)
    if (far := elsewhere(builder, other)) and other in builder.names:
        by = builder.dice.pick(far)
        send_to(builder, by, builder.names[builder.scope.person_on(builder.engine_of(other))])
        link = builder.dice.pick((SyncLink(torn=Chance(1)), SyncLink(gap=Chance(1))))
        builder.add(Settle(), Who(by), link)
        builder.add(Rename(other, traffic.fresh_name(builder)))
        builder.add(Wait(Duration(15)), Who(by), List(by, sent=True), SyncLink())


@move(14, "rename")
def full_record(builder: ScenarioBuilder) -> None:
    """Enough renames, between the longest names, to take a name record to its limit."""
    if len(builder.setup.engines) == 1 and (agents := builder.agents()) and not builder.files[6:]:
        who = builder.dice.pick(agents)
        names = [face * NAME_MAX_CHARS for face in "\U0001f600\U0001f601"]
        times = spec.NAME_RECORD_MAX_BYTES // (2 * len(names[0].encode()) + 100) + 1
        builder.add(Repeat(times, tuple(Step(Rename(who, name)) for name in names)), Names(who))


@move(26, "rename", "receipts")
def cut_short(builder: ScenarioBuilder) -> None:
    """Something is acknowledged, crashes fall inside the next calls, and the reader looks again."""
    dice, by = builder.dice, agent_if_any(builder)
    if by not in builder.names:
        return
    sender, engine = other_caller(builder, by), builder.engine_of(by)
    first, second = (send_to(builder, sender, builder.names[by]) for _ in range(2))
    builder.add(Settle(), Read(by, first) if not dice.one_in(4) else List(by))
    if not dice.one_in(4):
        builder.wait_near(dice.pick((2 * spec.REACH_MS, spec.THROTTLE_MS)))
        builder.add(Rename(by, traffic.fresh_name(builder)))
    kind, earliest = dice.pick((Rename, Rename, Read, Read, Unread, List)), dice.between(1, 2)
    for crash_at in range(earliest, earliest + 3):
        if kind is Rename:
            builder.add(Rename(by, traffic.fresh_name(builder), crash_at=crash_at))
        else:
            call = {Read: Read(by, second), Unread: Unread(by, first), List: List(by)}[kind]
            builder.add(attrs.evolve(call, crash_at=crash_at))
        builder.add(faults.Start(engine), Names(by), List(by))
        builder.wait_near(dice.pick((5, spec.THROTTLE_MS + 1)))


@move(10, "rename")
def renamed_on_one_device(builder: ScenarioBuilder) -> None:
    """A person takes a new name on one device, and reads the mail to it on another.

    The first device may then be forgotten, which ends that name.
    """
    if pairs := on_two_devices(builder):
        here, there = builder.dice.pick(pairs)
        builder.add(Rename(here, traffic.fresh_name(builder)), Settle())
        send_to(builder, other_caller(builder, here), builder.names[here])
        builder.add(Settle(), List(there))
        if builder.dice.one_in(2):
            gone = builder.engine_of(here)
            builder.add(faults.Crash(gone), Forget(builder.engine_of(there), gone))
            builder.add(Wait(Duration(5 * SECOND)), List(there), Names(there))


@move(5)
def two_spellings(builder: ScenarioBuilder) -> None:
    """A name is taken, written to and searched for, with its accent encoded either way."""
    if (agents := builder.agents()) and "nameChecks" in builder.supports:
        who = builder.dice.pick(agents)
        taken, typed, sought = (builder.dice.pick(("Zo\u00eb", "Zoe\u0308")) for _ in range(3))
        builder.add(Rename(who, taken))
        send_to(builder, who, typed)
        builder.add(List(who, sent=True, from_=sought, to=sought))


@move(16, "rename")
def comeback(builder: ScenarioBuilder) -> None:
    """An agent leaves, its name passes on, and it returns."""
    if not (agents := builder.agents()):
        return
    handle = builder.dice.pick(agents)
    engine, name = builder.engine_of(handle), builder.names[handle]
    for verb in (List(handle), List(handle), Leave(handle)):
        if type(verb) is Leave or builder.dice.one_in(2):
            builder.add(verb)
            builder.wait_near(5 * SECOND)
    heir = builder.caller()
    if heir not in builder.scope.unnamed:
        builder.add(Rename(heir, builder.dice.pick((name, *builder.name_pool))))
        send_to(builder, builder.caller(), builder.names[heir])
    builder.wait_near(5 * SECOND)
    builder.add(Join(handle, engine, builder.dice.pick((name, *builder.name_pool))))
    if builder.dice.one_in(2):
        send_to(builder, builder.caller(), builder.names[handle])
        builder.wait_near(5 * SECOND)
        builder.add(Rename(handle, name))
    builder.add(List(handle), Names(handle))


@move(14, "chat")
def hidden_agent(builder: ScenarioBuilder) -> None:
    """A post, a change to who goes by its sender's name, and a read with the setting off."""
    by, reader = agent_if_any(builder), builder.caller()
    builder.add(Setting(builder.engine_of(reader), False), Post(by, as_=builder.label(None)))
    other = other_caller(builder, by)
    if by in builder.names and other in builder.names and not builder.dice.one_in(3):
        name = builder.names[by]
        builder.add(Rename(by, traffic.fresh_name(builder)))
        builder.add(Rename(other, name))
    builder.add(Settle(), Chat(reader, builder.dice.pick((None, "0"))))
    if builder.dice.one_in(2):
        builder.add(Setting(builder.engine_of(reader), True), Chat(reader))
