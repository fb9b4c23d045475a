"""What the story calls readers, files and messages."""

from sim.files.events import Who
from sim.files.history.facts import Facts
from sim.files.places import MAIL, place_of
from sim.text import printable, quoted


class Naming:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.ids: dict[str, None] = {}  # all that a file, a request or an answer has held
        self.declared: dict[str, None] = {}  # labels, even of files that were never written
        self._owners: dict[str, str] = {}  # by the path of a receipt

    def reader(self, engine: str, who: Who) -> str:
        return self.facts.devices[engine].called(who)

    def learn_owner(self, engine: str, path: str, key: str) -> Who | None:
        """Keys and file names are the implementation's choice, so a receipt goes by its reader."""
        for reader in self.facts.devices[engine].readers.values():
            if reader.key == key:
                self._owners[path] = reader.called
                return reader.who
        return None

    def file(self, path: str) -> str:
        place, labels = place_of(path), self.facts.labels
        if place.area in MAIL:
            return labels.called(place.id)
        if place.area == "receipts":
            owner, called = self._owners.get(path), labels.called(place.id)
            receipt = f"{owner}'s receipt" if owner else f"receipt {quoted(place.name)}"
            return f"{receipt} for {called}"
        if writer := self.facts.private_writers.get(path):
            return f"{printable(writer)}'s {'presence' if 'presence' in path else quoted(path)}"
        return printable(labels.by_path[path]) if path in labels.by_path else quoted(path)

    def id_at(self, path: str) -> str:
        """The id that a file is about. One with a label and no id goes by its name."""
        is_labelled = path in self.facts.labels.by_path
        return place_of(path).id or path.rpartition("/")[2].removesuffix(".json") * is_labelled

    def message(self, id: str) -> str:
        """A label that is given again passes to the later file, and the earlier goes by its id."""
        label = self.facts.labels.by_id.get(id)
        return printable(label if label and self.facts.labels.id_of(label) == id else id)

    def messages(self) -> dict[str, str]:
        """The id for each name, which is empty for a label that no file was given."""
        labels = self.facts.labels
        known = {self.message(id): id for id in self.ids}
        for label in self.declared:
            known.setdefault(printable(label), labels.id_of(label) if label in labels.paths else "")
        return known
