"""Short sequences that aim at the specification's edges, which single moves would seldom hit."""

from itertools import permutations

import attrs
import orjson

from sim.files.generate import junk, traffic
from sim.files.generate.author import Author, Moves
from sim.files.generate.faults import faulty_link, forget
from sim.files.stored import MESSAGE_BYTES, RECORD_BYTES, nfc
from sim.files.verbs import faults
from sim.files.verbs.calls import Chat, List, Post, Read, Receipts, Send
from sim.files.verbs.hands import Damage
from sim.files.verbs.lookups import Held, Names
from sim.files.verbs.sessions import Join, Leave, Rename, Setting
from sim.kernel.trace import START_MS
from sim.scenario.model import Settle
from sim.scenario.values import DAY, HOUR, MINUTE, SECOND, Offset, Repeated

_RACERS = (
    *(traffic.send, traffic.post, traffic.read, traffic.glance, traffic.look_up, traffic.look_up),
    *(traffic.join, traffic.rename, traffic.setting, traffic.watch, traffic.receipts, forget),
)


def _send(author: Author, by: str, name: str) -> str:
    label = author.label(by, () if name == "*" else (name,))
    author.add(Send(by, name, as_=label))
    return label


def _rename(author: Author, who: str, name: str) -> None:
    author.add(Rename(who, name))
    author.names[who] = name


def handover(author: Author) -> None:
    """A name changes hands, with mail to it a second before or after."""
    if len(agents := author.agents()) < 2:
        return
    old = author.dice.pick(agents)
    new = author.dice.pick([each for each in agents if each != old])
    name, sender = author.names[old], author.dice.pick((author.caller(), new))
    gap_ms = author.dice.pick((SECOND, SECOND, 1))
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
        name, edge_ms = author.dice.pick(((old, SECOND), (new, -SECOND)))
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
        author.dice.pick(_RACERS)(author)
        author.racing = False


def a_minute_apart(author: Author) -> None:
    by = author.caller()
    author.add(List(by))
    author.wait_about(MINUTE)
    author.add(List(by))


def a_week_old(author: Author) -> None:
    by = author.caller()
    if author.dice.one_in(3):
        author.add(Post(by, as_=author.label(by, None)), Chat(by, "0"))
        author.wait_about(7 * DAY)
        author.add(Chat(by, "0"))
        return
    reader = author.caller()
    author.add(Read(reader, _send(author, by, "*")))
    if reader in author.agents() and author.dice.one_in(2):
        _rename(author, reader, traffic.fresh_name(author))
    author.wait_about(7 * DAY + author.dice.pick((0, 0, SECOND)))
    if reader in author.agents() and author.dice.one_in(2):
        _rename(author, reader, traffic.fresh_name(author))
    author.add(List(reader), Read(reader, author.letters[-1].label))


def at_the_window(author: Author) -> None:
    by = author.caller()
    offset_ms = author.about(author.dice.pick((DAY, -7 * DAY)))
    label = junk.plant_message(author, author.engine_of(by), offset_ms)
    author.add(
        Chat(by) if author.letters[-1].to is None else author.dice.pick((List(by), Read(by, label)))
    )


def from_the_future(author: Author) -> None:
    """A file far ahead, and then the hours in which the other clocks may vouch against it."""
    by = author.caller()
    engine = author.engine_of(by)
    ghost_ms = (
        author.about(author.dice.pick((2 * HOUR, -2 * HOUR))) if author.dice.one_in(2) else None
    )
    if ghost_ms is not None:
        junk.plant_presence(author, engine, "ghost", ghost_ms - author.dice.below(2))
    junk.plant_message(author, engine, author.dice.pick((30 * DAY, DAY + HOUR // 2)))
    if ghost_ms is None or len(author.setup.engines) > 1:
        author.wait_about(author.dice.pick((2 * HOUR, MINUTE)))
    if ghost_ms is not None:
        junk.plant_presence(author, engine, "ghost", ghost_ms)
    author.add(Chat(by) if author.letters[-1].to is None else List(by))


def a_week_behind(author: Author) -> None:
    by = author.caller()
    for ghost in ("ghost", "wraith")[: author.dice.pick((2, 2, 1))]:
        junk.plant_presence(author, author.engine_of(by), ghost, author.about(7 * DAY + 1))
    _send(author, by, "*")


def largest_message(author: Author) -> None:
    by = author.caller()
    if by in author.names:
        kind = "person" if by in author.people else "agent"
        fields = {"from": nfc(author.names[by]), "kind": kind, "account": author.accounts[by]}
        room = MESSAGE_BYTES - len(orjson.dumps({**fields, "to": "*", "at": START_MS, "body": ""}))
        unit, size = author.dice.pick((("x", 1), ("x", 1), ("\u00e9", 2), ("\n", 2)))
        body = Repeated(unit, author.about(room // size))
        author.add(Send(by, "*", body=body, as_=author.label(by, ())))


def read_twice(author: Author) -> None:
    """One message, read by the same reader again: on another of its devices, if it has one."""
    dice, people = author.dice, [by for by in author.callers() if by in author.people]
    pairs = [(a, b) for a, b in permutations(people, 2) if author.accounts[a] == author.accounts[b]]
    first, second = dice.pick(pairs) if pairs else [author.caller()] * 2
    others = [
        by for by in author.callers() if author.accounts.get(by) != author.accounts.get(first)
    ]
    label = _send(author, dice.pick(others or author.callers()), "*")
    author.add(Settle())
    if pairs and dice.one_in(2):
        author.add(faulty_link(dice))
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
    author.add(Chat(reader) if chat else Receipts(reader, author.letters[-2].label))


def full_record(author: Author) -> None:
    """A rename that takes a name record to its limit."""
    if agents := author.agents():
        who, name = author.dice.pick(agents), traffic.fresh_name(author)
        growth = (
            len(orjson.dumps([{"until": START_MS}, {"name": nfc(name), "since": START_MS}])) - 3
        )
        author.add(Damage(who, "names", author.about(RECORD_BYTES - growth)))
        _rename(author, who, name)
        author.add(Names(who))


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
    if heir not in author.cast.unnamed:
        _rename(author, heir, author.dice.pick((name, *author.pool)))
        _send(author, author.caller(), author.names[heir])
    author.wait_about(5 * SECOND)
    author.names[handle] = author.dice.pick((name, *author.pool))
    author.add(Join(handle, engine, author.names[handle]), List(handle))
    author.accounts[handle] = author.account_of(engine)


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


MOVES: Moves = {
    handover: 25,
    a_millisecond_apart: 6,
    race: 30,
    held_at_the_edge: 6,
    a_minute_apart: 5,
    a_week_old: 10,
    at_the_window: 12,
    from_the_future: 10,
    a_week_behind: 2,
    largest_message: 6,
    read_twice: 15,
    overtaken: 10,
    full_record: 3,
    outage: 12,
    comeback: 10,
    hidden_agent: 10,
}
