"""The facts of a whole world, and the questions that rules ask of them."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import attrs

from sim.files import spec
from sim.files.events import Who
from sim.files.history.device import DeviceModel, Holder, Reader
from sim.files.history.expect import (
    DECIDED,
    EITHER,
    NO,
    SAFE_NO,
    SAFE_YES,
    YES,
    Expect,
    either,
    exactly,
)
from sim.files.history.formats import Mail
from sim.files.history.replica import Decoder, Replica
from sim.files.labels import LabelBook
from sim.files.setup import Setup
from sim.kernel.trace import START_MS
from sim.scenario.values import HOUR


@attrs.define
class Origin:
    """Who really wrote a message, and when by true time."""

    engine: str
    at_ms: int
    offset_ms: int  # of the sender's clock
    who: Who
    mail: Mail
    meant: dict[str, Who] = attrs.Factory(dict)  # by name; empty unless acknowledged
    given_up: set[str] = attrs.Factory(set)  # names that the holder it meant no longer had
    in_view: set[str] = attrs.Factory(set)  # engines about which the sender's roster was current
    tampered: bool = False  # whether its file was changed or removed by hand


class Holders(NamedTuple):
    """Who must, and who may, be on an engine's roster."""

    must: list[Holder]
    may: list[Holder]

    def bounds(self) -> tuple[int, int]:
        return len({each.who for each in self.must}), len({each.who for each in self.may})


class Facts:
    def __init__(self, setup: Setup) -> None:
        self.now_ms = START_MS
        self.own_roster = False
        self.labels = LabelBook()
        self.decoder = Decoder()
        self.origins: dict[str, Origin] = {}
        self.removed: set[str] = set()  # ids of which an engine removed the file or a receipt
        self.private_writers: dict[str, str] = {}  # by path, the engine that last wrote it
        self.private_writes = 0  # how many have been made
        self.forged = False  # whether a private file was written by hand
        self.ignore_damaged = False  # whether `.zmignore` was changed by hand or by the link
        self.person_names: dict[tuple[Who, str], set[str]] = {}  # the engines that had that name
        self.devices: dict[str, DeviceModel] = {}
        for name in setup.engines:
            machine = setup.machine_of(name)
            skew_ms = setup.engines[machine].skew
            self.devices[name] = DeviceModel(name, machine, Replica(self.decoder), skew_ms)
        self.is_alone = len(self.devices) == 1

    def clock_of(self, device: DeviceModel) -> int:
        return self.now_ms + device.offset_ms

    def readers_of(self, who: Who) -> list[tuple[DeviceModel, Reader]]:
        return [(each, each.readers[who]) for each in self.devices.values() if who in each.readers]

    def is_shown(self, device: DeviceModel, message_id: str) -> bool:
        """At the end of a run: whether a message is there, and was inside the window all along."""
        mail, clock_ms = device.replica.mail["messages"].get(message_id), self.clock_of(device)
        clocks_ms = (clock_ms, clock_ms - HOUR)
        return mail is not None and all(spec.in_window(mail.stamp_ms, ms) for ms in clocks_ms)

    # The roster

    def view(
        self, viewer: DeviceModel, other: DeviceModel
    ) -> Literal["current", "lagging", "gone"]:
        """Whether an engine's roster is up to date about another engine's participants.

        An implementation's own roster can travel only in synced files. It must be exact once the
        viewer has each private file as the other last wrote it, as it has after `settle`.
        """
        if viewer is other or not self.own_roster:
            return "current"
        files = viewer.replica.files
        if viewer.cannot_read or other.cut_short:
            return "lagging"
        if other.name in viewer.forgotten and files.keys().isdisjoint(other.published):
            return "gone"
        for path, data in other.published.items():
            if files.get(path) != data:
                return "lagging"
        return "current"

    def has_every_private_file(self, viewer: DeviceModel) -> bool:
        return all(self.view(viewer, each) == "current" for each in self.devices.values())

    def has_stray_private_file(self, viewer: DeviceModel) -> bool:
        """Whether it has one that no engine wrote, such as a conflict copy.

        While that is half-written, it could be from another machine.
        """
        return not viewer.replica.private <= self.private_writers.keys()

    def holders(self, viewer: DeviceModel, names: Iterable[str] | None, lagging: bool) -> Holders:
        """Of the given names, or of all. With `lagging`, no other engine counts as current."""
        wanted, found = None if names is None else set(names), Holders([], [])
        for other in self.devices.values():
            view = "lagging" if lagging and other is not viewer else self.view(viewer, other)
            if view != "gone":
                known = other.present.values() if view == "current" else other.ever_present
                matching = [each for each in known if wanted is None or each.name in wanted]
                found.may.extend(matching)
                found.must.extend(matching if view == "current" else ())
        return found

    # Retention

    def is_expired_elsewhere(self, device: DeviceModel, stamp_ms: int) -> bool:
        """Whether another machine has written a file when its clock put a stamp past seven days."""
        return any(
            reading_ms - stamp_ms > spec.RETENTION_MS
            for other in self.devices.values()
            if other.machine != device.machine
            for _, reading_ms in reversed(other.clock_shown)
        )

    def remembers(self, device: DeviceModel, mail: Mail) -> Expect:
        """Whether a device still has the marks and closed name periods that concern a message."""
        if device.clock_high_ms - mail.stamp_ms > spec.RETENTION_MS:
            may_forget = self.is_alone or self.forged or mail.id in self.removed
            may_forget = may_forget or self.is_expired_elsewhere(device, mail.stamp_ms)
            return EITHER if may_forget else SAFE_YES
        return SAFE_YES if device.clock_went_back or mail.id in device.replica.was_missing else YES

    # One reader and one message

    def holds(
        self, device: DeviceModel, reader: Reader, name: str, at_ms: int, now_ms: int
    ) -> Expect:
        found = reader.names.holds(name, at_ms, now_ms)
        if found < EITHER and reader.who.kind == "person":
            elsewhere = self.person_names.get((reader.who, name), set()) - {device.name}
            if self.forged or any(
                device.may_take_name_from(e, reader.who, at_ms) for e in elsewhere
            ):
                return EITHER
            return SAFE_NO if elsewhere else found
        return found

    def addressed(self, device: DeviceModel, reader: Reader, mail: Mail, now_ms: int) -> Expect:
        if mail.to is None or mail.to == spec.EVERYONE:
            return SAFE_YES if mail.stamp_ms < reader.names.session.high_ms else YES
        found = self._holds_any(device, reader, mail, mail.stamp_ms, now_ms)
        if mail.at_ms != mail.stamp_ms:  # The specification does not say which of the two counts.
            by_at = self._holds_any(device, reader, mail, mail.at_ms, now_ms)
            found = found if found == by_at else DECIDED[found]
        if found == EITHER and mail.id in reader.names.earlier_answers:
            found = exactly(reader.names.earlier_answers[mail.id])
        if found > EITHER and device.clock_high_ms - mail.stamp_ms > spec.RETENTION_MS:
            return min(found, self.remembers(device, mail))
        return found

    def _holds_any(
        self, device: DeviceModel, reader: Reader, mail: Mail, at_ms: int, now_ms: int
    ) -> Expect:
        return max([self.holds(device, reader, name, at_ms, now_ms) for name in mail.names] or [NO])

    def own(self, device: DeviceModel, reader: Reader, mail: Mail, now_ms: int) -> Expect:
        """Whether the reader sent it. The file has only the sender's name, kind and account."""
        origin = self.origins.get(mail.id)
        sent_it = origin is not None and origin.who == reader.who
        if origin and sent_it:
            is_long_expired = device.clock_high_ms - mail.stamp_ms > 2 * spec.RETENTION_MS
            if origin.tampered or (is_long_expired and mail.id in device.replica.was_missing):
                return EITHER
        if mail.kind != reader.kind:
            return NO
        is_person = reader.who.kind == "person"
        sent_it_here = origin and sent_it and origin.engine == device.name
        if sent_it_here or (is_person and mail.account == reader.account):
            is_plain = sent_it and mail.account == reader.account and mail.at_ms == mail.stamp_ms
            held = reader.names.holds(mail.sender, mail.stamp_ms, now_ms, 0) if is_plain else NO
            return YES if min(held, self.remembers(device, mail)) == YES else SAFE_YES
        if sent_it:
            return EITHER  # An agent's state stays on the engine that it has moved from.
        if mail.account not in (None, reader.account):
            return NO
        for time_ms in {mail.stamp_ms, mail.at_ms}:
            if self.holds(device, reader, mail.sender, time_ms, now_ms) > NO:
                return SAFE_NO  # A namesake's file says the same as the reader's own would.
        return NO

    def visible(self, device: DeviceModel, reader: Reader, post: Mail, lagging: bool) -> Expect:
        """Whether the chat setting lets a post through."""
        if device.shows_agents == YES:
            return YES
        assert device.person
        account = device.person.handle

        def passes(kind: str, whose: str | None) -> Expect:
            if kind == "agent" and whose is None:
                return SAFE_YES
            return exactly(kind == "person" or whose == account)

        holders = self.holders(device, [post.sender], lagging)
        senders = [(each.who.kind, each.account) for each in holders.may]
        by_post, by_roster = passes(post.kind, post.account), [passes(*each) for each in senders]
        found = by_roster[0] if holders.must else by_post
        for each in by_roster:
            found = either(found, each)
        if found == EITHER and holders.must == holders.may:  # namesakes that disagree
            found = DECIDED[by_post if (post.kind, post.account) in senders else min(by_roster)]
        if self.forged:
            found = EITHER
        return max(device.shows_agents, found if reader.account == account else DECIDED[found])
