"""Mistakes in what is read, and in what syncs."""

from sim.mutant import mutant

_GET = "messages.folder:Folder.get"

MUTANTS = (
    mutant(
        "list-needs-to-write",
        "A sweep that the disk refuses takes the listing down with it.",
        (
            "messages.replica:Replica.walk",
            "with suppress(OSError):\n            self.disk",
            "with suppress():\n            self.disk",
        ),
    ),
    mutant(
        "no-ignore-file",
        "`.zmignore` is never written, so messages enter the world's history.",
        ("messages.disk:write_synced", "patterns[-1:] != [b'*']", "False"),
    ),
    mutant(
        "bare-ignore-file",
        "`.zmignore` comes with the first message, after presence files.",
        (
            "messages.disk:write_synced",
            "patterns[-1:] != [b'*']",
            "patterns[-1:] != [b'*'] and (not replace)",
        ),
    ),
    mutant(
        "ignore-file-clobbered",
        "Lines that someone put in `.zmignore` are thrown away.",
        ("messages.disk:write_synced", "[*patterns, b'*\\n']", "[b'*\\n']"),
    ),
    mutant(
        "marks-sync",
        "Read marks are kept where they sync.",
        ("messages.readers:Reader.__init__", "f'{READERS}/{name}'", "f'agents/readers/{name}'"),
    ),
    mutant(
        "no-cache",
        "Every walk reads every file again.",
        (_GET, "self._decoded[stem] = found", "pass"),
    ),
    mutant(
        "failed-decode-cached",
        "A file that did not decode is never tried again.",
        (
            "messages.folder:Folder.refresh",
            "self._decoded.pop(stem, None)",
            "self._decoded.get(stem) is Flaw.MALFORMED or self._decoded.pop(stem, None)",
        ),
    ),
    mutant(
        "unbounded-read",
        "A file is loaded whole, and only then cut to the limit.",
        (
            _GET,
            "self._disk.read(self.path_of(stem), self._limit)",
            "self._disk.read(self.path_of(stem), None)[:self._limit]",
        ),
    ),
    mutant(
        "warning-every-walk",
        "An oversize file is warned about on every walk.",
        ("messages.shelf:Shelf.load", "self._warned.add(message_id)", "pass"),
    ),
    mutant(
        "any-suffix-will-do",
        "A temporary file such as `<id>.json.tmp` is taken for the message.",
        ("messages.folder:Index.refresh", "not name.endswith(self._suffix) or ", ""),
        (
            "messages.folder:Index.refresh",
            "name.removesuffix(self._suffix)",
            "name.partition('.')[0]",
        ),
    ),
)
