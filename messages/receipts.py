"""Keeping receipts true.

Two devices of one person write the same receipt file, and a sync tool keeps the later write. So a
device notes each stamp in a local ledger first, and puts it back whenever the synced file has lost
it or holds a later one. Stamps only ever get earlier, so the rewriting ends.

Some tools keep neither write under the file's name, but both as conflict copies. If both devices
then put theirs back they would conflict again, so the one with the later stamp waits.
"""

from contextlib import suppress
from math import inf

from messages.disk import LEDGER, RECEIPTS, Disk, write_synced
from messages.folder import Flaw, Folder, FolderIndex
from messages.ids import is_id
from messages.keys import decode_key, encode_key, is_encoded_key
from messages.receipt import RECEIPT_MAX_BYTES, Field, Receipt
from messages.retention import RetentionPolicy, in_window

RECEIPTS_MAX = 256
_CHECKED_AT_START = 256  # messages; a run that lasts goes on with the older ones


class _ReceiptFolders:
    """A folder for each message, and in it a receipt for each reader."""

    def __init__(self, disk: Disk, path: str) -> None:
        self.index = FolderIndex(disk, path, is_id, "")
        self._disk = disk
        self._folders: dict[str, Folder[Receipt]] = {}

    def folder(self, message_id: str) -> Folder[Receipt]:
        folder = self._folders.get(message_id)
        if folder is None:
            path = self.index.path_of(message_id)
            folder = Folder(self._disk, path, is_encoded_key, Receipt.decode, RECEIPT_MAX_BYTES)
            self._folders[message_id] = folder
        folder.refresh()
        return folder

    def remove(self, message_id: str) -> None:
        path = self.index.path_of(message_id)
        for name in sorted(self._disk.watch(path)()):
            self._disk.remove(f"{path}/{name}")
        self._disk.remove(path)
        self._folders.pop(message_id, None)


class Receipts:
    def __init__(self, disk: Disk, retention: RetentionPolicy) -> None:
        self._disk = disk
        self._retention = retention
        self._synced = _ReceiptFolders(disk, RECEIPTS)
        self._ledger = _ReceiptFolders(disk, LEDGER)
        self.index = self._synced.index
        self._unchecked: set[str] = set()  # ids whose receipts may lack a stamp of the ledger
        self._inherited: list[str] | None = None  # the same, from before this run; oldest first

    def of(self, message_id: str, now_ms: int) -> tuple[Receipt, ...]:
        known = message_id in self._synced.index or message_id in self._ledger.index
        if not known or not in_window(message_id, now_ms):
            return ()
        folder = self._synced.folder(message_id)
        first = sorted(folder.stems, key=folder.path_of)[:RECEIPTS_MAX]
        valid = [r for stem in first if (r := _valid(folder.get(stem), now_ms))]
        return tuple(sorted(valid, key=lambda receipt: receipt.name))

    def keys_past_limit(self, message_id: str, now_ms: int) -> list[str]:
        """Whose receipt files `of` leaves unread."""
        if message_id not in self._synced.index or not in_window(message_id, now_ms):
            return []
        folder = self._synced.folder(message_id)
        return list(map(decode_key, sorted(folder.stems, key=folder.path_of)[RECEIPTS_MAX:]))

    def record(
        self, message_id: str, key: str, name: str, field: Field, at_ms: int, now_ms: int
    ) -> None:
        stem = encode_key(key)
        with self._disk.lock():
            ledger = self._ledger.folder(message_id)
            noted = ledger.get(stem)
            if isinstance(noted, Flaw) or noted.stamp(field) is None:
                shared = _valid(self._synced.folder(message_id).get(stem), now_ms)
                if shared is not None:
                    held_ms = shared.stamp(field)
                    name, at_ms = shared.name, at_ms if held_ms is None else held_ms
                stamps = (None, at_ms) if field == "readAt" else (at_ms, None)
                fresh = Receipt(key, name, *stamps)
                noted = fresh if isinstance(noted, Flaw) else noted.merged(fresh)
                self._disk.write(ledger.path_of(stem), noted.encode())
            try:
                self._restore(self._synced.folder(message_id), stem, noted, now_ms)
            except OSError:
                self._unchecked.add(message_id)  # The ledger has it, so it follows when it can.

    def refresh(self) -> None:
        for index in (self._ledger.index, self._synced.index):
            if changed := index.refresh():
                self._unchecked.update(filter(self._ledger.index.__contains__, changed))
        if self._inherited is None:
            self._inherited, self._unchecked = sorted(self._unchecked), set()
            self.check_inherited(_CHECKED_AT_START)

    def check_inherited(self, count: int) -> None:
        """Have `repair` look at so many more messages from before this run, the newest first."""
        if self._inherited:
            self._unchecked.update(self._inherited[-count:])
            del self._inherited[-count:]

    def repair(self, now_ms: int, *, skip_unreadable: bool, skip_conflicts: bool) -> None:
        """Put back the ledger's stamps.

        A file that is missing or does not decode is most likely in the middle of a transfer. Two
        devices that each rewrote such files on sight would never stop, so `skip_unreadable` leaves
        them for a later pass. `skip_conflicts` leaves those that another device should put back.
        """
        for message_id in sorted(self._unchecked, reverse=True) if self._unchecked else ():
            with suppress(OSError):  # One folder that takes no write must not hold up the rest.
                if message_id not in self._ledger.index or (
                    in_window(message_id, now_ms)
                    and self._repair_message(message_id, now_ms, skip_unreadable, skip_conflicts)
                ):
                    self._unchecked.remove(message_id)

    def _repair_message(
        self, message_id: str, now_ms: int, skip_unreadable: bool, skip_conflicts: bool
    ) -> bool:
        done = True
        with self._disk.lock():
            ledger, synced = self._ledger.folder(message_id), self._synced.folder(message_id)
            for stem in ledger.stems:
                unreadable = isinstance(synced.get(stem), Flaw)
                if unreadable and skip_unreadable:
                    done = False
                elif isinstance(noted := ledger.get(stem), Receipt):
                    if (
                        skip_conflicts
                        and stem not in synced
                        and self._lost_conflict(synced, stem, noted)
                    ):
                        done = False
                    else:
                        self._restore(synced, stem, noted, now_ms)
        return done

    def _lost_conflict(self, synced: Folder[Receipt], stem: str, noted: Receipt) -> bool:
        """Whether the file became conflict copies, one of which is earlier than this device's."""
        copies = []
        for name in sorted(synced.others):
            if name.startswith(stem):
                with suppress(OSError, ValueError):
                    copies.append(_order(Receipt.decode(stem, synced.read_other(name))))
        return len(copies) > 1 and min(copies) < _order(noted)

    def _restore(self, synced: Folder[Receipt], stem: str, noted: Receipt, now_ms: int) -> None:
        found = synced.get(stem)
        if isinstance(found, Flaw) or found.merged(noted) != found:
            shared = _valid(found, now_ms)
            data = (noted if shared is None else shared.merged(noted)).encode()
            write_synced(self._disk, synced.path_of(stem), data, amend=False)

    def remove_expired(self, now_ms: int) -> None:
        """Remove receipts by their own id: one may arrive before its message."""
        for tree, expired in (
            (self._ledger, self._retention.forgettable(self._ledger.index.stems, now_ms)),
            (self._synced, self._retention.removable(self._synced.index, now_ms)),
        ):
            for message_id in expired:
                with suppress(OSError):
                    tree.remove(message_id)


def _order(receipt: Receipt) -> tuple[float, float]:
    """The first to be read comes first, and among the unread the first to be notified."""
    return receipt.read_at_ms or inf, receipt.notified_at_ms or inf


def _valid(found: Receipt | Flaw, now_ms: int) -> Receipt | None:
    return None if isinstance(found, Flaw) or found.is_ahead_of(now_ms) else found
