"""The scenario that is being generated, and what is known about it without running it."""

import functools
from collections.abc import Callable

import attrs

from sim.scenario.dice import Dice
from sim.scenario.model import Step, Verb, Wait, fresh_label
from sim.scenario.values import Duration
from sim.service.scope import ScriptScope
from sim.service.setup import Account, Group, Setup, account_of

_NAMES = ("ada", "bo", "cy", "bot")


@attrs.frozen
class LabelledMessage:
    """A message that a step sends. The run may yet refuse it."""

    label: str
    by: str
    conversation: str


class ScenarioBuilder:
    def __init__(self, dice: Dice, setup: Setup | None = None) -> None:
        self.dice = dice
        self.setup = setup or _setup(dice)
        self.scope = ScriptScope(self.setup)
        self.steps: list[Step] = []
        self.messages: list[LabelledMessage] = []
        self.members = {name: list(self.setup.members(name)) for name in self.setup.conversations}

    def add(self, *verbs: Verb) -> None:
        for step in map(Step, verbs):
            self.scope.apply(step)
            self.steps.append(step)

    def wait(self, *options_ms: int) -> None:
        self.add(Wait(Duration(self.dice.pick(options_ms))))

    def account(self) -> str:
        return self.dice.pick(list(self.setup.accounts))

    def conversation(self) -> str:
        return self.dice.pick(list(self.members))

    def device(self, account: str) -> str:
        return self.dice.pick(self.scope.devices[account])

    def member(self, conversation: str, but: str = "") -> str:
        """Mostly a device of a member other than `but`'s account; sometimes any device."""
        others = [each for each in self.members[conversation] if each != account_of(but)]
        if not others or self.dice.one_in(12):
            return self.device(self.account())
        return self.device(self.dice.pick(others))

    def viewer(self, by: str) -> tuple[str, str | None]:
        """A step's `by` and `for`. Sometimes a custodian or a stranger acts for the account."""
        custodian = self.setup.accounts[account_of(by)].custodian
        if self.dice.one_in(3 if custodian else 30):
            return self.device(custodian or self.account()), account_of(by)
        return by, None

    def label(self, by: str, conversation: str) -> str:
        label = fresh_label(len(self.messages), self.scope.labels)
        self.messages.append(LabelledMessage(label, by, conversation))
        return label

    def message(self) -> LabelledMessage:
        return self.dice.pick_recent(self.messages)


Moves = dict[Callable[[ScenarioBuilder], None], int]
"""Each move adds a few steps. The number is its weight."""


def _setup(dice: Dice) -> Setup:
    names = _NAMES[: dice.pick((2, 3, 3, 4))]
    accounts = tuple(
        _account(dice.one_in(3), dice.pick(names[:at]) if at and dice.one_in(3) else None)
        for at in range(len(names))
    )
    team = names[: dice.pick((3, 3, 2, 4))]
    return _setup_of(accounts, team, dice.pick((("c",), ("team",), ("team",), ("c", "team"))))


# Checking a setup takes longer than drawing it, and the same ones are drawn again and again.
@functools.cache
def _account(has_two_devices: bool, custodian: str | None) -> Account:
    return Account(("phone", "laptop") if has_two_devices else (), custodian)


@functools.cache
def _setup_of(accounts: tuple[Account, ...], team: tuple[str, ...], kept: tuple[str, ...]) -> Setup:
    conversations: dict[str, tuple[str, ...] | Group] = {"c": _NAMES[:2], "team": Group(team)}
    by_name = dict(zip(_NAMES, accounts, strict=False))
    return Setup(by_name, {name: conversations[name] for name in kept})
