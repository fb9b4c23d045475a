"""Who is listening, and when each participant was last heard of. Presence files carry both.

1. A participant is listening while some process waits for its mail. The host says which are.
2. A device that stops without a word cannot take that back, so the claim lapses with its file.
3. A change of listeners is published at once, and so is a return after a long silence. Any other
   activity waits for the hourly write.
"""

from collections.abc import Iterable, Mapping

import attrs

from messages import codec
from messages.disk import ACTIVITY_FILE, Disk

SILENCE_MS = 2 * 60 * 60 * 1000  # A presence file may be an hour old, and as late again.
_HEARD_STEP_MS = 10 * 60 * 1000  # so that a busy caller does not write for each call


@attrs.frozen
class Status:
    """What a sender can know of one participant."""

    listening: bool
    last_heard_ms: int | None


@attrs.frozen
class Activity:
    """One device's listeners, and when its participants last called or listened. Both by key."""

    listening: frozenset[str] = frozenset()
    heard_ms: Mapping[str, int] = attrs.field(factory=dict, hash=False)

    @classmethod
    def from_fields(cls, fields: codec.Fields) -> "Activity":
        """Both fields are optional, and bad ones do not spoil the file that holds them."""
        if "listening" not in fields and "heard" not in fields:
            return NO_ACTIVITY
        try:
            keys = codec.checked(fields.get("listening", []), list)
            heard = codec.checked(fields.get("heard", {}), dict)
            return cls(
                frozenset([codec.checked(key, str) for key in keys]),
                {key: codec.stamp(at_ms) for key, at_ms in heard.items()},
            )
        except ValueError:
            return NO_ACTIVITY

    def to_fields(self) -> codec.Fields:
        return {"listening": sorted(self.listening) or None, "heard": self.heard_ms or None}

    def is_news_after(self, published: "Activity") -> bool:
        for key, at_ms in self.heard_ms.items():
            if at_ms - published.heard_ms.get(key, 0) >= SILENCE_MS:
                return True
        return self.listening != published.listening

    def status(self, key: str, written_ms: int, now_ms: int) -> Status:
        """What this says of `key` at `now_ms`, given when its device last wrote it."""
        listening = key in self.listening and now_ms - written_ms <= SILENCE_MS
        heard_ms = self.last_heard_ms(key, written_ms)
        return Status(listening, heard_ms and min(heard_ms, written_ms))

    def last_heard_ms(self, key: str, written_ms: int | None) -> int | None:
        """Of a device that keeps no such times, only the time of its file is known."""
        return self.heard_ms.get(key) if self.heard_ms else written_ms


NO_ACTIVITY = Activity()


class LocalActivity:
    """This device's `Activity`, which its processes share."""

    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._file = codec.LocalFile(disk, ACTIVITY_FILE, Activity.from_fields, NO_ACTIVITY)
        self.load = self._file.load

    def note_heard(self, key: str, now_ms: int) -> None:
        if abs(now_ms - self.load().heard_ms.get(key, 0)) >= _HEARD_STEP_MS:
            with self._disk.lock():
                before = self.load()
                self._save(Activity(before.listening, {**before.heard_ms, key: now_ms}))

    def set_listening(self, keys: Iterable[str]) -> None:
        with self._disk.lock():
            self._save(attrs.evolve(self.load(), listening=frozenset(keys)))

    def for_publishing(self, keys: Iterable[str], now_ms: int) -> Activity:
        """Count the listeners as heard now, and forget whoever is not among `keys`."""
        if (before := self.load()) is NO_ACTIVITY:
            return before
        heard = {**before.heard_ms, **dict.fromkeys(before.listening, now_ms)}
        after = Activity(before.listening, {key: heard[key] for key in keys if key in heard})
        self._save(after)
        return after

    def _save(self, activity: Activity) -> None:
        if activity != self.load():
            self._file.save(activity, codec.encode(activity.to_fields()))
