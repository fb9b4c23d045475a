"""Replacing each range in a scenario with a value that its seed picks."""

from collections.abc import Iterable
from random import Random
from typing import Any

import attrs

from sim.scenario.model import Repeat, Scenario, Step, Wait, expanded
from sim.scenario.values import Range


def sample_ranges(scenario: Scenario) -> Scenario:
    """A repeat that holds a range is expanded, so that each round gets its own value.

    The waits share one stream and every other range has its own, so that a change to one range
    leaves the other draws as they were.
    """
    setup, steps = _sampled_fields(scenario.setup, str(scenario.seed)), scenario.steps
    if _have_range(steps):
        rng = Random(f"{scenario.seed}/waits")
        groups = (expanded([step]) if _have_range([step]) else [step] for step in steps)
        steps = tuple(_sampled_wait(step, rng) for group in groups for step in group)
    is_same = setup is scenario.setup and steps is scenario.steps
    return scenario if is_same else attrs.evolve(scenario, setup=setup, steps=steps)


def _have_range(steps: Iterable[Step]) -> bool:
    return any(
        (type(verb) is Wait and isinstance(verb.time, Range))
        or (type(verb) is Repeat and _have_range(verb.steps))
        for verb in (step.verb for step in steps)
    )


def _sampled_wait(step: Step, rng: Random) -> Step:
    if isinstance(step.verb, Wait) and isinstance(step.verb.time, Range):
        return attrs.evolve(step, verb=Wait(step.verb.time.sample(rng)))
    return step


def _sampled_fields(value: Any, stream: str) -> Any:
    """The value itself if it holds no range."""
    if isinstance(value, Range):
        return value.sample(Random(stream))
    if isinstance(value, dict):
        parts = value
    elif attrs.has(type(value)):
        parts = attrs.asdict(value, recurse=False)
    else:
        return value
    new = {key: _sampled_fields(part, f"{stream}/{key}") for key, part in parts.items()}
    if all(new[key] is part for key, part in parts.items()):
        return value
    return new if isinstance(value, dict) else attrs.evolve(value, **new)
