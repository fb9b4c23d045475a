"""Following a folder, so that a walk costs only what has changed since the last one."""

import enum
from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

from messages.disk import Disk, TooLarge
from messages.sorted_ids import discard_all, insert_all

T = TypeVar("T")


class Flaw(enum.StrEnum):
    """Why a file gave no value."""

    UNREADABLE = "unreadable"
    TOO_LARGE = "too_large"
    MALFORMED = "malformed"


class FolderIndex:
    """The entries of a folder whose names are of the right form, in order. Others are not ours."""

    def __init__(self, disk: Disk, path: str, is_stem: Callable[[str], bool], suffix: str) -> None:
        self.path = path
        self.stems: list[str] = []
        self.others: set[str] = set()  # whole names
        self._present: set[str] = set()
        self._watch = disk.watch(path)
        self._is_stem = is_stem
        self._suffix = suffix

    def __contains__(self, stem: str) -> bool:
        return stem in self._present

    def path_of(self, stem: str) -> str:
        return f"{self.path}/{stem}{self._suffix}"

    def refresh(self) -> list[str]:
        """Catch up with the disk. Returns the stems that were written or removed."""
        changes = self._watch()
        return self._apply(changes) if changes else []

    def _apply(self, changes: Mapping[str, bool]) -> list[str]:
        changed, new, gone = [], [], set()
        for name, exists in changes.items():
            stem = name.removesuffix(self._suffix)
            known = stem in self._present
            if not name.endswith(self._suffix) or not (known or self._is_stem(stem)):
                (self.others.add if exists else self.others.discard)(name)
                continue
            changed.append(stem)
            if exists and not known:
                new.append(stem)
            elif known and not exists:
                gone.add(stem)
        if gone:
            self._present -= gone
            discard_all(self.stems, gone)
        if new:
            self._present.update(new)
            insert_all(self.stems, new)
        return changed


class Folder(FolderIndex, Generic[T]):
    """A folder of JSON files, each decoded when first wanted and kept until it changes."""

    def __init__(
        self,
        disk: Disk,
        path: str,
        is_stem: Callable[[str], bool],
        decode: Callable[[str, bytes], T],
        limit: int,
    ) -> None:
        super().__init__(disk, path, is_stem, ".json")
        self._disk = disk
        self._decode = decode
        self._limit = limit
        self._decoded: dict[str, T | Flaw] = {}
        self._other_files: dict[str, bytes] = {}  # by name, those of `others` that were read
        self._followers: list[set[str]] = []

    def follow(self) -> set[str]:
        """A set to which each stem that changes is added, for its holder to clear."""
        self._followers.append(changed := set[str]())
        return changed

    def _apply(self, changes: Mapping[str, bool]) -> list[str]:
        changed = super()._apply(changes)
        for stem in changed:
            self._decoded.pop(stem, None)
        for name in changes if self._other_files else ():
            self._other_files.pop(name, None)
        for follower in self._followers:
            follower.update(changed)
        return changed

    def read_other(self, name: str) -> bytes:
        """The bytes of one of `others`, which are also kept until the file changes."""
        if name not in self._other_files:
            self._other_files[name] = self._disk.read(f"{self.path}/{name}", self._limit)
        return self._other_files[name]

    def get(self, stem: str) -> T | Flaw:
        found = self._decoded.get(stem)
        if found is None:
            if stem not in self._present:
                return Flaw.UNREADABLE
            try:
                found = self._decode(stem, self._disk.read(self.path_of(stem), self._limit))
            except TooLarge:
                found = Flaw.TOO_LARGE
            except ValueError:
                found = Flaw.MALFORMED
            except OSError:
                return Flaw.UNREADABLE  # This may pass with no change to the file: keep nothing.
            self._decoded[stem] = found
        return found
