"""Short sequences that aim at the specification's edges, which single moves would seldom hit."""

from itertools import permutations

import attrs
import orjson

from sim.files import spec
from sim.files.generate import junk, traffic
from sim.files.generate.builder import Moves, ScenarioBuilder
from sim.files.generate.faults import faulty_link, forget
from sim.files.link import SyncLink
from sim.files.names import NAME_MAX_CHARS, nfc
from sim.files.verbs import faults
from sim.files.verbs.calls import Chat, List, Post, Read, Receipts, Send, Unread
from sim.files.verbs.lookups import Held, Names, Who
from sim.files.verbs.manual_edits import Delete
from sim.files.verbs.sessions import Join, Leave, Rename, Setting
from sim.kernel.trace import START_MS
from sim.scenario.model import Repeat, Settle, Step, Wait
from sim.scenario.values import DAY, HOUR, MINUTE, SECOND, Chance, Duration, Offset, Repeated

_RACERS = (
    *(traffic.send, traffic.post, traffic.look_up, *traffic.PLAIN_CALLS.values()),
    *(traffic.join, traffic.rename, traffic.setting, traffic.watch, forget),
)


def _send(builder: ScenarioBuilder, by: str, name: str) -> str:
    label = builder.label(by, () if name == "*" else (name,))
    builder.add(Send(by, name, as_=label))
    return label


def _rename(builder: ScenarioBuilder, who: str, name: str) -> None:
    builder.add(Rename(who, name))
    builder.names[who] = name


def _other_than(builder: ScenarioBuilder, by: str) -> str:
    return builder.dice.pick([each for each in builder.callers() if each != by] or [by])


def _agent_if_any(builder: ScenarioBuilder) -> str:
    """Most often an agent, and now and then any caller."""
    return builder.dice.pick([builder.caller(), *builder.agents() * 2])


def handover(builder: ScenarioBuilder) -> None:
    """A name changes hands, with mail to it a second before or after."""
    if len(agents := builder.agents()) < 2:
        return
    old = builder.dice.pick(agents)
    new = builder.dice.pick([each for each in agents if each != old])
    name, sender = builder.names[old], builder.dice.pick((builder.caller(), new))
    gap_ms = builder.dice.pick((spec.REACH_MS, spec.REACH_MS, 1))
    if builder.dice.one_in(2):
        _send(builder, builder.dice.pick((sender, old)), name)
        builder.wait_near(gap_ms)
    _rename(builder, old, traffic.fresh_name(builder))
    _rename(builder, new, name)
    if builder.dice.one_in(2):
        builder.wait_near(gap_ms)
    _send(builder, sender, builder.dice.pick((name, name, "*")))


def held_at_the_edge(builder: ScenarioBuilder) -> None:
    if agents := builder.agents():
        who = builder.dice.pick(agents)
        old, new = builder.names[who], traffic.fresh_name(builder)
        _rename(builder, who, new)
        name, edge_ms = builder.dice.pick(((old, spec.REACH_MS), (new, -spec.REACH_MS)))
        builder.add(Held(who, name, Offset(builder.near(edge_ms))))


def a_millisecond_apart(builder: ScenarioBuilder) -> None:
    by = builder.caller()
    first = _send(builder, by, "*")
    builder.wait_near(1)
    _send(builder, by, "*")
    builder.add(List(by, sent=True, since=first))


def race(builder: ScenarioBuilder) -> None:
    """Something is on its way, and lands just as the next call is made."""
    if len(builder.running()) > 1:
        by = builder.caller()
        move = builder.dice.pick((Send(by, "*"), Post(by), Rename(by, traffic.fresh_name(builder))))
        if type(move) is Rename and by in builder.names:
            _rename(builder, by, move.name)
        elif isinstance(move, Send | Post):
            label = builder.label(by, () if type(move) is Send else None)
            builder.add(attrs.evolve(move, as_=label))
        builder.racing = True
        builder.attempt(builder.dice.pick(_RACERS))
        builder.racing = False


def a_minute_apart(builder: ScenarioBuilder) -> None:
    by = builder.caller()
    builder.add(List(by))
    builder.wait_near(spec.THROTTLE_MS)
    builder.add(List(by))


def a_week_old(builder: ScenarioBuilder) -> None:
    by = builder.caller()
    if builder.dice.one_in(3):
        builder.add(Post(by, as_=builder.label(by, None)), Chat(by, "0"))
        builder.wait_near(spec.RETENTION_MS)
        builder.add(Chat(by, "0"))
        return
    reader = builder.caller()
    builder.add(Read(reader, label := _send(builder, by, "*")))
    if builder.dice.one_in(2):  # A sync tool leaves something among its receipts.
        junk.plant_receipt(builder, reader, reader, label, flaw="name")
    if reader in builder.agents() and builder.dice.one_in(2):
        _rename(builder, reader, traffic.fresh_name(builder))
    builder.wait_near(spec.RETENTION_MS + builder.dice.pick((0, 0, spec.REACH_MS)))
    if reader in builder.agents() and builder.dice.one_in(2):
        _rename(builder, reader, traffic.fresh_name(builder))
    builder.add(List(reader), Read(reader, builder.files[-1].label))


def at_the_window(builder: ScenarioBuilder) -> None:
    """The last stamp inside the window, and the first one outside."""
    by = builder.caller()
    edge_ms, step_ms = builder.dice.pick(((spec.FUTURE_BOUND_MS, 1), (-spec.RETENTION_MS, -1)))
    for offset_ms in (edge_ms, edge_ms + step_ms):
        junk.look_at(builder, by, junk.plant_message(builder, builder.engine_of(by), offset_ms))


def expired_on_a_read_only_disk(builder: ScenarioBuilder) -> None:
    by = builder.caller()
    engine = builder.engine_of(by)
    label = junk.plant_message(builder, engine, -spec.RETENTION_MS - DAY)
    builder.add(faults.Disk(engine, read_only=True))
    junk.look_at(builder, by, label)
    builder.add(faults.Disk(engine))


def from_the_future(builder: ScenarioBuilder) -> None:
    """A file stamped far ahead, and then time for the other machines to publish their clocks."""
    by, dice = builder.caller(), builder.dice
    ahead_ms = dice.pick((30 * DAY, 30 * DAY, spec.FUTURE_BOUND_MS + HOUR // 2))
    if len(builder.setup.engines) > 2 and dice.one_in(2):  # One of them may find it timely.
        builder.add(faults.Clock(builder.any_engine(), Offset(ahead_ms)))
    junk.plant_message(builder, builder.engine_of(by), ahead_ms)
    builder.wait_near(dice.pick((2 * HOUR, 4 * HOUR, MINUTE)))
    builder.add(Chat(by) if builder.files[-1].to is None else List(by))


def one_wrong_clock(builder: ScenarioBuilder) -> None:
    """A message is sent, a clock goes far wrong, and its engine reads and sends."""
    dice, by = builder.dice, builder.caller()
    label = _send(builder, _other_than(builder, by), "*")
    if not dice.one_in(4):
        builder.add(Settle(), Read(by, label))
    ahead_ms, behind_ms = spec.RETENTION_MS + DAY, -builder.near(spec.RETENTION_MS + 1)
    size_ms = dice.pick((ahead_ms, ahead_ms, -2 * spec.FUTURE_BOUND_MS, behind_ms))
    builder.add(faults.Clock(builder.engine_of(by), Offset(size_ms)))
    if dice.one_in(2):
        builder.wait_near(dice.pick((SECOND, 2 * HOUR)))
    builder.add(List(by))
    _send(builder, by, "*")
    if not dice.one_in(4):
        builder.add(faults.Clock(builder.engine_of(by), Offset(-size_ms)), List(by))


def stale_reading(builder: ScenarioBuilder) -> None:
    """An engine is cut off for days. Then its clock jumps back to the others' last readings."""
    by, away_ms = builder.caller(), 2 * spec.FUTURE_BOUND_MS
    engine = builder.engine_of(by)
    builder.add(Settle(), faults.Partition(((engine,),)))
    builder.wait_near(away_ms)
    _send(builder, by, "*")
    builder.add(faults.Clock(engine, Offset(-away_ms)), List(by))
    builder.add(faults.Clock(engine, Offset(away_ms)), faults.Heal())


def roster_in_transit(builder: ScenarioBuilder) -> None:
    """The roster is read while another engine's change to it has landed only in part."""
    other = _agent_if_any(builder)
    far = [by for by in builder.callers() if builder.engine_of(by) != builder.engine_of(other)]
    if far and other in builder.names:
        by = builder.dice.pick(far)
        builder.add(Settle(), Who(by), SyncLink(torn=Chance(1)))
        _rename(builder, other, traffic.fresh_name(builder))
        builder.add(Wait(Duration(15)), Who(by), SyncLink())


def named_on_a_fast_clock(builder: ScenarioBuilder) -> None:
    """A name begins at a time that its sender's clock has not reached."""
    dice, who = builder.dice, _agent_if_any(builder)
    if who in builder.agents():
        engine, ahead_ms = builder.engine_of(who), dice.pick((HOUR, 2 * spec.FUTURE_BOUND_MS))
        builder.add(faults.Clock(engine, Offset(ahead_ms)))
        _rename(builder, who, traffic.fresh_name(builder))
        builder.add(faults.Clock(engine, Offset(-ahead_ms)), Settle())
        _send(builder, _other_than(builder, who), builder.names[who])


def after_the_notice(builder: ScenarioBuilder) -> None:
    """An agent is told of a message. Then its file goes and returns, or its receipt is replaced."""
    who = _agent_if_any(builder)
    engine, label = builder.engine_of(who), _send(builder, _other_than(builder, who), "*")
    builder.add(Settle(), List(who))
    if builder.dice.one_in(2):
        builder.add(Delete(engine, label), faults.Redeliver(label, engine), Settle(), List(who))
    else:
        junk.plant_receipt(builder, who, who, label, flaw=None)


def question_and_answer(builder: ScenarioBuilder) -> None:
    asker, answerer = builder.caller(), builder.caller()
    question = _send(builder, asker, "*")
    builder.add(Settle(), Send(answerer, "*", question, as_=builder.label(answerer, ())))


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
            builder.add(Send(by, "*", body=body, as_=builder.label(by, ())))


def read_twice(builder: ScenarioBuilder) -> None:
    """One message, read by the same reader again: on another of its devices, if it has one."""
    dice, people = builder.dice, [by for by in builder.callers() if by in builder.people]
    accounts = builder.accounts
    pairs = [(a, b) for a, b in permutations(people, 2) if accounts[a] == accounts[b]]
    first, second = dice.pick(pairs) if pairs else [builder.caller()] * 2
    others = [by for by in builder.callers() if by not in (first, second)]
    label = _send(builder, dice.pick(others or builder.callers()), "*")
    builder.add(Settle())
    if pairs and not dice.one_in(3):
        links = faulty_link(dice), SyncLink(torn=Chance(1)), SyncLink(gap=Chance(1))
        builder.add(dice.pick(links))
    builder.add(Read(first, label))
    builder.wait_near(dice.pick((5, 5, 5 * SECOND)))
    builder.add(Read(second, label, **builder.interference()))


def overtaken(builder: ScenarioBuilder) -> None:
    """One file is held back from an engine while later ones get there and are read."""
    by, reader = builder.caller(), builder.caller()
    chat = builder.dice.one_in(2)
    for held in (True, False):
        label = builder.label(by, None if chat else ())
        builder.add(Post(by, as_=label) if chat else Send(by, "*", as_=label))
        if held:
            builder.add(faults.Hold(label, builder.engine_of(reader)))
        builder.wait_near(SECOND)
    builder.add(Chat(reader) if chat else List(reader), faults.Heal(), Settle())
    builder.add(Chat(reader) if chat else Receipts(reader, builder.files[-2].label))


def full_record(builder: ScenarioBuilder) -> None:
    """Enough renames, between the longest names, to take a name record to its limit."""
    if len(builder.setup.engines) == 1 and (agents := builder.agents()) and not builder.files[3:]:
        who = builder.dice.pick(agents)
        names = [face * NAME_MAX_CHARS for face in "\U0001f600\U0001f601"]
        times = spec.NAME_RECORD_MAX_BYTES // (2 * len(names[0].encode()) + 100) + 1
        builder.add(Repeat(times, tuple(Step(Rename(who, name)) for name in names)), Names(who))
        builder.names[who] = names[1]


def cut_short(builder: ScenarioBuilder) -> None:
    """Something is acknowledged, crashes fall inside the next calls, and the reader looks again."""
    dice, by = builder.dice, _agent_if_any(builder)
    if by not in builder.names:
        return
    sender, engine = _other_than(builder, by), builder.engine_of(by)
    first, second = (_send(builder, sender, builder.names[by]) for _ in range(2))
    builder.add(Settle(), Read(by, first) if not dice.one_in(4) else List(by))
    if not dice.one_in(4):
        builder.wait_near(dice.pick((2 * spec.REACH_MS, spec.THROTTLE_MS)))
        _rename(builder, by, traffic.fresh_name(builder))
    kind, earliest = dice.pick((Rename, Rename, Read, Read, Unread, List)), dice.between(1, 2)
    for crash_at in range(earliest, earliest + 3):
        if kind is Rename:
            name = traffic.fresh_name(builder)
            builder.add(Rename(by, name, crash_at=crash_at))
            builder.names[by] = name
        else:
            call = {Read: Read(by, second), Unread: Unread(by, first), List: List(by)}[kind]
            builder.add(attrs.evolve(call, crash_at=crash_at))
        builder.add(faults.Start(engine), Names(by), List(by))
        builder.wait_near(dice.pick((5, spec.THROTTLE_MS + 1)))


def left_unread(builder: ScenarioBuilder) -> None:
    """An agent leaves with mail, most often unread, its engine may crash, and the sender looks."""
    if not (agents := builder.agents()):
        return
    dice, handle = builder.dice, builder.dice.pick(agents)
    engine, sender = builder.engine_of(handle), _other_than(builder, handle)
    label = _send(builder, sender, builder.names[handle])
    builder.add(Settle(), dice.pick((List(handle), List(handle), Read(handle, label))))
    builder.add(Leave(handle))
    del builder.names[handle]
    person = builder.scope.person_on(engine)
    for crash_at in dice.pick(((), (2, 3), (3, 4))):
        name = traffic.fresh_name(builder)
        builder.add(Rename(person, name, crash_at=crash_at), faults.Start(engine))
        builder.names[person] = name
    builder.add(Settle(), List(sender, sent=True))


def name_given_up(builder: ScenarioBuilder) -> None:
    """A send crosses a rename or a departure. Each device of the sender then lists what it sent."""
    if not (agents := builder.agents()):
        return
    dice, handle = builder.dice, builder.dice.pick(agents)
    by, name = _other_than(builder, handle), builder.names[handle]
    builder.add(Settle(), faults.Partition(((builder.engine_of(handle),),)))
    if dice.one_in(3):
        builder.add(Leave(handle))
        del builder.names[handle]
    else:
        _rename(builder, handle, traffic.fresh_name(builder))
    builder.wait_near(dice.pick((spec.REACH_MS, 5 * SECOND)))
    _send(builder, by, name)
    builder.add(faults.Heal(), Settle())
    account = builder.accounts.get(by)
    same = [each for each in builder.callers() if builder.accounts.get(each) == account]
    builder.add(*(List(each, sent=True) for each in same if each == by or each in builder.people))


def joins_as_it_lands(builder: ScenarioBuilder) -> None:
    by = builder.caller()
    builder.add(Post(by, as_=builder.label(by, None)))
    builder.racing = True
    builder.attempt(builder.dice.pick((traffic.join, traffic.join, traffic.watch)))
    builder.racing = False


def outage(builder: ScenarioBuilder) -> None:
    """Things arrive while an engine is down, one of them perhaps only in part."""
    by = builder.caller()
    engine = builder.dice.pick(builder.running())
    builder.add(faults.Crash(engine))
    if by in builder.callers():
        _send(builder, by, builder.dice.pick(("*", builder.name_in_use())))
        builder.add(Settle())
    if builder.dice.one_in(2):
        junk.in_two_parts(builder, engine, between=faults.Start(engine))
    else:
        builder.add(faults.Start(engine))
    if builder.files and builder.dice.one_in(2):
        builder.add(faults.Redeliver(builder.dice.pick(builder.files[-2:]).label, engine), Settle())


def comeback(builder: ScenarioBuilder) -> None:
    """An agent leaves, its name passes on, and it returns."""
    if not (agents := builder.agents()):
        return
    handle = builder.dice.pick(agents)
    engine, name = builder.engine_of(handle), builder.names.pop(handle)
    for verb in (List(handle), List(handle), Leave(handle)):
        if type(verb) is Leave or builder.dice.one_in(2):
            builder.add(verb)
            builder.wait_near(5 * SECOND)
    heir = builder.caller()
    if heir not in builder.scope.unnamed:
        _rename(builder, heir, builder.dice.pick((name, *builder.name_pool)))
        _send(builder, builder.caller(), builder.names[heir])
    builder.wait_near(5 * SECOND)
    builder.names[handle] = builder.dice.pick((name, *builder.name_pool))
    builder.add(Join(handle, engine, builder.names[handle]))
    builder.accounts[handle] = builder.account_on(engine)
    if builder.dice.one_in(2):
        _send(builder, builder.caller(), builder.names[handle])
        builder.wait_near(5 * SECOND)
        _rename(builder, handle, name)
    builder.add(List(handle), Names(handle))


def hidden_agent(builder: ScenarioBuilder) -> None:
    """A post, a change to who goes by its sender's name, and a read with the setting off."""
    by, reader = _agent_if_any(builder), builder.caller()
    builder.add(Setting(builder.engine_of(reader), False), Post(by, as_=builder.label(by, None)))
    other = _other_than(builder, by)
    if by in builder.names and other in builder.names and not builder.dice.one_in(3):
        name = builder.names[by]
        _rename(builder, by, traffic.fresh_name(builder))
        _rename(builder, other, name)
    builder.add(Settle(), Chat(reader, builder.dice.pick((None, "0"))))
    if builder.dice.one_in(2):
        builder.add(Setting(builder.engine_of(reader), True), Chat(reader))


MOVES: Moves = {
    handover: 25,
    a_millisecond_apart: 6,
    race: 30,
    held_at_the_edge: 6,
    a_minute_apart: 5,
    a_week_old: 10,
    at_the_window: 15,
    from_the_future: 14,
    one_wrong_clock: 10,
    stale_reading: 8,
    expired_on_a_read_only_disk: 5,
    roster_in_transit: 10,
    named_on_a_fast_clock: 8,
    after_the_notice: 14,
    question_and_answer: 6,
    cut_short: 12,
    largest_message: 6,
    read_twice: 20,
    overtaken: 10,
    full_record: 8,
    outage: 12,
    left_unread: 8,
    name_given_up: 8,
    joins_as_it_lands: 10,
    comeback: 10,
    hidden_agent: 14,
}
