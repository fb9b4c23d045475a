"""Sequences in which mail misses its recipient, or only seems to."""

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
from sim.files.verbs import faults
from sim.files.verbs.calls import List, Read
from sim.files.verbs.schedule import Land
from sim.files.verbs.sessions import Join, Leave, Rename
from sim.scenario.model import Settle, Wait
from sim.scenario.values import SECOND, Chance, Duration, Offset


def _unused_name(builder: ScenarioBuilder) -> str:
    """A name that no earlier message went to."""
    return f"guide{len(builder.files)}"


@move(12, "rename")
def left_unread(builder: ScenarioBuilder) -> None:
    """An agent leaves with mail, most often unread, its engine may crash, and the sender looks."""
    if not (agents := builder.agents()):
        return
    dice, handle = builder.dice, builder.dice.pick(agents)
    engine, far = builder.engine_of(handle), elsewhere(builder, handle)
    sender = dice.pick(far) if far else other_caller(builder, handle)
    is_down = bool(far) and not dice.one_in(4)  # Then no notice shows that the mail arrived.
    builder.add(Settle(), *[faults.Crash(engine)] * is_down)
    label = send_to(builder, sender, builder.names[handle])
    builder.add(Settle(), *[faults.Start(engine)] * is_down)
    builder.add(dice.pick((List(handle), List(handle), Read(handle, label))))
    builder.add(Leave(handle))
    person = builder.scope.person_on(engine)
    for crash_at in dice.pick(((), (2, 3), (3, 4))):
        name = traffic.fresh_name(builder)
        builder.add(Rename(person, name, crash_at=crash_at), faults.Start(engine))
    builder.add(Settle(), List(sender, sent=True))


@move(12, "rename")
def name_given_up(builder: ScenarioBuilder) -> None:
    """A send crosses a rename or a departure. Each device of the sender then lists what it sent."""
    if not (agents := builder.agents()):
        return
    dice, handle = builder.dice, builder.dice.pick(agents)
    by, twins = other_caller(builder, handle), on_two_devices(builder)
    if twins and not dice.one_in(8):
        by = dice.pick(twins)[0]
        builder.add(Rename(handle, _unused_name(builder)))
    name = builder.names[handle]
    builder.add(Settle(), faults.Partition(((builder.engine_of(handle),),)))
    if dice.one_in(3):
        builder.add(Leave(handle))
    else:
        builder.add(Rename(handle, traffic.fresh_name(builder)))
    builder.wait_near(dice.pick((spec.REACH_MS, 5 * SECOND)))
    send_to(builder, by, name)
    builder.add(faults.Heal(), Settle())
    account = builder.accounts.get(by)
    same = [each for each in builder.callers() if builder.accounts.get(each) == account]
    builder.add(*(List(each, sent=True) for each in same if each == by or each in builder.people))


@move(9, "rename")
def read_and_renamed(builder: ScenarioBuilder) -> None:
    """An agent on a slow clock reads and renames, and the receipt is lost on its way."""
    who = agent_if_any(builder)
    if (far := elsewhere(builder, who)) and who in builder.agents():
        by, engine = builder.dice.pick(far), builder.engine_of(who)
        builder.add(Wait(Duration(10 * SECOND)), faults.Clock(engine, Offset(-5 * SECOND)))
        label = send_to(builder, by, builder.names[who])
        builder.add(Settle(), SyncLink(manual=True), Read(who, label))
        builder.add(Rename(who, traffic.fresh_name(builder)))
        builder.add(
            Land(presence=engine, to=builder.engine_of(by)), List(by, sent=True), SyncLink()
        )


@move(6, "rename")
def notified_and_renamed(builder: ScenarioBuilder) -> None:
    """A rename on a clock that steps back takes back a person's message. Both devices then look."""
    if (pairs := on_two_devices(builder)) and (agents := builder.agents()):
        (here, there), who = builder.dice.pick(pairs), builder.dice.pick(agents)
        builder.add(Rename(who, _unused_name(builder)), Wait(Duration(10 * SECOND)))
        send_to(builder, here, builder.names[who])
        builder.add(Settle(), faults.Clock(builder.engine_of(who), Offset(-5 * SECOND)))
        builder.add(Rename(who, traffic.fresh_name(builder)), Settle())
        builder.add(List(here, sent=True), List(there, sent=True))


@move(8, "rename")
def read_and_renamed_elsewhere(builder: ScenarioBuilder) -> None:
    """A person reads on one device, and gives up that name on another, whose clock steps back.

    The receipt is lost on its way.
    """
    if not (pairs := on_two_devices(builder)):
        return
    here, there = builder.dice.pick(pairs)
    senders = [each for each in elsewhere(builder, there) if each != here]
    by = builder.dice.pick(senders) if senders else here
    builder.add(Rename(here, _unused_name(builder)), Wait(Duration(10 * SECOND)))
    label = send_to(builder, by, builder.names[here])
    builder.add(Settle(), SyncLink(manual=True), Read(there, label))
    builder.add(faults.Clock(builder.engine_of(here), Offset(-5 * SECOND)))
    builder.add(Rename(here, traffic.fresh_name(builder)), List(here))
    for source in (builder.engine_of(there), builder.engine_of(here)):
        if source != builder.engine_of(by):
            builder.add(Land(presence=source, to=builder.engine_of(by)))
    builder.add(List(by, sent=True), SyncLink())


@move(6, "rename")
def kept_on_one_device(builder: ScenarioBuilder) -> None:
    """A person gives up a name on one device, while the other's presence file is being replaced."""
    if pairs := on_two_devices(builder):
        here, there = builder.dice.pick(pairs)
        by, name = builder.dice.pick(elsewhere(builder, there)), _unused_name(builder)
        builder.add(Rename(here, name), Rename(there, name), Wait(Duration(10 * SECOND)))
        send_to(builder, by, name)
        builder.add(faults.Clock(builder.engine_of(here), Offset(-5 * SECOND)))
        builder.add(Rename(here, traffic.fresh_name(builder)), List(here), Settle())
        builder.add(SyncLink(gap=Chance(1)), Join(name, builder.engine_of(there), "newcomer"))
        builder.add(Wait(Duration(15)), List(by, sent=True), SyncLink())
