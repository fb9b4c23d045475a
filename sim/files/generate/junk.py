"""Files that no engine wrote. Most have a single flaw."""

import json

from sim.files import spec
from sim.files.generate.builder import ScenarioBuilder, names_among
from sim.files.generate.moves import move
from sim.files.verbs.calls import Chat, List, Read, Receipts, Send
from sim.files.verbs.faults import Crash, Start
from sim.files.verbs.lookups import Load, Names
from sim.files.verbs.manual_edits import Damage, Delete, Plant, PlantReceipts
from sim.kernel.trace import START_MS
from sim.scenario.model import Settle, Verb, Wait
from sim.scenario.values import DAY, HOUR, SECOND, Duration

_ABSENT = object()
_NOT_JSON = ("", "{", "[]", "null", '{"at":NaN}', '{"at":1e999}')
_MESSAGE_FLAWS: tuple[tuple[str, object], ...] = (
    *(("kind", value) for value in ("robot", _ABSENT, "person")),
    *(("account", value) for value in (7, None, _ABSENT, "ada")),
    *(("to", value) for value in ("scout", [], ["*"], _ABSENT, None)),
    *(("to", ["scout", value]) for value in (7, "*", "n" * 65)),
    *(("replyTo", value) for value in ("../../x", 7, f"{START_MS}-gone-000000")),
    *(("at", value) for value in (True, "now", _ABSENT, 1.5, 2**63, 2**63 - 1)),
    *(("from", value) for value in (7, _ABSENT, "x\n\x1b[31mAda")),
    *(("body", value) for value in (7, _ABSENT)),
    ("extra", 1),
)
_NOT_NFC = ("from", "Jose\u0301")  # Only with `nameChecks` is this the same name as in NFC.
_RECEIPT_FLAWS: tuple[tuple[str, object], ...] = (
    *(("key", value) for value in ("other", "agent-other", _ABSENT)),
    *(("name", value) for value in ("", 7, _ABSENT)),
    *(("readAt", value) for value in (True, "soon", _ABSENT, None, 0)),
    *(("notifiedAt", value) for value in (False, START_MS, START_MS + 400 * DAY)),
)
_GHOST_FLAWS: tuple[tuple[str, object], ...] = (("name", "*"), ("kind", "robot"), ("since", "x"))
_FILE_NAMES = (
    "notes.json",
    f"{START_MS}-x-abc123",
    f"{START_MS}-x-abc123.json.tmp",
    f"{START_MS}-X-abc123.json",
    f"{START_MS}-x-abc12.json",
    f"{START_MS // 10}-x-abc123.json",
    f"{START_MS}-x-abc123-laptop.json",
    f"{START_MS}-x-ray-abc123.json",
    f"{START_MS}-surveyor-of-the-eastern-region-abc123.json",
)
_WINDOW_EDGES_MS = (
    *(spec.FUTURE_BOUND_MS + each for each in (0, HOUR, DAY, 30 * DAY)),
    *(-spec.RETENTION_MS, -spec.RETENTION_MS - DAY, -DAY),
)


def text_of(fields: dict[str, object]) -> str:
    present = {name: value for name, value in fields.items() if value is not _ABSENT}
    return json.dumps(present, separators=(",", ":")).replace('"$stamp"', "$stamp")


def _flawed(
    builder: ScenarioBuilder, fields: dict[str, object], flaws: tuple[tuple[str, object], ...]
) -> str:
    if builder.dice.one_in(12):
        return builder.dice.pick((*_NOT_JSON, "\ufeff" + text_of(fields)))
    return text_of(fields | dict([builder.dice.pick(flaws)]))


def plant_message(
    builder: ScenarioBuilder, engine: str, offset_ms: int = 0, *, flawed: bool = False
) -> str:
    """Returns its label. One in three goes to the chat."""
    dice = builder.dice
    sender = builder.name_in_use() if dice.one_in(3) else "x"
    fields: dict[str, object] = {"from": sender, "kind": "agent", "at": "$stamp", "body": "hi"}
    if dice.one_in(2):
        fields["account"] = dice.pick(("ada", "bo", "zed"))
    to = None if dice.one_in(3) else (builder.name_in_use(),) if dice.one_in(3) else ()
    if to is not None:
        fields["to"] = to or "*"
    flaw = dice.pick(("field", "field", "field", "name", "name", "size")) if flawed else None
    number = f"{len(builder.files):03}"
    name = dice.pick(_FILE_NAMES).replace("abc", number) if flaw == "name" else None
    if name and "surveyor" in name:  # another writer, whose slugs are longer than driftpost's
        fields["from"] = "Surveyor of the eastern region"
    flaws = (*_MESSAGE_FLAWS, _NOT_NFC) if "nameChecks" in builder.supports else _MESSAGE_FLAWS
    label = builder.label(to)
    plant = Plant(
        engine,
        _flawed(builder, fields, flaws) if flaw == "field" else text_of(fields),
        "chat" if to is None else "messages",
        builder.on_clock_of(engine, offset_ms),
        name,
        size=builder.near(spec.MESSAGE_MAX_BYTES) if flaw == "size" else 0,
        as_=label,
    )
    builder.add(plant)
    return label


def look_at(builder: ScenarioBuilder, by: str, label: str) -> None:
    """One of the calls that could show the latest file."""
    if builder.files[-1].to is None:
        builder.add(builder.dice.pick((Chat(by), Load(by, label, "chat"))))
    else:
        builder.add(builder.dice.pick((List(by), Read(by, label), Load(by, label, "messages"))))


@move(60)
def flawed_message(builder: ScenarioBuilder) -> None:
    """A few at a time, since there are many flaws and one listing shows them all."""
    by = builder.caller()
    for _ in range(builder.dice.between(1, 4)):
        label = plant_message(builder, builder.engine_of(by), flawed=True)
        if not builder.dice.one_in(3):
            look_at(builder, by, label)


@move(20, "retention")
def dated_message(builder: ScenarioBuilder) -> None:
    plant_message(builder, builder.any_engine(), builder.near(builder.dice.pick(_WINDOW_EDGES_MS)))


def in_two_parts(builder: ScenarioBuilder, engine: str, between: Verb) -> None:
    """A file that is written in place: first a part of it, and later the whole."""
    text = text_of({"from": "x", "kind": "agent", "to": "*", "at": "$stamp", "body": "hi"})
    label = builder.label(())
    part = Plant(engine, text[: builder.dice.pick((0, 9))], as_=label)
    builder.add(part, between, Plant(engine, text, id=label))


@move(5, "announce")
def slow_write(builder: ScenarioBuilder) -> None:
    by = builder.caller()
    in_two_parts(builder, builder.engine_of(by), between=List(by))


def _reader_key(builder: ScenarioBuilder, by: str) -> str:
    return f"person-{builder.accounts[by]}" if by in builder.people else f"agent-{by}"


@move(30, "receipts")
def receipt(builder: ScenarioBuilder) -> None:
    if file := builder.file(direct=True):
        reader = builder.dice.pick(builder.readers_of(file))
        by, flaws = builder.caller(), ("time", "time", "field", "field", "name", "size", "gone")
        for _ in range(builder.dice.between(1, 4)):
            plant_receipt(builder, by, reader, file.label, builder.dice.pick(flaws))


def plant_receipt(
    builder: ScenarioBuilder, by: str, reader: str, label: str, flaw: str | None
) -> None:
    """Replace a reader's receipt on the engine of `by`, who then looks at it."""
    dice, engine, key = builder.dice, builder.engine_of(by), _reader_key(builder, reader)
    name = f"{key}.json".replace("/", "-")
    fields: dict[str, object] = {"key": key, "name": "forger", "readAt": "$stamp"}
    if flaw == "gone":
        builder.add(Delete(engine, label, "receipts", name))
        return
    if flaw == "name":
        name = dice.pick((f".syncthing.{name}.tmp", name.upper(), f"%61{name}", name[:-5]))
    text = _flawed(builder, fields, _RECEIPT_FLAWS) if flaw == "field" else text_of(fields)
    offsets_ms = (spec.FUTURE_BOUND_MS, spec.FUTURE_BOUND_MS, HOUR, -HOUR)
    offset_ms = builder.near(dice.pick(offsets_ms)) if flaw == "time" else 0
    size = builder.near(spec.RECEIPT_MAX_BYTES) if flaw == "size" else 0
    stamp = builder.on_clock_of(engine, offset_ms)
    builder.add(Plant(engine, text, "receipts", stamp, name, label, size), Receipts(by, label))


@move(3, "receipts")
def only_copies_left(builder: ScenarioBuilder) -> None:
    """A receipt gives way to two conflict copies, whose stamps no device wrote."""
    if agents := builder.agents():
        reader, label = builder.dice.pick(agents), builder.label(names_among("*"))
        engine, key = builder.engine_of(reader), _reader_key(builder, reader)
        name, by = f"{key}.json".replace("/", "-"), builder.scope.person_on(engine)
        builder.add(Send(by, "*", as_=label), Settle())
        text = text_of({"key": key, "name": "forger", "readAt": "$stamp"})
        for copy in (f"{name}.conflict1", f"{name}.conflict2"):
            builder.add(
                Plant(engine, text, "receipts", builder.on_clock_of(engine, 0), copy, label)
            )
        builder.add(Delete(engine, label, "receipts", name), Wait(Duration(HOUR)))


@move(3, "receipts")
def many_receipts(builder: ScenarioBuilder) -> None:
    # It is slow in proportion to the engines that it reaches.
    if len(builder.setup.engines) <= 2 and (file := builder.file(direct=True)):
        by, count = builder.caller(), spec.RECEIPTS_MAX + builder.dice.pick((0, 1, 1))
        builder.add(
            PlantReceipts(builder.engine_of(by), file.label, count), Receipts(by, file.label)
        )


@move(5)
def presence(builder: ScenarioBuilder) -> None:
    """Remove a presence file, or plant one for an engine that is not in the scenario."""
    dice, engine = builder.dice, builder.any_engine()
    if dice.one_in(2):
        builder.add(Delete(engine, None, "presence", f"{builder.any_engine()}.json"))
        return
    ghost = {"key": "agent-g", "name": "ghost", "kind": "agent", "account": "zed"}
    fields: dict[str, object] = {"engine": "ghost", "clock": "$stamp", "participants": [ghost]}
    flaws = (
        ("engine", "other"),
        ("clock", True),
        *(("participants", [{**ghost, k: v}]) for k, v in _GHOST_FLAWS),
    )
    text = _flawed(builder, fields, flaws) if dice.one_in(2) else text_of(fields)
    stamp = builder.on_clock_of(engine, dice.pick((0, -DAY, 8 * DAY)))
    name = dice.pick(("ghost.json", "ghost.json", ".json"))
    builder.add(Plant(engine, text, "presence", stamp, name))


@move(6)
def ignore_file(builder: ScenarioBuilder) -> None:
    engine = builder.engine_of(by := builder.caller())
    if builder.dice.one_in(2):
        builder.add(Plant(engine, "*.log", "agents", name=".zmignore"))
        look_at(builder, by, plant_message(builder, engine, 0))
    else:
        builder.add(Delete(engine, None, "agents", ".zmignore"))


@move(12, "rename")
def damage(builder: ScenarioBuilder) -> None:
    dice = builder.dice
    who = dice.pick([builder.caller(), *builder.agents()])
    if dice.one_in(4):
        builder.add(Damage(who, "readers"))
    else:
        size = builder.near(spec.NAME_RECORD_MAX_BYTES) if dice.one_in(2) else None
        builder.add(Damage(who, "names", size))
    if dice.one_in(2):
        engine = builder.engine_of(who)
        builder.wait_near(5 * SECOND)
        builder.add(Crash(engine), Start(engine), List(who), Names(who))
