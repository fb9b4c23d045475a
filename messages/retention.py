"""How long files live.

1. The window runs from seven days ago to one day ahead by the local clock, both ends included.
   A file whose id is stamped outside it is hidden.
2. A removal syncs, so it takes a second clock: one wrong clock must not cost everyone their mail.
3. A device that is alone on its world has no second clock, and goes by its own.
"""

from bisect import bisect_left
from collections.abc import Iterable

from messages.device import Device
from messages.errors import Refused
from messages.folder import FolderIndex
from messages.ids import first_at, stamp_of
from messages.presence import Peers

RETENTION_MS = 7 * 24 * 60 * 60 * 1000
FUTURE_BOUND_MS = 24 * 60 * 60 * 1000
AGREEMENT_MS = 2 * 60 * 60 * 1000  # A reading may be an hour stale, and as late again.


def in_window(message_id: str, now_ms: int) -> bool:
    return now_ms - RETENTION_MS <= stamp_of(message_id) <= now_ms + FUTURE_BOUND_MS


def window(ids: list[str], now_ms: int, since_ms: int | None = None) -> slice:
    """The part of the sorted `ids` that is inside the window, and stamped after `since_ms`."""
    start_ms, end_ms = now_ms - RETENTION_MS, now_ms + FUTURE_BOUND_MS
    if since_ms is not None:
        start_ms = max(start_ms, int(min(max(since_ms, 0), end_ms)) + 1)
    return slice(bisect_left(ids, first_at(start_ms)), bisect_left(ids, first_at(end_ms + 1)))


class RetentionPolicy:
    """Decides what may be removed, by this clock and the readings of the others."""

    def __init__(self, device: Device, peers: Peers) -> None:
        self._device = device
        self._peers = peers
        self._found_ahead: dict[FolderIndex, dict[str, int]] = {}  # id -> the epoch it was found in

    def horizon_ms(self, now_ms: int) -> int:
        """Whatever is stamped before this may go."""
        if self._device.is_alone():
            return now_ms - RETENTION_MS
        return min(now_ms, max(self._peers.readings(), default=0)) - RETENTION_MS

    def note_ahead(self, indexes: Iterable[FolderIndex], now_ms: int) -> None:
        """Remember since when each id has been too far ahead."""
        edge = first_at(now_ms + FUTURE_BOUND_MS + 1)
        earlier, self._found_ahead = self._found_ahead, {}
        for index in indexes:
            if index.stems and index.stems[-1] > edge:
                found, ahead = earlier.get(index, {}), index.stems[bisect_left(index.stems, edge) :]
                self._found_ahead[index] = {id: found.get(id, self._peers.epoch) for id in ahead}

    def removable(self, index: FolderIndex, now_ms: int) -> list[str]:
        expired = index.stems[: bisect_left(index.stems, first_at(self.horizon_ms(now_ms)))]
        ahead = self._found_ahead.get(index, {})
        return expired + [
            each for each, epoch in ahead.items() if self._clocks_agree(epoch, now_ms)
        ]

    def _clocks_agree(self, epoch: int, now_ms: int) -> bool:
        """Whether every other engine has shown, since `epoch`, that it keeps this clock's time."""
        if not self._peers.others:
            return self._device.is_alone()
        return all(
            other is not None
            and self._peers.advanced_in.get(engine, 0) > epoch
            and abs(other.clock_ms - now_ms) <= AGREEMENT_MS
            for engine, other in self._peers.others.items()
        )

    def check_send(self, now_ms: int) -> None:
        if sum(reading - now_ms > RETENTION_MS for reading in self._peers.readings()) >= 2:
            raise Refused(
                "clock-behind",
                "This clock is over seven days behind two other engines, which would remove"
                " the message. Set the clock and send again.",
            )
