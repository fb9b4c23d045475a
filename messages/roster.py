"""Who goes by which name on the world, as far as this replica has heard."""

from collections.abc import Iterable, Sequence

import attrs

from messages.device import Device
from messages.errors import Refused
from messages.message import Message, Recipients
from messages.participant import EVERYONE, Participant, normal
from messages.presence import Peers
from messages.sent import Meant
from messages.text import did_you_mean, quoted

_NAMES_SHOWN_MAX = 50


@attrs.frozen
class Participants:
    members: tuple[Participant, ...]
    names: tuple[str, ...]
    ambiguous: tuple[str, ...]  # the names that more than one participant holds


class Roster:
    def __init__(self, device: Device, peers: Peers) -> None:
        self._device = device
        self._peers = peers
        self._built_from: object = None
        self._by_name: dict[str, dict[str, Participant]] = {}
        self._homes: dict[tuple[str, str], str] = {}  # by name and key, an engine that lists it
        self._engines: dict[str, list[str]] = {}  # by key, all that list it

    def _holders(self) -> dict[str, dict[str, Participant]]:
        """By name and then by key, so that a person on two devices is one holder."""
        local = self._device.participants()
        if self._built_from != (local, self._peers.revision):
            self._built_from = (local, self._peers.revision)
            self._by_name, self._homes, self._engines = {}, {}, {}
            for engine, residents in self._peers.devices().items():
                for each in residents.participants if residents else ():
                    self._by_name.setdefault(each.name, {}).setdefault(each.key, each)
                    self._homes.setdefault((each.name, each.key), engine)
                    self._engines.setdefault(each.key, []).append(engine)
        return self._by_name

    def participants(self) -> Participants:
        holders = sorted(self._holders().items())
        return Participants(
            members=tuple(each for _, by_key in holders for each in by_key.values()),
            names=tuple(name for name, _ in holders),
            ambiguous=tuple(name for name, by_key in holders if len(by_key) > 1),
        )

    def resolve(self, to: str | Sequence[str]) -> Recipients:
        if to == EVERYONE:
            return EVERYONE
        names = tuple(dict.fromkeys(map(normal, [to] if isinstance(to, str) else to)))
        if not names:
            raise Refused("no-recipients", 'Name at least one recipient, or "*" for everyone.')
        holders = self._holders()
        for name in names:
            if name not in holders:
                is_complete = None not in self._peers.others.values()
                raise _unknown(name, sorted(holders), is_complete=is_complete)
            if len(holders[name]) > 1:
                raise _ambiguous(name, holders[name].values())
        return names

    def meant_by(self, name: str) -> Meant:
        """The one holder of a name that `resolve` has accepted."""
        [key] = self._holders()[name]
        home = self._homes[name, key]
        return Meant(key, home, tuple([each for each in self._engines[key] if each != home]))

    def name_start_ms(self, name: str) -> int:
        """When that holder took the name, by its own engine's clock. 0 is from the start."""
        key, engine, _ = self.meant_by(name)
        other = self._peers.others.get(engine)
        held = (other.residents if other else self._device.state().residents).periods.get(key)
        return (held[-1].since_ms if held else self._holders()[name][key].since_ms) or 0

    def without_other_agents(self, posts: Iterable[Message], account: str) -> list[Message]:
        """The posts that are not by an agent of an account other than `account`."""
        by_name = self._holders()

        def is_shown(post: Message) -> bool:
            holders = by_name.get(post.sender, {}).values()
            senders: list[tuple[str, str | None]] = [(each.kind, each.account) for each in holders]
            if not senders or (post.kind, post.account) in senders:
                senders = [(post.kind, post.account)]
            return all(kind == "person" or whose in (account, None) for kind, whose in senders)

        return list(filter(is_shown, posts))


def _unknown(name: str, present: list[str], *, is_complete: bool) -> Refused:
    hint = did_you_mean(name, present)
    if name == EVERYONE:
        hint = ' To send to everyone, give "*" alone and not in a list.'
    elif all(normal(part.strip()) in present for part in name.split(",")) and "," in name:
        hint = " Give several names as a list."
    elif not is_complete:
        hint += " Another device's presence file cannot be read yet, so some names may be missing."
    listed = ", ".join(map(quoted, present[:_NAMES_SHOWN_MAX]))
    more = f" and {len(present) - _NAMES_SHOWN_MAX} more" * (len(present) > _NAMES_SHOWN_MAX)
    return Refused("unknown-name", f"Nobody goes by {quoted(name)}.{hint} Here: {listed}{more}.")


def _ambiguous(name: str, holders: Iterable[Participant]) -> Refused:
    listed = " and ".join(
        f"{quoted(each.key)} (account {quoted(each.account)})" for each in holders
    )
    return Refused(
        "ambiguous-name",
        f'{quoted(name)} is held by {listed}. Until one of them renames, use "*" or the chat.',
    )
