"""Starting an engine from a folder's path: finding the world, the device and the person."""

import os
from collections.abc import Callable, Iterable
from contextlib import ExitStack, nullcontext, suppress
from os import PathLike
from pathlib import Path

from messages.device import Device
from messages.disk import WorldGone
from messages.errors import Refused
from messages.ids import slug
from messages.participant import Participant, normal
from messages.real import git
from messages.real.device_disk import DeviceDisk, ReadOnlyDisk, state_copied, world_gone
from messages.real.engine import FolderEngine, taken_by_agent, wall_clock_ms
from messages.real.former import FormerParticipants
from messages.real.log import StderrLog
from messages.real.state import DefaultStateFolders, StateFolder, is_world
from messages.text import quoted


def open_folder(
    world: str | PathLike[str],
    *,
    person: str | None = None,
    account: str | None = None,
    state: str | PathLike[str] | None = None,
    announcing: bool = True,
    clock: Callable[[], int] = wall_clock_ms,
    new: bool = False,
) -> FolderEngine:
    """Start an engine on a folder. There is nothing to close.

    A new device makes or joins the world. One that has a world raises `WorldGone` if that is not
    there, unless `new` says to make another. `state` is the device's own folder, which must not be
    synced. `person` defaults to whoever last signed in on the device, and at first to the login.
    """
    finder = DeviceFinder(world, state)
    if new or finder.is_new_device():
        engine = finder.join(person, account, clock, new=new)
    else:
        engine = _start(finder.existing_disk(), person, account, clock)
    engine.clean_up_and_publish()
    if announcing:
        engine.begin_announcing()
    return engine


class DeviceFinder:
    """Finds or makes the device for a world: in the given state folder, or among the defaults."""

    def __init__(self, world: str | PathLike[str], state: str | PathLike[str] | None) -> None:
        self.world = Path(os.path.realpath(os.path.expanduser(world)))
        self._states = (
            DefaultStateFolders() if state is None else StateFolder(Path(os.path.expanduser(state)))
        )

    def search_upwards(self) -> None:
        """Move `world` up to the nearest folder that holds a world, or last held this device's."""
        for folder in (self.world, *self.world.parents) if self.world.is_dir() else ():
            if is_world(folder) or any(
                each.was_last_at(folder) for each in self._expecting(folder)
            ):
                self.world = folder
                return

    def is_new_device(self) -> bool:
        return not (self._find_state() if is_world(self.world) else self._expecting(self.world))

    def reopen(self, *, read_only: bool = False) -> FolderEngine:
        """Start the device as it is. Makes no world, device or person, and publishes nothing."""
        disk = self.existing_disk(read_only=read_only)
        if _signed_in(disk) is None:
            raise Refused(
                "no-device",
                f"The state folder {quoted(str(disk.state))} has nobody signed in:"
                " run `messages init`.",
            )
        return _start(disk, None, None, wall_clock_ms)

    def existing_disk(self, *, read_only: bool = False) -> DeviceDisk:
        world = self.world
        if not is_world(world):
            if self._expecting(world):
                raise world_gone(world)
            raise Refused(
                "no-world",
                f"There is no world in {quoted(str(world))} or above it."
                " `messages init` makes one.",
            )
        if (state := self._find_state()) is None:
            searched = (
                self._states.path if isinstance(self._states, StateFolder) else self._states.root
            )
            raise Refused(
                "no-device",
                f"{quoted(str(searched))} holds no device for the world {quoted(str(world))}."
                " Pass the device's state folder as --state, or run `messages init` to join.",
            )
        from_version_1 = state.location is None
        if not from_version_1 and not state.has_joined(world):
            raise world_gone(world)
        disk = (ReadOnlyDisk if read_only else DeviceDisk)(world, state)
        if state.is_copy() or disk.is_copy_in_use():
            raise state_copied(state.path)
        if read_only:
            return disk
        with suppress(OSError):  # A read-only disk can still be read.
            state.record_location(world)
            if from_version_1:
                git.upgrade_ignore_patterns(disk)
        return disk

    def join(
        self, person: str | None, account: str | None, clock: Callable[[], int], *, new: bool
    ) -> FolderEngine:
        """Make the world if need be, and a device on it, and sign the person in."""
        # Refuse a bad name or account before anything is made.
        Participant.person("anyone" if person is None else person, account)
        with (
            self._states.locked()
            if isinstance(self._states, DefaultStateFolders)
            else nullcontext()
        ):
            state = self._state_for_joining(new=new)
            original = state.engine
            copied = original is not None and (
                state.is_copy() or DeviceDisk(self.world, state).is_copy_in_use()
            )
            (self.world / "agents").mkdir(parents=True, exist_ok=True)
            state.assign_name(replace=copied)
            disk = DeviceDisk(self.world, state)
            if copied:
                disk.forget_serial()
            engine = _start(disk, person, account, clock)
            if copied:
                engine.note_copied_from(str(original))
            with suppress(OSError):  # A read-only world can still be read.
                state.write_marker(self.world)
            state.record_location(self.world)
            with suppress(OSError):
                git.add_ignore_patterns(disk)
            engine.note_heard(engine.local_person().key)
            engine.clean_up_and_publish()
            return engine

    def _state_for_joining(self, *, new: bool) -> StateFolder:
        world, state = self.world, None
        if is_world(world):
            state = self._find_state(joining=True)
        elif not new and any(each.looks_unmounted(world) for each in self._expecting(world)):
            raise WorldGone(
                f"This device's world was at {quoted(str(world))}, and is not there now."
                " Mount its drive, or make another world there with `messages init --new`."
            )
        if state is None:
            given = self._states
            state = given if isinstance(given, StateFolder) else given.unused(world)
        if state.path.is_relative_to(world):
            reason = f"The state folder {quoted(str(state.path))} must not be synced."
            StderrLog().warning("state_inside_world", reason=reason)
        return state

    def _expecting(self, world: Path) -> list[StateFolder]:
        """The devices that would look for their world in this folder."""
        if isinstance(self._states, DefaultStateFolders):
            return self._states.last_at(world)
        return [self._states] if self._states.engine else []

    def _find_state(self, *, joining: bool = False) -> StateFolder | None:
        if isinstance(self._states, StateFolder):
            return self._states if self._states.engine else None
        found = self._states.candidates(self.world)
        if joining:  # Version 1 stored no path, so we cannot tell that its world has moved here.
            found = [each for each in found if each.location or each.was_last_at(self.world)]
        if len(found) > 1:
            listed = " or ".join(quoted(str(each.path)) for each in found)
            raise Refused("no-device", f"This world's device may be {listed}. Choose with --state.")
        return found[0] if found else None


def _start(
    disk: DeviceDisk, name: str | None, account: str | None, clock: Callable[[], int]
) -> FolderEngine:
    with ExitStack() as locked:
        with suppress(OSError):  # A read-only disk can still be read.
            locked.enter_context(disk.lock())  # Or this could undo another process's rename.
        return FolderEngine(disk, clock, _sign_in(disk, name, account))


def _signed_in(disk: DeviceDisk) -> Participant | None:
    return _person_among(Device(disk).participants())


def _person_among(participants: Iterable[Participant]) -> Participant | None:
    return next((each for each in participants if each.kind == "person"), None)


def _sign_in(disk: DeviceDisk, name: str | None, account: str | None) -> Participant:
    """The person to sign in. A name or account left out is the last one, or the login's."""
    former = FormerParticipants(disk)
    # If the device file is damaged, the presence file still says who was here.
    last = _signed_in(disk) or _person_among(disk.published_participants())
    if name is not None:
        name = normal(name)
    elif last:
        name = last.name
    else:
        name = _login()
        # Many people log in as `root` or `ubuntu`, and one account would give them one mailbox.
        account = f"{slug(name)}-{disk.engine[-8:]}" if account is None else account
    if account is None:
        people = (each for each in (last, *former.all()) if each and each.kind == "person")
        account = next((each.account for each in people if each.name == name), None)
    person = Participant.person(name, account)
    is_new_name = last is None or last.name != name
    if is_new_name and any(each.name == name for each in Device(disk).participants()):
        raise taken_by_agent(name)
    if last and last.key != person.key:
        with suppress(OSError):
            former.add(last)
    return person


def _login() -> str:
    import getpass

    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return f"user-{os.getuid()}"
