"""Following a trace, and running the checks on each topic as it comes up."""

from math import inf
from typing import Any

from sim.checks import Emit
from sim.files import spec
from sim.files.events import (
    Began,
    Call,
    ClockJumped,
    Damaged,
    Denied,
    DiskFaultSet,
    EditedByHand,
    Loaded,
    Removed,
    Stopped,
    Warned,
    Wrote,
    WroteLocal,
)
from sim.files.history import arrivals, effects
from sim.files.history.context import CallContext
from sim.files.history.device import DeviceModel, Heard, Run, Stamp, ThrottledWrite
from sim.files.history.expect import SAFE_NO
from sim.files.history.facts import Facts, Origin
from sim.files.history.formats import FIELDS
from sim.files.history.topics import (
    ANY_CALL,
    CRASHED,
    END,
    ENTERED_WINDOW,
    LANDED,
    LANDED_IN_CALL,
    REMOVED,
    WRITTEN,
    DuringCall,
    FileChange,
)
from sim.files.names import nfc
from sim.files.places import MAIL, Place, place_of
from sim.files.port import requests
from sim.files.setup import Setup
from sim.kernel.trace import Event
from sim.kernel.traffic import Landed, Stalled
from sim.scenario.model import Scenario


class History(Facts):
    def __init__(self, scenario: Scenario[Setup], emit: Emit) -> None:
        super().__init__(scenario.setup)
        self._emit = emit

    def conclude(self) -> None:
        self._emit(END, None)
        del self._emit  # It refers back to this history, which only the collector would then free.

    def follow(self, event: Event) -> None:
        self.now_ms = event.at_ms
        if type(event) is Call:
            self._call(event)
        elif type(event) is Landed:
            self._land(event)
        else:
            self._emit(type(event), event)
            self._other(event)

    def _other(self, event: Event) -> None:
        match event:
            case Began():
                self.own_roster = event.own_roster
            case EditedByHand():
                self._edit_by_hand(event)
            case Stopped():
                device = self.devices[event.engine]
                device.run, device.fault, device.missed = None, None, set()
                device.crashed_ms = event.at_ms
                for reader in device.readers.values():
                    if reader.has_bad_record and reader.names.recorded:  # It was only in memory.
                        reader.names.lose_record(self.clock_of(device))
            case DiskFaultSet():
                device = self.devices[event.engine]
                device.fault, device.disturbed_ms = event.fault, event.at_ms
                device.disk_has_failed = device.has_news = True
            case ClockJumped():
                for device in self.devices.values():
                    if device.machine == event.machine:
                        device.offset_ms += event.by_ms
                        device.clock_went_back |= event.by_ms < 0
                        for reader in device.readers.values() if event.by_ms < 0 else ():
                            reader.names.clock_stepped_back()
                        device.disturbed_ms, device.has_news = event.at_ms, True
            case Stalled():
                self.devices[event.replica].stalled_ms = event.at_ms
            case Damaged():
                self._damage(self.devices[event.engine], event)

    def _damage(self, device: DeviceModel, event: Damaged) -> None:
        device.has_news = True
        if device.run:
            device.run.saved.clear()
        if (reader := device.readers.get(event.who)) and event.record == "names":
            reader.names.lose_record(self.clock_of(device))
            reader.damaged = reader.has_bad_record = True
        elif reader:
            for marks in (reader.marks, reader.chat_marks):
                marks.update({id: min(marked, SAFE_NO) for id, marked in marks.items()})
            reader.names.lose_last_read()

    def _land(self, landed: Landed) -> None:
        self._emit(LANDED[landed.how], landed)
        if landed.how == "copy":
            self.decoder.copies.add(landed.path)
        self.ignore_damaged |= landed.how in ("torn", "gap") and landed.path == spec.IGNORE_FILE
        self._store(self.devices[landed.replica], landed.path, place_of(landed.path), landed.data)

    def _edit_by_hand(self, edit: EditedByHand) -> None:
        place = place_of(edit.path)
        self.labels.give(edit.label, edit.path)
        self.ignore_damaged |= place.area == "ignore"
        self.forged |= place.area == "private" and edit.data is not None
        if place.area in MAIL and place.id in self.origins:
            self.origins[place.id].tampered = True
        self._store(self.devices[edit.engine], edit.path, place, edit.data)

    def _store(self, device: DeviceModel, path: str, place: Place, data: bytes | None) -> None:
        device.replica.store(path, place, data)
        run = device.run
        if place.id:
            device.arrived_ms[place.id] = self.now_ms
            device.first_arrived_ms.setdefault(place.id, self.now_ms)
        if place.area in MAIL:
            if run is None:
                device.missed.add(place.id)
            else:
                run.waiting.setdefault(place, False)
                run.landed_after[place.id] = None if place.id in run.landed_after else run.requests
                run.loaded.discard(path)
                if path in run.warned:
                    run.warned[path] = False
        elif place.area == "receipts":
            if run:
                run.loaded.discard(path)
            self._note_stamps(device, place, data)
        elif path in device.published:
            device.has_news = True
        elif place.area == "private":
            self._store_others_private_file(device, path, data)

    def _store_others_private_file(
        self, device: DeviceModel, path: str, data: bytes | None
    ) -> None:
        device.has_news |= device.has_mail_to_report
        if data is None:
            if device.run:
                device.run.on_roster.clear()
        elif path in self.private_writers:
            device.still_forgotten.pop(self.private_writers[path], None)
            device.has_news |= bool(device.forgotten)  # One of them may be back.
            self._note_reading(device, self.devices[self.private_writers[path]], path, data)

    def _note_reading(
        self, device: DeviceModel, other: DeviceModel, path: str, data: bytes
    ) -> None:
        if (reading_ms := other.ever_published.get((path, data))) is not None:
            heard = device.heard.setdefault(other.name, Heard(reading_ms, reading_ms, self.now_ms))
            if reading_ms > heard.lowest_ms:
                heard.advanced_ms = self.now_ms
            heard.lowest_ms = min(heard.lowest_ms, reading_ms)
            heard.highest_ms = max(heard.highest_ms, reading_ms)
            heard.is_below_highest = reading_ms < heard.highest_ms

    def _note_stamps(self, device: DeviceModel, place: Place, data: bytes | None) -> None:
        receipt = self.decoder.receipt(data) if data else None
        for reader in device.readers.values() if receipt else ():
            if receipt and reader.key == receipt.key:
                reader.receipt_names.add(receipt.name)
                for field in FIELDS:
                    if (stamp_ms := receipt.stamp(field)) is not None:
                        device.stamped.add(Stamp(place.id, reader.who, field))
                        device.stamp_times[Stamp(place.id, reader.who, field)].add(stamp_ms)

    def _call(self, call: Call) -> None:
        device, kind = self.devices[call.engine], type(call.request)
        device.offset_ms = call.clock_ms - call.at_ms
        if call.clock_ms > device.clock_high_ms:
            device.clock_high_ms = call.clock_ms
        if device.run is None:
            device.run, device.disturbed_ms = Run(), call.at_ms
        run = device.run
        run.requests += 1
        if kind is requests.Tick and not (call.ops or run.waiting or call.crashed or call.refusal):
            return  # Nothing can be learnt from it.
        context: CallContext[Any] = CallContext(self, device, run, call)
        if run.waiting and not call.one_shot:
            for mail in arrivals.begin_request(context):
                self._emit(ENTERED_WINDOW, DuringCall(context, mail))
        if kind is not requests.Tick:
            self._begin(context)
        for op in call.ops:
            self._operation(context, op)
        # The running process may know more than a second one, and add to what that one published.
        if context.has_published and not (context.landed or call.one_shot):
            device.has_news = False
        if run.arriving and context.answered and kind in (requests.Tick, requests.Notices):
            arrivals.end_tick(context)
        self._emit(kind, context)
        if kind is not requests.Tick:
            self._emit(ANY_CALL, context)
            if after := effects.AFTER.get(kind):
                after(context)
        if call.crashed:
            self._emit(CRASHED, context)

    def _begin(self, context: CallContext[Any]) -> None:
        call = context.call
        context.device.has_news |= type(call.request) is not requests.Notices
        if type(call.request) is requests.Send and call.who.kind == "person":
            context.device.has_mail_to_report |= call.request.to != spec.EVERYONE
        if call.who.kind == "caller":
            reader = effects.reader_for(context, call.who, nfc(call.who.handle), -inf)
            reader.account = reader.account or (context.device.person or call.who).handle
            if call.me:  # These are the implementation's to choose, anew in each run.
                reader.kind, reader.account = call.me.kind, call.me.account
        if before := effects.BEFORE.get(type(call.request)):
            before(context)
        if call.me and call.who in context.device.readers:
            self._emit(requests.Me, context)
            reader = context.reader
            is_new, reader.key = reader.key is None, call.me.key
            for id, folder in context.device.replica.receipts.items() if is_new else ():
                for data in folder.values():
                    self._note_stamps(context.device, Place("receipts", id), data)

    def _operation(self, context: CallContext[Any], op: Any) -> None:
        kind, run, one_shot = type(op), context.run, context.call.one_shot
        if kind is Wrote or kind is Removed:
            self._change(context, op.path, op.data if kind is Wrote else None)
        elif kind is Landed:
            self._emit(LANDED_IN_CALL, op)
            self._land(op)
        else:
            self._emit(kind, DuringCall(context, op))
            if kind is Loaded and not (one_shot or context.landed):
                run.loaded.add(op.path)
            elif kind is Warned and not one_shot:
                run.warned[op.path] = not context.landed
            elif kind is WroteLocal and _is_throttled(context, op):
                run.saved[op.path] = ThrottledWrite(context.now_ms, op.size_bytes)
            elif kind is WroteLocal and op.path.startswith(spec.NAMES):
                _note_name_record(context, op)
            elif kind is Denied:
                context.device.has_news = True

    def _change(self, context: CallContext[Any], path: str, data: bytes | None) -> None:
        device, call, place = context.device, context.call, place_of(path)
        if data is not None and place.area in MAIL:
            self.labels.give(call.label, path)
            self.decoder.authored[path] = data
        topics = REMOVED if data is None else WRITTEN
        self._emit(topics[place.area], FileChange(context, path, place, data))
        if data is None:
            self.removed.add(place.id)
            device.published.pop(path, None)
        else:
            device.clock_shown.append((call.at_ms, call.clock_ms))
            if place.area == "receipts" and (receipt := self.decoder.receipt(data)):
                self.decoder.learn_name(receipt.key, place.name)
        self._store(device, path, place, data)
        if data is not None and place.area in MAIL:
            mail = device.replica.mail[place.area][place.id]
            origin = Origin(device.name, call.at_ms, device.offset_ms, call.who, mail)
            self.origins[place.id] = origin
        elif data is not None and place.area == "private":
            self.private_writers[path], device.published[path] = device.name, data
            self.private_writes += 1
            device.ever_published[path, data] = call.clock_ms
            device.published_ms, context.has_published = call.clock_ms, True


def _note_name_record(context: CallContext[Any], write: WroteLocal) -> None:
    """One that an engine wrote over its size limit is read as empty."""
    if reader := context.device.readers.get(effects.subject_of(context)):
        reader.has_bad_record = write.size_bytes > spec.NAME_RECORD_MAX_BYTES
        if reader.has_bad_record:
            reader.names.lose_record(context.now_ms)


def _is_throttled(context: CallContext[Any], write: WroteLocal) -> bool:
    return write.path.startswith(spec.READERS) and not context.may_move_a_mark()
