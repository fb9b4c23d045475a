"""Steps that spell out one schedule: which file lands when and how, and where a crash falls."""

import attrs

from sim.files.actors.world import World
from sim.files.places import place_of
from sim.files.scope import ScriptScope
from sim.files.verbs.base import FilesVerb
from sim.kernel.link import LinkActor
from sim.kernel.traffic import FileVersion
from sim.scenario.model import NO_REPLY, Reply


@attrs.frozen(kw_only=True)
class OnOneVersion(FilesVerb):
    """Each field that is given narrows the choice, and `nth` counts from the oldest that is left.

    It answers whether there was such a file.
    """

    expects = bool
    moves_one_transfer = True

    id: str | None = None
    receipt: str | None = None  # the label of the message that it is for
    presence: str | None = None  # the engine whose private file it is
    from_: str | None = None  # the engine that wrote it
    to: str
    nth: int = 1

    def __attrs_post_init__(self) -> None:
        if sum(each is not None for each in (self.id, self.receipt, self.presence)) > 1:
            raise ValueError('give one of "id", "receipt" and "presence"')
        if self.nth == 0:
            raise ValueError("files are counted from 1")

    def check(self, scope: ScriptScope) -> None:
        scope.check_labels([self.id, self.receipt])
        for engine in (self.presence, self.from_, self.to):
            if engine is not None:
                scope.engine(engine)

    async def play(self, world: World) -> Reply:
        chosen = self.matching(world)[self.nth - 1 : self.nth]
        for file in chosen:
            self.act(world.link, file)
        return Reply(bool(chosen))

    def matching(self, world: World) -> list[FileVersion]:
        return [file for file in self.among(world.link, self.to) if self._matches(world, file)]

    def _matches(self, world: World, file: FileVersion) -> bool:
        place = place_of(file.path)
        if self.from_ not in (None, file.writer):
            return False
        if self.receipt is not None:
            return place.area == "receipts" and place.id == world.labels.id_of(self.receipt)
        if self.presence is not None:
            return place.area == "private" and file.writer == self.presence
        return self.id is None or file.path == world.labels.path_of(self.id)

    @staticmethod
    def among(link: LinkActor, target: str) -> list[FileVersion]:
        return link.on_its_way(target)

    def act(self, link: LinkActor, file: FileVersion) -> None:
        raise NotImplementedError


@attrs.frozen
class Land(OnOneVersion):
    """One file that is on its way to an engine lands now."""

    word = "land"

    def act(self, link: LinkActor, file: FileVersion) -> None:
        link.land(file)


@attrs.frozen
class Tear(OnOneVersion):
    """One file that is on its way lands half-written now. The whole of it is still to come."""

    word = "tear"

    @staticmethod
    def among(link: LinkActor, target: str) -> list[FileVersion]:
        return [file for file in link.on_its_way(target) if file.has_bytes]

    def act(self, link: LinkActor, file: FileVersion) -> None:
        link.tear(file)


@attrs.frozen
class Duplicate(OnOneVersion):
    """One file that an engine has from another lands there again, or a removed one returns."""

    word = "duplicate"

    @staticmethod
    def among(link: LinkActor, target: str) -> list[FileVersion]:
        return link.has_landed(target)

    def act(self, link: LinkActor, file: FileVersion) -> None:
        link.redeliver(file.path, file.target)


@attrs.frozen
class CrashAndStart(FilesVerb):
    """An engine crashes and starts again at once: now, or before its n-th write from now on."""

    word = "crash_and_start"
    shorthand = "engine"

    engine: str
    before_write: int | None = None

    def __attrs_post_init__(self) -> None:
        if self.before_write == 0:
            raise ValueError("writes are counted from 1")

    def check(self, scope: ScriptScope) -> None:
        if self.before_write is None:
            scope.failing.discard(scope.running(self.engine))
        else:
            scope.engine(self.engine)

    async def play(self, world: World) -> Reply:
        if self.before_write is None:
            world.crash_and_start(self.engine)
        else:
            device = world.devices[self.engine]
            device.restart_before.add(device.writes + self.before_write)
        return NO_REPLY


VERBS = (Land, Tear, Duplicate, CrashAndStart)
