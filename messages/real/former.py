"""The people and agents who have left this device. One that returns gets its key and account."""

from messages import codec
from messages.disk import Disk
from messages.participant import Participant, participants_from

_PATH = "local/agents/former.json"
_KEPT_MAX = 1000


class FormerParticipants:
    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._file = codec.LocalFile[tuple[Participant, ...]](disk, _PATH, participants_from, ())

    def all(self) -> tuple[Participant, ...]:
        """As they were when they left, the most recent first."""
        return self._file.load()

    def add(self, gone: Participant) -> None:
        with self._disk.lock():
            kept = (gone, *(each for each in self.all() if each.key != gone.key))[:_KEPT_MAX]
            listed = [each.to_fields() for each in kept]
            self._file.save(kept, codec.encode({"participants": listed}))
