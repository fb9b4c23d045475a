"""Telling a person's other devices of their undelivered mail.

Only the device that sent a message knows whom its roster meant. So it lists the recipients that
were missed in its presence file. An agent needs none of this, since it is on one device at a time.
"""

from contextlib import suppress
from functools import cache, partial

from messages.delivery import DeliveryCheck, Devices, is_forgotten
from messages.device import Device
from messages.disk import PUBLISHED, Disk
from messages.presence import Peers
from messages.receipts import Receipts
from messages.residents import Missed
from messages.retention import RetentionPolicy
from messages.sent import SentRecords


class MissedMail:
    def __init__(
        self,
        disk: Disk,
        device: Device,
        peers: Peers,
        sent: SentRecords,
        receipts: Receipts,
        retention: RetentionPolicy,
    ) -> None:
        self.check = cache(partial(DeliveryCheck, disk, sent, PUBLISHED))  # for a person's key
        self._disk = disk
        self._device = device
        self._peers = peers
        self._sent = sent
        self._receipts = receipts
        self._retention = retention
        self._people: list[str] = []  # the keys of those whose mail is followed

    def follow_peers(self, signed_in: str) -> None:
        """Follow those who are on another device, and are or were signed in on this one."""
        others = filter(None, self._peers.others.values())
        people = {p.key for other in others for p in other.participants if p.kind == "person"}
        self._people = [k for k in sorted(people) if k == signed_in or self._sent.has_sender(k)]

    def note(self, now_ms: int) -> None:
        """Bring the device file up to date, from which the presence file is written."""
        for check in map(self.check, self._people):
            with suppress(OSError):
                if not check.is_clear(self._peers.devices()):
                    self._note(check, now_ms)

    def _note(self, check: DeliveryCheck, now_ms: int) -> None:
        with self._disk.lock():
            devices = self._peers.devices()
            if missed := check.candidates(devices):
                oldest = self._retention.oldest_listed(now_ms)
                residents = self._device.state().residents
                missed = self._without_receipts(missed, devices, now_ms)
                self._device.update(residents=residents.with_missed(missed, oldest))
            check.set_clear(self._peers.devices())

    def _without_receipts(self, missed: Missed, devices: Devices, now_ms: int) -> Missed:
        """All mail to a forgotten device looks missed, and must not crowd out what really is."""
        self._receipts.refresh()
        return {
            id: {
                name: each
                for name, each in meant.items()
                if not is_forgotten(each.engine, devices)
                or all(receipt.key != each.key for receipt in self._receipts.of(id, now_ms))
            }
            for id, meant in missed.items()
        }
