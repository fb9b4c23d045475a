"""What this device knows of itself. Its processes share it, and it never syncs."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import attrs

from messages import codec
from messages.disk import DEVICE_FILE, SETTINGS_FILE, Disk
from messages.errors import Refused
from messages.keys import is_key
from messages.participant import Participant
from messages.periods import Held, periods_from
from messages.residents import Residents
from messages.text import quoted

SHOW_OTHER_AGENTS = "showOtherAccountsAgentsInChat"
_FORMAT = 2


class Sender(NamedTuple):
    """All that a message's file says of who sent it."""

    kind: str
    account: str | None
    name: str


@attrs.frozen
class DeviceState:
    residents: Residents = attrs.Factory(Residents)
    # By key and then by engine, a person's name periods on their other devices.
    elsewhere: Mapping[str, Mapping[str, Held]] = attrs.Factory(dict)
    # Senders whose files, up to a stamp, this device may remove as if it had written them.
    adopted: Mapping[Sender, int] = attrs.Factory(dict)
    # Up to when sent records may be missing: its upgrade from format 1, or its start as a copy.
    upgraded_ms: int | None = None
    is_format_1: bool = False

    @classmethod
    def from_fields(cls, fields: codec.Fields) -> Self:
        elsewhere = {
            key: {name: periods_from(held) for name, held in codec.checked(engines, dict).items()}
            for key, engines in codec.checked(fields.get("elsewhere", {}), dict).items()
        }
        adopted = dict(map(_adopted_from, codec.checked(fields.get("adopted", []), list)))
        residents, upgraded_ms = (
            Residents.from_fields(fields),
            codec.optional_stamp(fields, "upgraded"),
        )
        if not all(is_key(each.key) for each in residents.participants):
            raise ValueError("expected a key")
        return cls(residents, elsewhere, adopted, upgraded_ms, "format" not in fields)

    def has_no_records_at(self, stamp_ms: int) -> bool:
        """Whether a message with this stamp may have been sent without leaving a record here."""
        return self.is_format_1 or (self.upgraded_ms is not None and stamp_ms <= self.upgraded_ms)

    def encode(self) -> bytes:
        elsewhere = {
            key: {name: [each.to_fields() for each in held] for name, held in engines.items()}
            for key, engines in self.elsewhere.items()
        }
        adopted = [{**sender._asdict(), "until": ms} for sender, ms in self.adopted.items()]
        fields = {
            "elsewhere": elsewhere or None,
            "adopted": adopted or None,
            "upgraded": self.upgraded_ms,
            "alone": False,  # Without it, 0.1.0 would take the file for damaged, and replace it.
        }
        return codec.encode({"format": _FORMAT, **self.residents.fields, **fields})


def _adopted_from(stored: object) -> tuple[Sender, int]:
    fields = codec.checked(stored, dict)
    sender = Sender(*codec.strings([fields.get(name) for name in Sender._fields]))
    return sender, codec.stamp(fields.get("until"))


class Device:
    def __init__(self, disk: Disk) -> None:
        self._file = codec.LocalFile(disk, DEVICE_FILE, DeviceState.from_fields, DeviceState())
        self._show_other_agents = codec.LocalFile(
            disk, SETTINGS_FILE, lambda f: codec.checked(f.get(SHOW_OTHER_AGENTS), bool), True
        )
        self.state = self._file.load

    def update(self, **changes: Any) -> None:
        """Change fields of the state. Hold the disk's lock from reading it until this returns."""
        before = self.state()
        if any(value != getattr(before, name) for name, value in changes.items()):
            after = attrs.evolve(before, **changes)
            self._file.save(after, after.encode())

    def participants(self) -> tuple[Participant, ...]:
        """The person signed in here, and the agents in session."""
        return self.state().residents.participants

    def find(self, key: str) -> Participant | None:
        return self.state().residents.find(key)

    def settings(self) -> dict[str, bool]:
        return {SHOW_OTHER_AGENTS: self._show_other_agents.load()}

    def set_setting(self, key: str, value: bool) -> None:
        if key != SHOW_OTHER_AGENTS:
            raise Refused("bad-setting", f"No setting {quoted(key)}; there is {SHOW_OTHER_AGENTS}.")
        if not isinstance(value, bool):
            raise Refused("bad-setting", f"{SHOW_OTHER_AGENTS} is true or false.")
        self._show_other_agents.save(value, codec.encode({key: value}))
