"""Scenario files as `Scenario` values that are known to be runnable."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable
from os import PathLike

import attrs

from sim.scenario.model import (
    STEPS_MAX,
    TIME_MAX_MS,
    BadScenario,
    Repeat,
    Scenario,
    Step,
    Wait,
    expanded,
    unknown,
)
from sim.scenario.nodes import FILE_MAX_BYTES, Node, parse
from sim.scenario.protocol import PROTOCOLS, protocol_named
from sim.scenario.save import dumps
from sim.scenario.structure import ValueBuilder, fields_of, map_entries, matching_keyword
from sim.scenario.values import Duration


def load(path: str | PathLike[str]) -> Scenario:
    """Read a scenario file, or raise `BadScenario` with the file, the line and the cause."""
    return load_with_source(path)[0]


def load_with_source(path: str | PathLike[str]) -> tuple[Scenario, str]:
    try:
        with open(path, "rb") as file:
            data = file.read(FILE_MAX_BYTES + 1)
        encoding = "utf-16" if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf-8-sig"
        return loads(data), data.decode(encoding, "replace")
    except OSError as error:
        raise BadScenario(error.strerror or str(error), path=str(path)) from None
    except BadScenario as error:
        error.path = str(path)
        raise


def loads(text: str | bytes) -> Scenario:
    root = parse(text.encode() if isinstance(text, str) else text)
    protocol = protocol_named(_protocol_of(root))
    own_keys = [field.key for field in fields_of(protocol.setup)]
    common_keys = [field.key for field in fields_of(Scenario) if field.key != "setup"]
    given = map_entries(root, [*common_keys, *own_keys], "scenario")
    given.pop("protocol", None)
    builder = ValueBuilder(protocol)
    setup_line = min((given[key].line for key in own_keys if key in given), default=root.line)
    setup = builder.build(protocol.setup, given, "scenario", setup_line)
    known_fields = {"setup": setup, "protocol": protocol.name, "link": protocol.link()}
    scenario = builder.build(Scenario, given, "scenario", root.line, **known_fields)
    shows = tuple(each for each in scenario.shows if each not in protocol.former_hazards)
    scenario = attrs.evolve(scenario, shows=shows)
    for key, kind in (("shows", "hazard"), ("fires", "fault")):
        known = [check.id for check in protocol.checks if check.kind == kind]
        for each in getattr(scenario, key):
            if each not in known:
                raise unknown(kind, each, known, given[key].line)
    validate(scenario, given["link"].line if "link" in given else None)
    return scenario


def as_saved(scenario: Scenario) -> Scenario:
    """The scenario as it will load from its file, so that findings have that file's lines."""
    return loads(dumps(scenario))


def _protocol_of(root: Node) -> str:
    for key, node in root.value.items() if isinstance(root.value, dict) else ():
        if key.lower() == "protocol":
            return matching_keyword(str(node.value), PROTOCOLS, "protocol", node.line)
    return PROTOCOLS[0]


def validate(scenario: Scenario, link_line: int | None = None) -> None:
    """Raise `BadScenario` unless every step is valid in its place, and within the limits."""
    _checked_length(scenario.steps)
    scope = protocol_named(scenario.protocol).scope(scenario.setup)
    waited_ms = 0
    for step in expanded([Step(scenario.link, line=link_line), *scenario.steps]):
        waited_ms += step.verb.time if isinstance(step.verb, Wait) else 0
        if waited_ms > TIME_MAX_MS:
            raise BadScenario(f"a run may last {Duration(TIME_MAX_MS)} at most", step.line)
        try:
            scope.apply(step)
        except BadScenario as error:
            error.line = step.line
            raise


def without_expectations(scenario: Scenario) -> Scenario:
    """Drop `expect` and `refused`, for runs that vary the scenario. Only the rules judge those.

    `refused` is kept if a later step would be invalid without it.
    """
    lenient = attrs.evolve(scenario, shows=(), fires=(), allow_refusals=True)
    cleared = attrs.evolve(lenient, steps=_without_expect(scenario.steps, keep_refused=False))
    try:
        validate(cleared)
    except BadScenario:
        return attrs.evolve(lenient, steps=_without_expect(scenario.steps, keep_refused=True))
    return cleared


def _without_expect(steps: Iterable[Step], keep_refused: bool) -> tuple[Step, ...]:
    cleared = []
    for step in steps:
        verb = step.verb
        if isinstance(verb, Repeat):
            verb = Repeat(verb.times, _without_expect(verb.steps, keep_refused))
        cleared.append(Step(verb, refused=step.refused if keep_refused else None, line=step.line))
    return tuple(cleared)


def _checked_length(steps: Iterable[Step]) -> int:
    """Unlike `run_length` it expands no repeat, so a huge one is refused at once."""
    total = 0
    for step in steps:
        verb = step.verb
        total += verb.times * max(1, _checked_length(verb.steps)) if isinstance(verb, Repeat) else 1
        if total > STEPS_MAX:
            raise BadScenario(f"a run may have {STEPS_MAX:,} steps at most", step.line)
    return total
