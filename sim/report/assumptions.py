"""What a set of scenarios takes for granted, and how far its settings range."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import attrs

from sim.drawing import Drawing, Setting
from sim.report.wording import rounded
from sim.scenario.model import Link, Scenario, expanded
from sim.scenario.protocol import protocol_named

_LINK_FAULTS = {"Transfers lost": "loss", "Transfers repeated": "duplicate"}


@attrs.frozen
class Assumptions:
    sentences: tuple[str, ...]
    basis: str  # which scenarios the settings are those of
    settings: dict[str, str]  # by topic: the least and the most


def assumptions_of(
    scenarios: Sequence[Scenario], basis: str, *, with_link: bool = True
) -> Assumptions:
    drawings = [protocol_named(each.protocol).draw(each, ()) for each in scenarios]
    settings = [setting for drawing in drawings for setting in drawing.settings]
    if with_link:
        for scenario, drawing in zip(scenarios, drawings, strict=True):
            settings += _link_settings(scenario, drawing)
    return Assumptions(drawings[0].assumptions if drawings else (), basis, _ranges(settings))


def _link_settings(scenario: Scenario, drawing: Drawing) -> Iterator[Setting]:
    later = (step.verb for step in expanded(scenario.steps) if isinstance(step.verb, Link))
    for link in dict.fromkeys([scenario.link, *later]):
        for delay in (link.delay.low, link.delay.high):
            yield Setting("Link delay", delay, str(delay))
        for topic, field in (_LINK_FAULTS | dict(drawing.link_faults)).items():
            chance = getattr(link, field)
            yield Setting(topic, chance, str(chance) if chance else "none")


def _ranges(settings: Iterable[Setting]) -> dict[str, str]:
    by_topic: defaultdict[str, list[Setting]] = defaultdict(list)
    for setting in settings:
        by_topic[setting.topic].append(setting)
    ranges = {}
    for topic, found in by_topic.items():
        least, most = (pick(found, key=lambda each: each.amount) for pick in (min, max))
        start = f"{least.text} to" if least.amount else "up to"
        ranges[topic] = rounded(most.text if least.text == most.text else f"{start} {most.text}")
    return ranges
