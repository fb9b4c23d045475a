"""Sequences at the edges of the window and the throttle, and with wrong clocks."""

from sim.files import spec
from sim.files.generate import junk, traffic
from sim.files.generate.builder import ScenarioBuilder
from sim.files.generate.edges.steps import agent_if_any, elsewhere, other_caller, send_to
from sim.files.generate.moves import move
from sim.files.verbs import faults
from sim.files.verbs.calls import Chat, List, Post, Read
from sim.files.verbs.sessions import Forget, Rename
from sim.scenario.model import Settle
from sim.scenario.values import DAY, HOUR, MINUTE, SECOND, Offset


@move(6)
def a_millisecond_apart(builder: ScenarioBuilder) -> None:
    by = builder.caller()
    first = send_to(builder, by, "*")
    builder.wait_near(1)
    send_to(builder, by, "*")
    builder.add(List(by, sent=True, since=first))


@move(5)
def a_minute_apart(builder: ScenarioBuilder) -> None:
    by = builder.caller()
    builder.add(List(by))
    builder.wait_near(spec.THROTTLE_MS)
    builder.add(List(by))


@move(10, "retention")
def a_week_old(builder: ScenarioBuilder) -> None:
    by = builder.caller()
    if builder.dice.one_in(3):
        builder.add(Post(by, as_=builder.label(None)), Chat(by, "0"))
        builder.wait_near(spec.RETENTION_MS)
        builder.add(Chat(by, "0"))
        return
    reader = builder.caller()
    builder.add(Read(reader, label := send_to(builder, by, "*")))
    if builder.dice.one_in(2):  # A sync tool leaves something among its receipts.
        junk.plant_receipt(builder, reader, reader, label, flaw="name")
    if reader in builder.agents() and builder.dice.one_in(2):
        builder.add(Rename(reader, traffic.fresh_name(builder)))
    builder.wait_near(spec.RETENTION_MS + builder.dice.pick((0, 0, spec.REACH_MS)))
    if reader in builder.agents() and builder.dice.one_in(2):
        builder.add(Rename(reader, traffic.fresh_name(builder)))
    builder.add(List(reader), Read(reader, builder.files[-1].label))


@move(15, "announce", "retention")
def at_the_window(builder: ScenarioBuilder) -> None:
    """The last stamp inside the window, and the first one outside."""
    by = builder.caller()
    edge_ms, step_ms = builder.dice.pick(((spec.FUTURE_BOUND_MS, 1), (-spec.RETENTION_MS, -1)))
    for offset_ms in (edge_ms, edge_ms + step_ms):
        junk.look_at(builder, by, junk.plant_message(builder, builder.engine_of(by), offset_ms))


@move(7, "retention")
def expired_on_a_read_only_disk(builder: ScenarioBuilder) -> None:
    by = builder.caller()
    engine = builder.engine_of(by)
    label = junk.plant_message(builder, engine, -spec.RETENTION_MS - DAY)
    builder.add(faults.Disk(engine, read_only=True))
    junk.look_at(builder, by, label)
    builder.add(faults.Disk(engine))


@move(14, "announce", "retention")
def from_the_future(builder: ScenarioBuilder) -> None:
    """A file stamped far ahead, and then time for the other machines to publish their clocks."""
    by, dice = builder.caller(), builder.dice
    ahead_ms = dice.pick((30 * DAY, 30 * DAY, spec.FUTURE_BOUND_MS + HOUR // 2))
    if len(builder.setup.engines) > 2 and dice.one_in(2):  # One of them may find it timely.
        builder.add(faults.Clock(builder.any_engine(), Offset(ahead_ms)))
    junk.plant_message(builder, builder.engine_of(by), ahead_ms)
    builder.wait_near(dice.pick((2 * HOUR, 4 * HOUR, MINUTE)))
    builder.add(Chat(by) if builder.files[-1].to is None else List(by))


@move(16, "retention")
def one_wrong_clock(builder: ScenarioBuilder) -> None:
    """A message is sent, a clock goes far wrong, and its engine reads and sends."""
    dice, by = builder.dice, builder.caller()
    label = send_to(builder, other_caller(builder, by), "*")
    if not dice.one_in(4):
        builder.add(Settle(), Read(by, label))
    ahead_ms, behind_ms = spec.RETENTION_MS + DAY, -builder.near(spec.RETENTION_MS + 1)
    size_ms = dice.pick((ahead_ms, ahead_ms, -2 * spec.FUTURE_BOUND_MS, behind_ms))
    builder.add(faults.Clock(builder.engine_of(by), Offset(size_ms)))
    if dice.one_in(2):
        builder.wait_near(dice.pick((SECOND, 2 * HOUR)))
    builder.add(List(by))
    sent = send_to(builder, by, "*")
    if dice.one_in(2):  # The marks are saved under the wrong clock.
        builder.add(Read(by, sent), Chat(by))
    if not dice.one_in(4):
        builder.add(faults.Clock(builder.engine_of(by), Offset(-size_ms)), List(by))


@move(8, "retention")
def stale_reading(builder: ScenarioBuilder) -> None:
    """An engine is cut off for days. Then its clock jumps back to the others' last readings."""
    by, away_ms = builder.caller(), 2 * spec.FUTURE_BOUND_MS
    engine = builder.engine_of(by)
    builder.add(Settle(), faults.Partition(((engine,),)))
    builder.wait_near(away_ms)
    send_to(builder, by, "*")
    builder.add(faults.Clock(engine, Offset(-away_ms)), List(by))
    builder.add(faults.Clock(engine, Offset(away_ms)), faults.Heal())


@move(12, "retention")
def gone_for_good(builder: ScenarioBuilder) -> None:
    """An engine stops with mail on its way to it, is forgotten, and what it sent expires."""
    other = agent_if_any(builder)
    if (far := elsewhere(builder, other)) and other in builder.names:
        by = builder.dice.pick(far)
        engine, gone = builder.engine_of(by), builder.engine_of(other)
        send_to(builder, other, "*")
        send_to(builder, by, builder.names[other])
        builder.add(Settle(), faults.Crash(gone))
        send_to(builder, by, builder.names[other])
        builder.add(Forget(engine, gone), List(by, sent=True))
        builder.wait_near(spec.RETENTION_MS + 1)
        builder.add(List(by))


@move(12, "rename")
def named_on_a_fast_clock(builder: ScenarioBuilder) -> None:
    """A name begins at a time that its sender's clock has not reached."""
    dice, who = builder.dice, agent_if_any(builder)
    if who in builder.agents():
        engine, ahead_ms = builder.engine_of(who), dice.pick((HOUR, 2 * spec.FUTURE_BOUND_MS))
        builder.add(faults.Clock(engine, Offset(ahead_ms)))
        builder.add(Rename(who, traffic.fresh_name(builder)))
        builder.add(faults.Clock(engine, Offset(-ahead_ms)), Settle())
        send_to(builder, by := other_caller(builder, who), builder.names[who])
        if ahead_ms == HOUR:  # The next one has the same stamp.
            builder.add(faults.Crash(builder.engine_of(by)), faults.Start(builder.engine_of(by)))
            send_to(builder, by, builder.names[who])
