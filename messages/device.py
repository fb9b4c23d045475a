"""What this device knows of itself. Its processes share it, and it never syncs."""

from typing import Self

import attrs

from messages import codec
from messages.disk import DEVICE_FILE, SETTINGS_FILE, Disk
from messages.errors import Refused
from messages.participant import Participant, participants_from
from messages.text import quoted

SHOW_OTHER_AGENTS = "showOtherAccountsAgentsInChat"


@attrs.frozen
class _State:
    alone: bool
    participants: tuple[Participant, ...]

    @classmethod
    def from_fields(cls, fields: codec.Fields) -> Self:
        return cls(codec.checked(fields.get("alone"), bool), participants_from(fields))


class Device:
    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._state = codec.LocalFile(disk, DEVICE_FILE, _State.from_fields, _State(False, ()))
        self._show_other_agents = codec.LocalFile(
            disk, SETTINGS_FILE, lambda f: codec.checked(f.get(SHOW_OTHER_AGENTS), bool), True
        )

    def participants(self) -> tuple[Participant, ...]:
        """The person signed in here, and the agents in session."""
        return self._state.load().participants

    def find(self, key: str) -> Participant | None:
        for each in self.participants():
            if each.key == key:
                return each
        return None

    def is_alone(self) -> bool:
        """Whether the world has no other engine, as far as this device has ever seen."""
        return self._state.load().alone

    def set_alone(self, alone: bool) -> None:
        with self._disk.lock():
            self._save(_State(alone, self.participants()))

    def add_participant(self, newcomer: Participant) -> None:
        """Add or replace a participant. A device has one person."""
        with self._disk.lock():
            others = [
                each
                for each in self.participants()
                if each.key != newcomer.key and not each.kind == newcomer.kind == "person"
            ]
            present = sorted([*others, newcomer], key=lambda each: each.key)
            self._save(_State(self.is_alone(), tuple(present)))

    def remove_participant(self, key: str) -> None:
        with self._disk.lock():
            staying = tuple(each for each in self.participants() if each.key != key)
            self._save(_State(self.is_alone(), staying))

    def settings(self) -> dict[str, bool]:
        return {SHOW_OTHER_AGENTS: self._show_other_agents.load()}

    def set_setting(self, key: str, value: bool) -> None:
        if key != SHOW_OTHER_AGENTS:
            raise Refused("bad-setting", f"No setting {quoted(key)}; there is {SHOW_OTHER_AGENTS}.")
        if not isinstance(value, bool):
            raise Refused("bad-setting", f"{SHOW_OTHER_AGENTS} is true or false.")
        self._show_other_agents.save(value, codec.encode({key: value}))

    def _save(self, state: _State) -> None:
        if state != self._state.load():
            listed = [each.to_fields() for each in state.participants]
            self._state.save(state, codec.encode({"alone": state.alone, "participants": listed}))
