"""What participants do."""

from typing import Literal

import attrs

from sim.files import spec
from sim.files.generate.author import Author, Move, Moves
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


def join(author: Author) -> None:
    dice, scope = author.dice, author.scope
    if free := [each for each in _HANDLES if each not in scope.agents]:
        handle, engine = free[dice.below(min(2, len(free)))], dice.pick(author.running())
        home = author.homes.get(handle)
        engine = home if home and home not in scope.down and not dice.one_in(4) else engine
        name = fresh_name(author)
        account = dice.pick(("ada", "bo", "zed")) if dice.one_in(5) else None
        author.add(sessions.Join(handle, engine, name, account, **author.interference()))
        author.names[handle], author.homes[handle] = name, engine
        author.accounts[handle] = account or author.account_on(engine)
        maybe_settle(author)


def fresh_name(author: Author) -> str:
    unused = [name for name in author.pool if name not in author.names.values()]
    return author.dice.pick(unused if unused and not author.dice.one_in(5) else author.pool)


def maybe_settle(author: Author) -> None:
    if author.dice.one_in(2):
        author.add(Settle())


def rename(author: Author) -> None:
    dice, agents = author.dice, author.agents()
    who = dice.pick(agents) if agents and not dice.one_in(5) else author.caller()
    if who in author.scope.unnamed:
        return
    if dice.one_in(20):
        author.add(sessions.Rename(who, dice.pick(_NO_NAMES)))
        return
    name, engine = fresh_name(author), author.engine_of(who)
    if who in agents and dice.one_in(4):
        reached = dice.pick(author.running()) if dice.one_in(3) else engine
        author.add(sessions.Frame(reached, who, name, **author.interference()))
        name = name if reached == engine else author.names[who]
    else:
        author.add(sessions.Rename(who, name, **author.interference()))
    author.names[who] = name


def leave(author: Author) -> None:
    if agents := author.agents():
        handle = author.dice.pick(agents)
        author.add(sessions.Leave(handle, **author.interference()))
        del author.names[handle]


def connect(author: Author) -> None:
    key = author.dice.pick(("cron", "cron", "scout", "scout", "a", "a", "\u00e9" + "k" * 63))
    # The text leaves it open whether a caller's key and an agent's handle can be one reader.
    if key not in author.scope.agents and (key not in _HANDLES or author.supports is EVERYTHING):
        author.add(sessions.Connect(key, author.any_engine()))


def _body(author: Author) -> Text:
    return author.dice.pick(_BODIES) if author.dice.one_in(6) else "Hello."


def _recipients(author: Author) -> str | tuple[str, ...]:
    dice = author.dice
    if dice.one_in(5):
        return "*"
    if dice.one_in(6):
        return tuple(author.name_in_use() for _ in range(dice.pick((2, 2, 2, 3, 0))))
    if dice.one_in(10):
        return ("*",) if dice.one_in(8) else dice.pick((*author.pool, "nobody", " SCOUT"))
    return author.name_in_use()


def send(author: Author) -> None:
    by, to = author.caller(), _recipients(author)
    earlier = author.file() if author.dice.one_in(5) else None
    label = author.label(by, () if to == "*" else (to,) if isinstance(to, str) else to)
    reply_to = earlier.label if earlier else None
    body, clash = _body(author), author.dice.one_in(30) and "freshIds" in author.supports
    author.add(
        calls.Send(by, to, reply_to, body=body, as_=label, clash=clash, **author.interference())
    )
    maybe_settle(author)


def post(author: Author) -> None:
    by = author.caller()
    author.add(
        calls.Post(by, body=_body(author), as_=author.label(by, None), **author.interference())
    )
    maybe_settle(author)


def _since(author: Author, *, direct: bool) -> str:
    file = author.file(direct=direct)
    return file.label if file and not author.dice.one_in(4) else "0"


def list_(author: Author) -> None:
    dice, filtered = author.dice, author.dice.one_in(2)
    author.add(
        calls.List(
            author.caller(),
            sent=dice.one_in(3),
            unread=filtered and dice.one_in(3),
            from_=author.name_in_use() if filtered and dice.one_in(3) else None,
            to=dice.pick((author.name_in_use(), "*")) if filtered and dice.one_in(3) else None,
            since=_since(author, direct=True) if filtered and dice.one_in(3) else None,
            with_body=dice.one_in(6),
            **author.interference(),
        )
    )


def plain_call(verb: type[ParticipantCall]) -> Move:
    """The move for a verb that has a `weight`."""

    def move(author: Author) -> None:
        if not issubclass(verb, AboutMessage):
            author.add(verb(author.caller(), **author.interference()))
        elif file := author.file(direct=True):
            callers = author.callers() if author.dice.one_in(4) else author.readers_of(file)
            author.add(verb(author.dice.pick(callers), file.label, **author.interference()))

    return move


PLAIN_CALLS = {v: plain_call(v) for v in VERBS if issubclass(v, ParticipantCall) and v.weight}


def chat(author: Author) -> None:
    since = _since(author, direct=False) if author.dice.one_in(3) else None
    author.add(calls.Chat(author.caller(), since, **author.interference()))


def mark_chat(author: Author) -> None:
    if file := author.file(direct=False):
        author.add(calls.MarkChat(author.caller(), (file.label,), **author.interference()))


def look_up(author: Author) -> None:
    dice, by, file = author.dice, author.caller(), author.file()
    verbs: list[CallVerb] = [lookups.Resolve(by, _recipients(author))]
    verbs.append(
        lookups.Held(by, author.name_in_use(), Offset(author.about(dice.pick((0, -spec.REACH_MS)))))
    )
    if file:
        verbs += [lookups.Load(by, file.label, "chat" if file.to is None else "messages")] * 2
    author.add(attrs.evolve(dice.pick(verbs), **author.interference()))


def stamp(author: Author) -> None:
    if file := author.file(direct=not author.dice.one_in(3)):
        at = Offset(author.about(author.dice.pick((0, -HOUR, spec.FUTURE_BOUND_MS))))
        field: Literal["read", "notified"] = "read" if author.dice.one_in(2) else "notified"
        author.add(lookups.Stamp(author.dice.pick(author.readers_of(file)), file.label, field, at))


def watch(author: Author) -> None:
    author.add(sessions.Watch(author.dice.pick(author.running()), **author.interference()))


def setting(author: Author) -> None:
    engine = author.dice.pick(author.running())
    author.add(sessions.Setting(engine, author.dice.one_in(4), **author.interference()))


def settle(author: Author) -> None:
    author.add(Settle())


def pause(author: Author) -> None:
    author.add(
        Wait(Duration(author.dice.pick((5000, 2000, 500, 5, 20, *_ABOUT_THE_REACH_MS, 30_000))))
    )


def idle(author: Author) -> None:
    author.wait_about(
        author.dice.pick(
            (MINUTE, HOUR, 2 * HOUR, DAY, 3 * DAY, spec.RETENTION_MS, spec.RETENTION_MS + DAY)
        )
    )


MOVES: Moves = {
    send: 120,
    list_: 70,
    settle: 40,
    **{move: verb.weight for verb, move in PLAIN_CALLS.items()},
    look_up: 14,
    stamp: 12,
    watch: 8,
    post: 45,
    chat: 45,
    mark_chat: 8,
    setting: 20,
    join: 45,
    rename: 45,
    leave: 25,
    connect: 8,
    pause: 50,
    idle: 25,
}
