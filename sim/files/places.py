"""What a path means."""

import functools
import re
from typing import Literal, NamedTuple

from sim.files import spec

Area = Literal[
    "messages",
    "chat",
    "receipts",
    "ignore",
    "stray",  # in one of the specification's synced folders, but not named for an id
    "private",  # any other synced file, such as driftpost's presence files
    "local",
]
MAIL: tuple[Area, ...] = ("messages", "chat")

_ID = re.compile(r"[0-9]{13}-[^/.\s]+-[0-9A-Za-z]{6}")
_FOLDERS: dict[str, Area] = {spec.MESSAGES: "messages", spec.CHAT: "chat"}


class Place(NamedTuple):
    area: Area
    id: str = ""
    name: str = ""  # of a file in a receipts folder


def is_id(text: object) -> bool:
    """Whether it has an id's form, with any slug."""
    return isinstance(text, str) and _ID.fullmatch(text) is not None


def stamp_of(message_id: str) -> int:
    return int(message_id[:13])


@functools.lru_cache(maxsize=4096)
def place_of(path: str) -> Place:
    if path.startswith(spec.LOCAL):
        return Place("local")
    if path.startswith(spec.RECEIPTS):
        message_id, _, name = path.removeprefix(spec.RECEIPTS).partition("/")
        return Place("receipts", message_id, name) if name and is_id(message_id) else Place("stray")
    for folder, area in _FOLDERS.items():
        if path.startswith(folder):
            named = path.endswith(".json") and is_id(message_id := path[len(folder) : -5])
            return Place(area, message_id) if named else Place("stray")
    return Place("ignore" if path == spec.IGNORE_FILE else "private")


def path_of(area: Area, message_id: str) -> str:
    return f"agents/{area}/{message_id}.json"
