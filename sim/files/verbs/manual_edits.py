"""What someone does to a replica's files by hand, whether or not its engine is running."""

from collections.abc import Iterator
from typing import Literal

import attrs

from sim.files import spec
from sim.files.actors.world import World
from sim.files.events import Damaged
from sim.files.labels import Labels
from sim.files.scope import ScriptScope
from sim.files.verbs.base import FilesVerb
from sim.scenario.model import NO_REPLY, BadScenario, Reply
from sim.scenario.values import DAY, TEXT_MAX_CHARS, Offset, Text, size_of, spelt_out

_PLANTED_RECEIPTS_MAX = 10_000


@attrs.frozen
class ByHand(FilesVerb):
    engine: str

    def needs(self) -> Iterator[str]:
        if getattr(self, "folder", None) == "presence":
            yield "ownRoster"

    def check(self, scope: ScriptScope) -> None:
        scope.engine(self.engine)


def _check_file(folder: str, name: str | None, label: str | None) -> None:
    if name is not None and (name in ("", ".", "..") or "/" in name or not name.isprintable()):
        raise ValueError("name must be the name of one file")
    if folder == "receipts" and (name is None or label is None):
        raise ValueError('a receipt needs "id" and "name"')
    if folder in ("presence", "agents") and (name is None or label is not None):
        raise ValueError(f'a file in {folder} needs "name", and takes no "id"')
    if folder in ("messages", "chat") and name is not None and label is not None:
        raise ValueError('give "id" or "name", not both')
    if folder == "agents" and name in ("messages", "chat", "receipts", "presence"):
        raise ValueError(f"{name} is a folder")


Folder = Literal["messages", "chat", "receipts", "presence", "agents"]


def _path(world: World, folder: Folder, name: str | None, label: str | None) -> str:
    if label is None:
        return f"agents/{name}" if folder == "agents" else f"agents/{folder}/{name}"
    if folder == "receipts":
        return f"agents/receipts/{world.labels.id_of(label)}/{name}"
    return world.labels.path_of(label)


@attrs.frozen
class Plant(ByHand):
    """Write a raw file: under a fresh id, under `name`, or over the message `id`.

    The fresh id is stamped `stamp` from true now, and `$stamp` in the text stands for that time.
    `size` pads the file with spaces. In `receipts`, `id` gives the folder.
    """

    word = "plant"

    text: Text
    folder: Folder = "messages"
    stamp: Offset = attrs.field(default=Offset(0))
    name: str | None = None
    id: str | None = None
    size: int = 0
    as_: str | None = None

    def __attrs_post_init__(self) -> None:
        _check_file(self.folder, self.name, self.id)
        if self.size > TEXT_MAX_CHARS or abs(self.stamp) > 3650 * DAY:
            raise ValueError(f"size may be {TEXT_MAX_CHARS:,} at most, and stamp 3650d away")

    def check(self, scope: ScriptScope) -> None:
        scope.engine(self.engine)
        scope.check_labels([self.id])
        scope.count_written(max(self.size, size_of(self.text)))
        if self.as_ is not None:
            scope.labels[self.as_] = None

    async def play(self, world: World) -> Reply:
        stamp_ms = world.kernel.now_ms + self.stamp
        world.planted += 1
        name = self.name or f"{stamp_ms:013d}-planted-{world.planted:06d}.json"
        path = _path(world, self.folder, name, self.id)
        data = spelt_out(self.text).replace("$stamp", str(stamp_ms)).encode().ljust(self.size)
        world.labels.give(self.as_, path)
        world.edit_by_hand(self.engine, path, data, self.as_)
        return NO_REPLY


@attrs.frozen
class Delete(ByHand):
    """Remove the message `id`, or another file named as for `plant`. The removal syncs."""

    word = "delete"

    id: str | None = None
    folder: Folder = "messages"
    name: str | None = None

    def __attrs_post_init__(self) -> None:
        _check_file(self.folder, self.name, self.id)
        if self.id is None and self.name is None:
            raise ValueError('it needs "id" or "name"')

    def check(self, scope: ScriptScope) -> None:
        scope.engine(self.engine)
        scope.check_labels([self.id])

    async def play(self, world: World) -> Reply:
        world.edit_by_hand(self.engine, _path(world, self.folder, self.name, self.id), None)
        return NO_REPLY


@attrs.frozen
class PlantReceipts(ByHand):
    """Plant `count` valid receipts for a message, from readers who are not in the scenario."""

    word = "crowd"

    id: str
    count: int

    def check(self, scope: ScriptScope) -> None:
        scope.engine(self.engine)
        scope.check_labels([self.id])
        if self.count > _PLANTED_RECEIPTS_MAX:
            raise BadScenario(f"a crowd may number {_PLANTED_RECEIPTS_MAX:,} at most")
        scope.count_written(1024 * self.count)

    async def play(self, world: World) -> Reply:
        for number in range(self.count):
            key = f"caller-{number}"
            text = f'{{"key":"{key}","name":"crowd","readAt":{world.kernel.now_ms}}}'
            path = _path(world, "receipts", f"{key}.json", self.id)
            world.edit_by_hand(self.engine, path, text.encode())
        return NO_REPLY


@attrs.frozen
class Damage(FilesVerb):
    """Cut a participant's local record in half.

    With `size`, pad its name record with spaces to that many bytes instead.
    """

    word = "damage"

    who: str
    record: Literal["names", "readers"] = "names"
    size: int | None = None

    def __attrs_post_init__(self) -> None:
        if self.size is not None and (self.record != "names" or self.size > TEXT_MAX_CHARS):
            raise ValueError(f"size is for the name record, and may be {TEXT_MAX_CHARS:,} at most")

    def check(self, scope: ScriptScope) -> None:
        scope.caller(self.who)
        scope.count_written(self.size or 0)

    async def play(self, world: World) -> Reply:
        engine, handle = world.scope.caller(self.who)
        device = world.devices[engine]
        who, folder = device.who_is(handle), spec.NAMES if self.record == "names" else spec.READERS
        path = device.records.get((who, folder), "")
        if data := device.disk.files.get(path):
            data = data[: len(data.rstrip()) // 2] if self.size is None else data.ljust(self.size)
            if self.size is None or len(data) > spec.NAME_RECORD_MAX_BYTES:
                world.kernel.trace.append(Damaged(world.kernel.now_ms, engine, who, self.record))
            world.store(engine, path, data)
        return NO_REPLY


@attrs.frozen
class Files(ByHand):
    """Look at a replica without calling its engine. Gives the labels of the files there."""

    word = "files"
    shorthand = "engine"
    expects = Labels

    async def play(self, world: World) -> Reply:
        files = world.devices[self.engine].disk.files
        return Reply(tuple(label for path, label in world.labels.by_path.items() if path in files))


@attrs.frozen
class Commit(ByHand):
    """Commit a replica to the world's history, as every crash and the end of the run do."""

    word = "commit"
    shorthand = "engine"

    async def play(self, world: World) -> Reply:
        world.commit(self.engine)
        return NO_REPLY


VERBS = (Plant, Delete, PlantReceipts, Damage, Files, Commit)
