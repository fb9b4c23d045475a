"""A device's state folder, and the identity that it holds."""

import os
import re
from contextlib import suppress
from pathlib import Path

from messages.device import Device
from messages.disk import Disk, TooLarge
from messages.ids import slug
from messages.participant import Participant, normal
from messages.real.disk import RealDisk
from messages.real.former import FormerParticipants

_ENGINE_FILE = "local/agents/engine"
_ENGINE_NAME = re.compile(rb"[a-z0-9-]{1,64}")


def default_state(world: Path) -> Path:
    """A folder for this world alone, outside it, where the platform keeps programs' state."""
    import hashlib  # Both are slow to import, and often not needed.

    import platformdirs

    world = world.resolve()
    digest = hashlib.sha256(os.fsencode(world)).hexdigest()[:12]
    return platformdirs.user_state_path("driftpost") / f"{slug(world.name)}-{digest}"


def engine_name(world: Path, state: Path) -> str:
    """The name of the device that this state folder stands for. It is made up on first use."""
    disk = RealDisk(world, state, "unnamed")
    with disk.lock():
        with suppress(FileNotFoundError, TooLarge):
            if found := _ENGINE_NAME.fullmatch(disk.read(_ENGINE_FILE, 100).strip()):
                return found[0].decode()
        name = f"{slug(os.uname().nodename.partition('.')[0])}-{os.urandom(4).hex()}"
        disk.remove_drafts()
        disk.write(_ENGINE_FILE, f"{name}\n".encode())
        return name


def sign_in(disk: Disk, name: str | None, account: str | None) -> Participant:
    """The person to sign in. What is not said is as it last was, or comes from the login."""
    former = FormerParticipants(disk)
    last = next((each for each in Device(disk).participants() if each.kind == "person"), None)
    name = normal(name) if name is not None else last.name if last else _login()
    if account is None:
        people = (each for each in (last, *former.all()) if each and each.kind == "person")
        account = next((each.account for each in people if each.name == name), None)
    person = Participant.person(name, account)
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
