"""The `accounts` and `conversations` of a scenario."""

from collections.abc import Iterable

import attrs

from sim.scenario.model import about_entry, unknown
from sim.service.events import SERVICE, TRANSPORT
from sim.text import quoted

ACCOUNTS_MAX = 200
NAME_MAX_CHARS = 128
DEFAULT_DEVICE = "main"


@attrs.frozen
class Account:
    devices: tuple[str, ...] = ()
    custodian: str | None = None

    def __attrs_post_init__(self) -> None:
        check_names("device", self.devices)


@attrs.frozen
class Group:
    group: tuple[str, ...]


@attrs.frozen
class Setup:
    accounts: dict[str, Account]
    conversations: dict[str, tuple[str, ...] | Group]

    def __attrs_post_init__(self) -> None:
        if not 1 <= len(self.accounts) <= ACCOUNTS_MAX:
            raise ValueError(f"there must be 1 to {ACCOUNTS_MAX} accounts")
        for name in self.accounts:
            with about_entry("accounts", name):
                check_names("account", [name])
                if name in (SERVICE, TRANSPORT) or "@" in name:
                    raise ValueError(f"an account cannot be called {quoted(name)}")
                self.custodians(name)
        for name in self.conversations:
            with about_entry("conversations", name):
                check_names("conversation", [name])
                if not self.members(name):
                    raise ValueError(f"{quoted(name)} has no members")
                check_names("member", map(self._known, self.members(name)))

    def members(self, conversation: str) -> tuple[str, ...]:
        given = self.conversations[conversation]
        return given.group if isinstance(given, Group) else given

    def is_group(self, conversation: str) -> bool:
        return isinstance(self.conversations[conversation], Group)

    def devices(self, account: str) -> tuple[str, ...]:
        """Their full names. An account that lists none has one, which goes by its name."""
        return tuple(f"{account}@{each}" for each in self.accounts[account].devices) or (account,)

    def custodians(self, account: str) -> list[str]:
        """The account's custodian, that one's custodian, and so on."""
        chain = [account]
        while (custodian := self.accounts[chain[-1]].custodian) is not None:
            if custodian in chain:
                raise ValueError(f"{quoted(custodian)} would be in its own custody")
            chain.append(self._known(custodian))
        return chain[1:]

    def _known(self, account: str) -> str:
        if account not in self.accounts:
            raise ValueError(unknown("account", account, self.accounts).cause)
        return account


def account_of(device: str) -> str:
    return device.partition("@")[0]


def device_id_of(device: str) -> str:
    return device.partition("@")[2] or DEFAULT_DEVICE


def check_names(what: str, names: Iterable[str]) -> None:
    seen = set()
    for name in names:
        if not (0 < len(name) <= NAME_MAX_CHARS and name.isprintable()):
            limit = f"1 to {NAME_MAX_CHARS} printable characters"
            raise ValueError(f"the {what} {quoted(name)} is not {limit}")
        if name in seen:
            raise ValueError(f"the {what} {quoted(name)} is given twice")
        seen.add(name)
