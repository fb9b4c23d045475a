"""The labels by which a scenario names its files."""

from collections.abc import Iterable

from sim.files.places import path_of
from sim.kernel.trace import START_MS
from sim.text import printable

Labels = tuple[str, ...]

NO_ID = f"{START_MS}-never-sent-000000"
"""What a label stands for when its send was refused, or crashed before writing."""


class LabelBook:
    def __init__(self) -> None:
        self.paths: dict[str, str] = {}  # by label, the latest file that was given it
        self.by_path: dict[str, str] = {}
        self.by_id: dict[str, str] = {}

    def give(self, label: str | None, path: str) -> None:
        if label is not None:
            self.paths[label], self.by_path[path] = path, label
            self.by_id[self.id_of(label)] = label

    def path_of(self, label: str) -> str:
        return self.paths.get(label) or path_of("messages", NO_ID)

    def id_of(self, label: str) -> str:
        return self.path_of(label).rpartition("/")[2].removesuffix(".json")

    def stamp_of(self, label: str) -> int:
        """0 for the label `0`, and for a file whose name has no stamp."""
        stamp = self.id_of(label)[:13] if label != "0" or label in self.paths else "0"
        return int(stamp) if stamp.isascii() and stamp.isdigit() else 0

    def labelled(self, ids: Iterable[str]) -> Labels:
        """Each id's label, or the id itself if it has none."""
        return tuple([self.by_id.get(each, each) for each in ids])

    def called(self, message_id: str) -> str:
        """A message as sentences name it."""
        return printable(self.by_id.get(message_id, message_id))
