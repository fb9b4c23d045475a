"""Keeping a long-lived engine current.

A file event only triggers a scan, and there is a scan every few seconds anyway. So a lost event, or
a file system without events, delays a message but never loses it.
"""

import math
import stat
import time
from collections.abc import Generator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from messages.disk import CHAT, MESSAGES, PRESENCE, RECEIPTS
from messages.handle import Handle
from messages.real import calls
from messages.real.engine import FolderEngine
from messages.real.log import StderrLog
from messages.real.state import StateUnusable

_POLL_MS = 250
_SCAN_EVERY_S = 5.0
_SCAN_EVERY_WITHOUT_EVENTS_S = 1.0


def follow(engine: FolderEngine) -> Generator[None]:
    """Tick the engine whenever there may be work, and yield after each time.

    Pauses while the world is gone. Ends only by raising `StateUnusable`.
    """
    with closing(poll_changes(engine.disk.world)) as polls:
        for may_have_changed in polls:
            if tick_if_due(engine, may_have_changed):
                yield


def wait_for_mail(
    engine: FolderEngine, me: Handle, timeout_s: float | None = None, *, chat: bool = False
) -> bool:
    """Wait for an unread or undelivered message, or with `chat` a post. False at the time-out."""

    has_mail = partial(calls.has_mail, me, chat=chat)
    deadline_s = time.monotonic() + (math.inf if timeout_s is None else timeout_s)
    if (found := has_mail()) or timeout_s == 0:
        return found
    with engine.listening(me), closing(poll_changes(engine.disk.world)) as polls:
        for may_have_changed in polls:
            if tick_if_due(engine, may_have_changed) and has_mail():
                return True
            if time.monotonic() >= deadline_s:
                break
    return has_mail()


def tick_if_due(engine: FolderEngine, may_have_changed: bool) -> bool:
    """Tick if files may have changed or timed work is due. Returns whether it ticked."""
    try:
        engine.check_state()
        # The wall clock is read anew each time, since it may jump either way.
        if (
            not may_have_changed
            and not engine.is_paused()
            and engine.next_due_ms() > engine.clock()
        ):
            return False
        engine.clean_up_after_dead_processes()
        engine.tick()
    except StateUnusable:
        raise
    except OSError as error:
        if may_have_changed:
            StderrLog().warning("folder_unreadable", reason=str(error))
        return False
    return not engine.is_paused()


def poll_changes(world: Path) -> Generator[bool]:
    """Yields a few times a second: whether the world's files may have changed."""
    import watchfiles  # Slow to import, and one-shot commands do without.

    while True:
        folders = _folders(world)
        # Not recursive: that would follow links, and spend a kernel watch on each receipts folder.
        events = watchfiles.watch(
            *folders,
            watch_filter=None,
            debounce=_POLL_MS,
            step=50,
            rust_timeout=_POLL_MS,
            yield_on_timeout=True,
            recursive=False,
        )
        next_scan_s = 0.0  # Something may have landed before the watch began.
        try:
            with closing(events):
                for changes in events:
                    if may_have_changed := bool(changes) or time.monotonic() >= next_scan_s:
                        next_scan_s = time.monotonic() + _SCAN_EVERY_S
                    yield may_have_changed
                    if _folders(world) != folders:
                        break
        except (OSError, RuntimeError):  # A folder has gone, or the kernel has no watches left.
            time.sleep(_SCAN_EVERY_WITHOUT_EVENTS_S)
            yield True


def _folders(world: Path) -> dict[Path, int]:
    """The folders to watch, each with its inode: a replaced folder needs a new watch."""
    found: dict[Path, int] = {}
    for folder in (world / each for each in ("", "agents", MESSAGES, CHAT, PRESENCE, RECEIPTS)):
        with suppress(OSError):
            status = folder.lstat()
            if stat.S_ISDIR(status.st_mode) and (folder == world or folder.parent in found):
                found[folder] = status.st_ino
    return found
