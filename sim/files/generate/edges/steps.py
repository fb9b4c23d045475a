"""The steps that several of these sequences share."""

from itertools import permutations

from sim.files.generate.builder import ScenarioBuilder, names_among
from sim.files.verbs.calls import Send


def send_to(builder: ScenarioBuilder, by: str, name: str) -> str:
    label = builder.label(names_among(name))
    builder.add(Send(by, name, as_=label))
    return label


def other_caller(builder: ScenarioBuilder, by: str) -> str:
    return builder.dice.pick([each for each in builder.callers() if each != by] or [by])


def elsewhere(builder: ScenarioBuilder, by: str) -> list[str]:
    """The callers on other engines."""
    return [each for each in builder.callers() if builder.engine_of(each) != builder.engine_of(by)]


def on_two_devices(builder: ScenarioBuilder) -> list[tuple[str, str]]:
    """Each pair of callers who are one person."""
    people, accounts = [by for by in builder.callers() if by in builder.people], builder.accounts
    return [(a, b) for a, b in permutations(people, 2) if accounts[a] == accounts[b]]


def agent_if_any(builder: ScenarioBuilder) -> str:
    """Most often an agent, and now and then any caller."""
    return builder.dice.pick([builder.caller(), *builder.agents() * 2])
