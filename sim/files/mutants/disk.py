"""Mistakes in what is read, in what syncs, and in what a crash leaves."""

from sim.mutant import mutant

_GET = "messages.folder:Folder.get"
_WRITE = "messages.disk:write_synced"
_REFRESH = "messages.folder:FolderIndex._apply"

MUTANTS = (
    mutant(
        "list-needs-to-write",
        "A listing fails when the disk refuses to remove an expired file.",
        (
            "messages.replica:Replica.walk",
            "(OSError):\n            self.disk.remove",
            "():\n            self.disk.remove",
        ),
        caught_by="refusal.grounds",
    ),
    mutant(
        "no-ignore-file",
        "`.zmignore` is never written, so messages enter the world's history.",
        (_WRITE, "if amend", "if False"),
        caught_by="history.ignore-file history.clean",
    ),
    mutant(
        "bare-ignore-file",
        "`.zmignore` comes with the first message, after presence files.",
        (_WRITE, "if amend", "if not replace"),
        caught_by="history.ignore-first",
    ),
    mutant(
        "ignore-file-clobbered",
        "Lines that someone put in `.zmignore` are thrown away.",
        (_WRITE, "*patterns, ", ""),
        caught_by="history.ignore-first",
    ),
    mutant(
        "receipt-changes-history",
        "Writing a receipt appends to a `.zmignore` that someone has edited.",
        ("messages.receipts:Receipts._restore", "amend=False", "amend=True"),
        caught_by="history.reads-change-nothing",
    ),
    mutant(
        "marks-sync",
        "Read marks are kept where they sync.",
        ("messages.readers:Reader.__init__", "{READERS}", "agents/readers"),
        caught_by="local.private",
    ),
    mutant(
        "no-cache",
        "Every listing reads every file again.",
        (_GET, "self._decoded[stem] = found", "pass"),
        caught_by="cache.once",
    ),
    mutant(
        "failed-decode-cached",
        "A file that did not decode is never tried again.",
        (
            "messages.folder:Folder._apply",
            "self._decoded.pop(",
            "self._decoded.get(stem) is Flaw.MALFORMED or self._decoded.pop(",
        ),
        caught_by="rename.reach announce.complete",
    ),
    mutant(
        "failed-read-cached",
        "A file that the disk once failed to read is never tried again.",
        (_GET, "OSError:\n            return", "OSError:\n            found ="),
        caught_by="rename.reach announce.complete roster.names",
    ),
    mutant(
        "local-state-read-once",
        "An engine misses what a second process on its device writes.",
        (
            "messages.codec:LocalFile.load",
            "data = self._disk.read(",
            "data = self._data or self._disk.read(",
        ),
        caught_by="marks.read chat.visible unread.count",
    ),
    mutant(
        "unbounded-read",
        "A file is loaded whole, and only then cut to the limit.",
        (_GET, "self._limit)", "None)[:self._limit]"),
        caught_by="cache.bounded",
    ),
    mutant(
        "warning-every-walk",
        "An oversize file is warned about in every listing.",
        ("messages.message_folder:MessageFolder.load", "self._warned.add(message_id)", "pass"),
        caught_by="oversize.warning",
    ),
    mutant(
        "any-suffix-will-do",
        "A temporary file such as `<id>.json.tmp` is taken for the message.",
        (_REFRESH, "not name.endswith(self._suffix) or ", ""),
        (_REFRESH, "removesuffix(self._suffix)", "partition('.')[0]"),
        caught_by="message.faithful rename.reach announce.complete",
    ),
    mutant(
        "truncate-name-record",
        "A name record is emptied before it is written, and a crash can fall between.",
        (
            "messages.readers:Reader._save_names",
            "self._names.save(",
            "self._names.save((), b''); self._names.save(",
        ),
        caught_by="crash.keeps",
    ),
    mutant(
        "truncate-marks",
        "Read marks are emptied before they are written, and a crash can fall between.",
        (
            "messages.readers:Reader._save_marks",
            "self._marks.save(",
            "self._marks.save(Marks(), b''); self._marks.save(",
        ),
        caught_by="crash.keeps",
    ),
    mutant(
        "truncate-receipt",
        "A receipt is emptied before it is written, and the empty file syncs.",
        (
            "messages.receipts:Receipts._restore",
            "write_synced(",
            "write_synced(self._disk, synced.path_of(stem), b'', amend=False); write_synced(",
        ),
        caught_by="receipt.true",
    ),
    mutant(
        "truncate-device-file",
        "The device file is emptied before it is written, and a crash can fall between.",
        (
            "messages.device:Device.update",
            "self._file.save(",
            "self._file.save(before, b''); self._file.save(",
        ),
        caught_by="send.undelivered-true crash.keeps rename.record",
    ),
)
