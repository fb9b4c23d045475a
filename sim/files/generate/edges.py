"""Short sequences that aim at the specification's edges, which single moves would seldom hit."""

from itertools import permutations

import attrs
import orjson

from sim.files import spec
from sim.files.generate import junk, traffic
from sim.files.generate.author import Author, Moves
from sim.files.generate.faults import faulty_link, forget
from sim.files.names import NAME_MAX_CHARS, nfc
from sim.files.verbs import faults
from sim.files.verbs.calls import Chat, List, Post, Read, Receipts, Send, Unread
from sim.files.verbs.lookups import Held, Names, Who
from sim.files.verbs.sessions import Join, Leave, Rename, Setting
from sim.kernel.trace import START_MS
from sim.scenario.model import Link, Repeat, Settle, Step, Wait
from sim.scenario.values import DAY, HOUR, MINUTE, SECOND, Chance, Duration, Offset, Repeated

_RACERS = (
    *(traffic.send, traffic.post, traffic.look_up, *traffic.PLAIN_CALLS.values()),
    *(traffic.join, traffic.rename, traffic.setting, traffic.watch, forget),
)


def _send(author: Author, by: str, name: str) -> str:
    label = author.label(by, () if name == "*" else (name,))
    author.add(Send(by, name, as_=label))
    return label


def _rename(author: Author, who: str, name: str) -> None:
    author.add(Rename(who, name))
    author.names[who] = name


def _other_than(author: Author, by: str) -> str:
    return author.dice.pick([each for each in author.callers() if each != by] or [by])


def handover(author: Author) -> None:
    """A name changes hands, with mail to it a second before or after."""
    if len(agents := author.agents()) < 2:
        return
    old = author.dice.pick(agents)
    new = author.dice.pick([each for each in agents if each != old])
    name, sender = author.names[old], author.dice.pick((author.caller(), new))
    gap_ms = author.dice.pick((spec.REACH_MS, spec.REACH_MS, 1))
    if author.dice.one_in(2):
        _send(author, author.dice.pick((sender, old)), name)
        author.wait_about(gap_ms)
    _rename(author, old, traffic.fresh_name(author))
    _rename(author, new, name)
    if author.dice.one_in(2):
        author.wait_about(gap_ms)
    _send(author, sender, author.dice.pick((name, name, "*")))


def held_at_the_edge(author: Author) -> None:
    if agents := author.agents():
        who = author.dice.pick(agents)
        old, new = author.names[who], traffic.fresh_name(author)
        _rename(author, who, new)
        name, edge_ms = author.dice.pick(((old, spec.REACH_MS), (new, -spec.REACH_MS)))
        author.add(Held(who, name, Offset(author.about(edge_ms))))


def a_millisecond_apart(author: Author) -> None:
    by = author.caller()
    first = _send(author, by, "*")
    author.wait_about(1)
    _send(author, by, "*")
    author.add(List(by, sent=True, since=first))


def race(author: Author) -> None:
    """Something is on its way, and lands just as the next call is made."""
    if len(author.running()) > 1:
        by = author.caller()
        move = author.dice.pick((Send(by, "*"), Post(by), Rename(by, traffic.fresh_name(author))))
        if type(move) is Rename and by in author.names:
            _rename(author, by, move.name)
        elif isinstance(move, Send | Post):
            author.add(attrs.evolve(move, as_=author.label(by, () if type(move) is Send else None)))
        author.racing = True
        author.attempt(author.dice.pick(_RACERS))
        author.racing = False


def a_minute_apart(author: Author) -> None:
    by = author.caller()
    author.add(List(by))
    author.wait_about(spec.THROTTLE_MS)
    author.add(List(by))


def a_week_old(author: Author) -> None:
    by = author.caller()
    if author.dice.one_in(3):
        author.add(Post(by, as_=author.label(by, None)), Chat(by, "0"))
        author.wait_about(spec.RETENTION_MS)
        author.add(Chat(by, "0"))
        return
    reader = author.caller()
    author.add(Read(reader, _send(author, by, "*")))
    if reader in author.agents() and author.dice.one_in(2):
        _rename(author, reader, traffic.fresh_name(author))
    author.wait_about(spec.RETENTION_MS + author.dice.pick((0, 0, spec.REACH_MS)))
    if reader in author.agents() and author.dice.one_in(2):
        _rename(author, reader, traffic.fresh_name(author))
    author.add(List(reader), Read(reader, author.files[-1].label))


def at_the_window(author: Author) -> None:
    """The last stamp inside it, and the first one outside."""
    by = author.caller()
    edge_ms, step_ms = author.dice.pick(((spec.FUTURE_BOUND_MS, 1), (-spec.RETENTION_MS, -1)))
    for offset_ms in (edge_ms, edge_ms + step_ms):
        junk.look_at(author, by, junk.plant_message(author, author.engine_of(by), offset_ms))


def expired_on_a_read_only_disk(author: Author) -> None:
    by = author.caller()
    engine = author.engine_of(by)
    label = junk.plant_message(author, engine, -spec.RETENTION_MS - DAY)
    author.add(faults.Disk(engine, read_only=True))
    junk.look_at(author, by, label)
    author.add(faults.Disk(engine))


def from_the_future(author: Author) -> None:
    """A file far ahead, and then the hours in which the other clocks may speak against it."""
    by, dice = author.caller(), author.dice
    ahead_ms = dice.pick((30 * DAY, 30 * DAY, spec.FUTURE_BOUND_MS + HOUR // 2))
    if len(author.setup.engines) > 2 and dice.one_in(2):  # One of them may find it timely.
        author.add(faults.Clock(author.any_engine(), Offset(ahead_ms)))
    junk.plant_message(author, author.engine_of(by), ahead_ms)
    author.wait_about(dice.pick((2 * HOUR, 4 * HOUR, MINUTE)))
    author.add(Chat(by) if author.files[-1].to is None else List(by))


def one_wrong_clock(author: Author) -> None:
    """Mail is about, a clock goes far wrong, and its engine reads and sends."""
    dice, by = author.dice, author.caller()
    label = _send(author, _other_than(author, by), "*")
    if not dice.one_in(4):
        author.add(Settle(), Read(by, label))
    size_ms = dice.pick(
        (
            *[spec.RETENTION_MS + DAY] * 2,
            -2 * spec.FUTURE_BOUND_MS,
            -author.about(spec.RETENTION_MS + 1),
        )
    )
    author.add(faults.Clock(author.engine_of(by), Offset(size_ms)))
    if dice.one_in(2):
        author.wait_about(dice.pick((SECOND, 2 * HOUR)))
    author.add(List(by))
    _send(author, by, "*")
    if not dice.one_in(4):
        author.add(faults.Clock(author.engine_of(by), Offset(-size_ms)), List(by))


def stale_reading(author: Author) -> None:
    """An engine is out of touch for days, and then its clock goes back to the others' last word."""
    by, away_ms = author.caller(), 2 * spec.FUTURE_BOUND_MS
    engine = author.engine_of(by)
    author.add(Settle(), faults.Partition(((engine,),)))
    author.wait_about(away_ms)
    _send(author, by, "*")
    author.add(faults.Clock(engine, Offset(-away_ms)), List(by))
    author.add(faults.Clock(engine, Offset(away_ms)), faults.Heal())


def roster_in_transit(author: Author) -> None:
    """The roster is read while another engine's change to it has landed only in part."""
    by, other = author.caller(), author.caller()
    if author.engine_of(by) != author.engine_of(other) and other in author.names:
        author.add(Settle(), Who(by), Link(torn=Chance(1)))
        _rename(author, other, traffic.fresh_name(author))
        author.add(Wait(Duration(15)), Who(by), Link())


def question_and_answer(author: Author) -> None:
    asker, answerer = author.caller(), author.caller()
    question = _send(author, asker, "*")
    author.add(Settle(), Send(answerer, "*", question, as_=author.label(answerer, ())))


def largest_message(author: Author) -> None:
    """A small message first, which shows the rules how many bytes its other fields take."""
    by = author.caller()
    if by in author.names:
        kind = "person" if by in author.people else "agent"
        fields = {"from": nfc(author.names[by]), "kind": kind, "account": author.accounts[by]}
        room = spec.MESSAGE_MAX_BYTES - len(
            orjson.dumps({**fields, "to": "*", "at": START_MS, "body": ""})
        )
        unit, size = author.dice.pick((("x", 1), ("x", 1), ("\u00e9", 2), ("\n", 2)))
        for body in ("x", Repeated(unit, author.about(room // size))):
            author.add(Send(by, "*", body=body, as_=author.label(by, ())))


def read_twice(author: Author) -> None:
    """One message, read by the same reader again: on another of its devices, if it has one."""
    dice, people = author.dice, [by for by in author.callers() if by in author.people]
    pairs = [(a, b) for a, b in permutations(people, 2) if author.accounts[a] == author.accounts[b]]
    first, second = dice.pick(pairs) if pairs else [author.caller()] * 2
    others = [by for by in author.callers() if by not in (first, second)]
    label = _send(author, dice.pick(others or author.callers()), "*")
    author.add(Settle())
    if pairs and not dice.one_in(3):
        author.add(dice.pick((faulty_link(dice), Link(torn=Chance(1)), Link(gap=Chance(1)))))
    author.add(Read(first, label))
    author.wait_about(dice.pick((5, 5, 5 * SECOND)))
    author.add(Read(second, label, **author.interference()))


def overtaken(author: Author) -> None:
    """One file is held back from an engine while later ones get there and are read."""
    by, reader = author.caller(), author.caller()
    chat = author.dice.one_in(2)
    for held in (True, False):
        label = author.label(by, None if chat else ())
        author.add(Post(by, as_=label) if chat else Send(by, "*", as_=label))
        if held:
            author.add(faults.Hold(label, author.engine_of(reader)))
        author.wait_about(SECOND)
    author.add(Chat(reader) if chat else List(reader), faults.Heal(), Settle())
    author.add(Chat(reader) if chat else Receipts(reader, author.files[-2].label))


def full_record(author: Author) -> None:
    """Enough renames, between the longest names, to take a name record to its limit."""
    if len(author.setup.engines) == 1 and (agents := author.agents()) and not author.files[3:]:
        who = author.dice.pick(agents)
        names = [face * NAME_MAX_CHARS for face in "\U0001f600\U0001f601"]
        times = spec.NAME_RECORD_MAX_BYTES // (2 * len(names[0].encode()) + 100) + 1
        author.add(Repeat(times, tuple(Step(Rename(who, name)) for name in names)), Names(who))
        author.names[who] = names[1]


def cut_short(author: Author) -> None:
    """Something is acknowledged, crashes fall inside the next calls, and the reader looks again."""
    dice, by = author.dice, author.caller()
    if by not in author.names:
        return
    sender, engine = _other_than(author, by), author.engine_of(by)
    first, second = (_send(author, sender, author.names[by]) for _ in range(2))
    author.add(Settle(), Read(by, first) if not dice.one_in(4) else List(by))
    if not dice.one_in(4):
        author.wait_about(dice.pick((2 * spec.REACH_MS, spec.THROTTLE_MS)))
        _rename(author, by, traffic.fresh_name(author))
    kind, earliest = dice.pick((Rename, Rename, Read, Read, Unread, List)), dice.between(1, 2)
    for crash_at in range(earliest, earliest + 3):
        if kind is Rename:
            name = traffic.fresh_name(author)
            author.add(Rename(by, name, crash_at=crash_at))
            author.names[by] = name
        else:
            call = {Read: Read(by, second), Unread: Unread(by, first), List: List(by)}[kind]
            author.add(attrs.evolve(call, crash_at=crash_at))
        author.add(faults.Start(engine), List(by), Wait(Duration(5)))
    author.add(Names(by))


def left_unread(author: Author) -> None:
    """An agent leaves with mail, most often unread, its engine may crash, and the sender looks."""
    if not (agents := author.agents()):
        return
    dice, handle = author.dice, author.dice.pick(agents)
    engine, sender = author.engine_of(handle), _other_than(author, handle)
    label = _send(author, sender, author.names[handle])
    author.add(Settle(), dice.pick((List(handle), List(handle), Read(handle, label))))
    author.add(Leave(handle))
    del author.names[handle]
    person = author.scope.person_on(engine)
    for crash_at in dice.pick(((), (2, 3), (3, 4))):
        name = traffic.fresh_name(author)
        author.add(Rename(person, name, crash_at=crash_at), faults.Start(engine))
        author.names[person] = name
    author.add(Settle(), List(sender, sent=True))


def name_given_up(author: Author) -> None:
    """A send crosses a rename or a departure. Each device of the sender then lists what it sent."""
    if not (agents := author.agents()):
        return
    dice, handle = author.dice, author.dice.pick(agents)
    by, name = _other_than(author, handle), author.names[handle]
    author.add(Settle(), faults.Partition(((author.engine_of(handle),),)))
    if dice.one_in(3):
        author.add(Leave(handle))
        del author.names[handle]
    else:
        _rename(author, handle, traffic.fresh_name(author))
    author.wait_about(dice.pick((spec.REACH_MS, 5 * SECOND)))
    _send(author, by, name)
    author.add(faults.Heal(), Settle())
    same = [
        each for each in author.callers() if author.accounts.get(each) == author.accounts.get(by)
    ]
    author.add(*(List(each, sent=True) for each in same if each == by or each in author.people))


def joins_as_it_lands(author: Author) -> None:
    by = author.caller()
    author.add(Post(by, as_=author.label(by, None)))
    author.racing = True
    author.attempt(author.dice.pick((traffic.join, traffic.join, traffic.watch)))
    author.racing = False


def outage(author: Author) -> None:
    """Things arrive while an engine is down, one of them perhaps only in part."""
    by = author.caller()
    engine = author.dice.pick(author.running())
    author.add(faults.Crash(engine))
    if by in author.callers():
        _send(author, by, author.dice.pick(("*", author.name_in_use())))
        author.add(Settle())
    if author.dice.one_in(2):
        junk.in_two_parts(author, engine, between=faults.Start(engine))
    else:
        author.add(faults.Start(engine))
    if author.files and author.dice.one_in(2):
        author.add(faults.Redeliver(author.dice.pick(author.files[-2:]).label, engine), Settle())


def comeback(author: Author) -> None:
    """An agent leaves, its name passes on, and it returns."""
    if not (agents := author.agents()):
        return
    handle = author.dice.pick(agents)
    engine, name = author.engine_of(handle), author.names.pop(handle)
    for verb in (List(handle), List(handle), Leave(handle)):
        if type(verb) is Leave or author.dice.one_in(2):
            author.add(verb)
            author.wait_about(5 * SECOND)
    heir = author.caller()
    if heir not in author.scope.unnamed:
        _rename(author, heir, author.dice.pick((name, *author.pool)))
        _send(author, author.caller(), author.names[heir])
    author.wait_about(5 * SECOND)
    author.names[handle] = author.dice.pick((name, *author.pool))
    author.add(Join(handle, engine, author.names[handle]))
    author.accounts[handle] = author.account_on(engine)
    if author.dice.one_in(2):
        _send(author, author.caller(), author.names[handle])
        author.wait_about(5 * SECOND)
        _rename(author, handle, name)
    author.add(List(handle), Names(handle))


def hidden_agent(author: Author) -> None:
    """A post, a change to who goes by its sender's name, and a read with the setting off."""
    by, reader = author.caller(), author.caller()
    author.add(Setting(author.engine_of(reader), False), Post(by, as_=author.label(by, None)))
    other = author.caller()
    if by in author.names and other in author.names and author.dice.one_in(2):
        name = author.names[by]
        _rename(author, by, traffic.fresh_name(author))
        _rename(author, other, name)
    author.add(Settle(), Chat(reader, author.dice.pick((None, "0"))))
    if author.dice.one_in(2):
        author.add(Setting(author.engine_of(reader), True), Chat(reader))


MOVES: Moves = {
    handover: 25,
    a_millisecond_apart: 6,
    race: 30,
    held_at_the_edge: 6,
    a_minute_apart: 5,
    a_week_old: 10,
    at_the_window: 15,
    from_the_future: 10,
    one_wrong_clock: 10,
    stale_reading: 6,
    expired_on_a_read_only_disk: 5,
    roster_in_transit: 8,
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
    hidden_agent: 10,
}
