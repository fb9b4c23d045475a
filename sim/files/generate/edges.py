"""Short sequences that aim at the specification's edges, which single moves would seldom hit."""

import orjson

from sim.files.generate import junk, traffic
from sim.files.generate.author import Author, Moves
from sim.files.stored import MESSAGE_BYTES, nfc
from sim.files.verbs import faults
from sim.files.verbs.calls import Chat, List, Post, Read, Receipts, Send
from sim.files.verbs.sessions import Rename
from sim.kernel.trace import START_MS
from sim.scenario.model import Repeat, Settle, Step
from sim.scenario.values import DAY, HOUR, MINUTE, SECOND, Repeated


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
    if author.dice.one_in(2):
        _send(author, sender, name)
        author.wait_about(SECOND)
    _rename(author, old, traffic.fresh_name(author))
    _rename(author, new, name)
    if author.dice.one_in(2):
        author.wait_about(SECOND)
    _send(author, sender, author.dice.pick((name, name, "*")))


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
    sender, first = author.caller(), author.caller()
    devices = [by for by in author.callers() if by in author.people and by != first]
    same = [
        by
        for by in devices
        if first in author.people and author.accounts[by] == author.accounts[first]
    ]
    second = author.dice.pick(same or [first])
    label = _send(author, sender, "*")
    author.add(Settle(), Read(first, label))
    author.wait_about(author.dice.pick((5, 5, 5 * SECOND)))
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


def many_names(author: Author) -> None:
    """Enough long names to fill a name record."""
    if len(author.setup.engines) == 1 and (agents := author.agents()):
        who = author.dice.pick(agents)
        names = [face * 64 for face in "\U0001f600\U0001f601"]
        author.add(Repeat(105, tuple(Step(Rename(who, name)) for name in names)))
        _rename(author, who, traffic.fresh_name(author))


MOVES: Moves = {
    handover: 25,
    a_minute_apart: 5,
    a_week_old: 10,
    at_the_window: 12,
    from_the_future: 10,
    a_week_behind: 2,
    largest_message: 6,
    read_twice: 15,
    overtaken: 10,
    many_names: 1,
}
