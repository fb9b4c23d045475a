"""The scenario that is being written, and what its writer can tell about it so far."""

from collections.abc import Callable, Sequence

import attrs

from sim.scenario.dice import Dice
from sim.scenario.model import Step, Verb, Wait
from sim.scenario.values import Duration
from sim.service.cast import Cast
from sim.service.setup import Account, Group, Setup, account_of


@attrs.frozen
class Letter:
    """A labelled message, as its step meant it."""

    label: str
    by: str
    conversation: str


class Author:
    def __init__(self, dice: Dice) -> None:
        self.dice = dice
        self.setup = _setup(dice)
        self.cast = Cast(self.setup)
        self.steps: list[Step] = []
        self.letters: list[Letter] = []
        self.members = {name: list(self.setup.members(name)) for name in self.setup.conversations}

    def add(self, *verbs: Verb) -> None:
        for step in map(Step, verbs):
            self.cast.admit(step)
            self.steps.append(step)

    def wait(self, *options_ms: int) -> None:
        self.add(Wait(Duration(self.dice.pick(options_ms))))

    def account(self) -> str:
        return self.dice.pick(list(self.setup.accounts))

    def conversation(self) -> str:
        return self.dice.pick(list(self.members))

    def device(self, account: str) -> str:
        return self.dice.pick(self.cast.devices[account])

    def member(self, conversation: str, but: str = "") -> str:
        """A device of a member other than `but`'s; now and then, of anyone at all."""
        fitting = [each for each in self.members[conversation] if each != account_of(but)]
        if not fitting or self.dice.one_in(12):
            return self.device(self.account())
        return self.device(self.dice.pick(fitting))

    def viewer(self, by: str) -> tuple[str, str | None]:
        """`by` and `for`: mostly the caller itself, or else its custodian or an impostor."""
        custodian = self.setup.accounts[account_of(by)].custodian
        if self.dice.one_in(3 if custodian else 30):
            return self.device(custodian or self.account()), account_of(by)
        return by, None

    def label(self, by: str, conversation: str) -> str:
        self.letters.append(Letter(f"m{len(self.letters) + 1}", by, conversation))
        return self.letters[-1].label

    def letter(self, among: Sequence[Letter] = ()) -> Letter:
        """The newest more often than not."""
        among = among or self.letters
        return among[-1 - self.dice.below(len(among)) * self.dice.below(2)]


Moves = dict[Callable[[Author], None], int]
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
