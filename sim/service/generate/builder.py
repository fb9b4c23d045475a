"""The scenario that is being generated, and what is known about it without running it."""

from collections.abc import Callable

import attrs

from sim.scenario.dice import Dice
from sim.scenario.model import Step, Verb, Wait, fresh_label
from sim.scenario.values import Duration
from sim.service.scope import ScriptScope
from sim.service.setup import Account, Group, Setup, account_of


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
    names = ("ada", "bo", "cy", "bot")[: dice.pick((2, 3, 3, 4))]
    accounts = {
        name: Account(
            ("phone", "laptop") if dice.one_in(3) else (),
            dice.pick(names[:at]) if at and dice.one_in(3) else None,
        )
        for at, name in enumerate(names)
    }
    conversations: dict[str, tuple[str, ...] | Group] = {
        "c": names[:2],
        "team": Group(names[: dice.pick((3, 3, 2, 4))]),
    }
    kept = dice.pick((("c",), ("team",), ("team",), ("c", "team")))
    return Setup(accounts, {name: conversations[name] for name in kept})
