"""What someone does to a replica's files by hand, whether or not its engine is running."""

from typing import TYPE_CHECKING, Literal

import attrs

from sim.files.events import Labels
from sim.files.stored import file_name
from sim.scenario.model import NO_REPLY, BadScenario, Reply, Verb
from sim.scenario.values import DAY, TEXT_MAX_CHARS, Offset, Text, size_of, spelt_out

if TYPE_CHECKING:
    from sim.files.cast import Cast
    from sim.files.world import World

_CROWD_MAX = 10_000


@attrs.frozen
class ByHand(Verb):
    engine: str

    def check(self, cast: "Cast") -> None:
        cast.engine(self.engine)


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


def _path(world: "World", folder: Folder, name: str | None, label: str | None) -> str:
    if label is None:
        return f"agents/{name}" if folder == "agents" else f"agents/{folder}/{name}"
    if folder == "receipts":
        return f"agents/receipts/{world.id_of(label)}/{name}"
    return world.path_of(label)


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

    def check(self, cast: "Cast") -> None:
        cast.engine(self.engine)
        cast.check_labels([self.id])
        cast.spend(max(self.size, size_of(self.text)))
        if self.as_ is not None:
            cast.labels[self.as_] = None

    async def play(self, world: "World") -> Reply:
        stamp_ms = world.kernel.now_ms + self.stamp
        world.planted += 1
        name = self.name or f"{stamp_ms:013d}-planted-{world.planted:06d}.json"
        path = _path(world, self.folder, name, self.id)
        data = spelt_out(self.text).replace("$stamp", str(stamp_ms)).encode().ljust(self.size)
        world.label(self.as_, path)
        world.machines[self.engine].touch(path, data, self.as_)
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

    def check(self, cast: "Cast") -> None:
        cast.engine(self.engine)
        cast.check_labels([self.id])

    async def play(self, world: "World") -> Reply:
        world.machines[self.engine].touch(_path(world, self.folder, self.name, self.id), None)
        return NO_REPLY


@attrs.frozen
class Crowd(ByHand):
    """Plant `count` valid receipts for a message, from readers who are not in the scenario."""

    word = "crowd"

    id: str
    count: int

    def check(self, cast: "Cast") -> None:
        cast.engine(self.engine)
        cast.check_labels([self.id])
        if self.count > _CROWD_MAX:
            raise BadScenario(f"a crowd may number {_CROWD_MAX:,} at most")
        cast.spend(1024 * self.count)

    async def play(self, world: "World") -> Reply:
        for number in range(self.count):
            key = f"caller-{number}"
            text = f'{{"key":"{key}","name":"crowd","readAt":{world.kernel.now_ms}}}'
            path = _path(world, "receipts", f"{key}.json", self.id)
            world.machines[self.engine].touch(path, text.encode())
        return NO_REPLY


@attrs.frozen
class Damage(Verb):
    """Cut a participant's local record in half.

    With `size`, bring its name record to that many bytes instead, by adding other names to it.
    """

    word = "damage"

    who: str
    record: Literal["names", "readers"] = "names"
    size: int | None = None

    def __attrs_post_init__(self) -> None:
        if self.size is not None and (self.record != "names" or self.size > TEXT_MAX_CHARS):
            raise ValueError(f"size is for the name record, and may be {TEXT_MAX_CHARS:,} at most")

    def check(self, cast: "Cast") -> None:
        cast.caller(self.who)
        cast.spend(self.size or 0)

    async def play(self, world: "World") -> Reply:
        engine, handle = world.cast.caller(self.who)
        machine = world.machines[engine]
        kind = "agent" if handle in machine.sessions else "caller"
        key = machine.person.key if handle is None else f"{kind}-{handle}"
        path = f"local/agents/{self.record}/{file_name(key)}"
        data = machine.drive.files.get(path, b"")
        if self.size is None:
            machine.touch(path, data[: len(data) // 2])
        else:
            machine.touch(path, _filled(data, self.size - len(data), machine.clock.read()))
        return NO_REPLY


def _filled(record: bytes, room_bytes: int, now_ms: int) -> bytes:
    """A name record with about `room_bytes` more in it: exactly, if there is room for a period."""
    period = b'{"name":"%%s","until":%d},' % now_ms
    frame_bytes = len(period % b"")
    count = -(-room_bytes // (frame_bytes + 200))
    sizes = [(room_bytes + number) // count - frame_bytes for number in range(count)]
    names = ["\N{GRINNING FACE}" * (size // 4) + "x" * (size % 4) for size in sizes if size > 0]
    return record.replace(b"[", b"[" + b"".join(period % name.encode() for name in names), 1)


@attrs.frozen
class Files(ByHand):
    """Look at a replica without walking it. Gives the labels of the labelled files there."""

    word = "files"
    bare = "engine"
    expects = Labels

    async def play(self, world: "World") -> Reply:
        files = world.machines[self.engine].drive.files
        return Reply(tuple(label for path, label in world.labels.items() if path in files))


@attrs.frozen
class Commit(ByHand):
    """Stage a replica for the world's history, as every crash and the end of the run do."""

    word = "commit"
    bare = "engine"

    async def play(self, world: "World") -> Reply:
        world.machines[self.engine].stage()
        return NO_REPLY


VERBS = (Plant, Delete, Crowd, Damage, Files, Commit)
