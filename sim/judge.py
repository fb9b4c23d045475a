"""Judging a trace by its protocol's checks, and by the rules that every protocol has."""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal

import attrs

from sim.checks import Catalogue, Check, Finding, Kind, NamedTopic, RuleSet, Topic, Verdict
from sim.difference import Difference, first_difference
from sim.kernel.trace import START_MS, Event
from sim.result import Incident, Outcome
from sim.scenario.events import Ended, Replied, Skipped, Stepped
from sim.scenario.model import Scenario
from sim.scenario.protocol import Delivery, protocol_named
from sim.scenario.sampling import sample_ranges
from sim.scenario.save import inline_yaml
from sim.tracebacks import traceback_lines

EXPECT = "expect"
NO_EXCEPTION = "run.no-exception"
DETERMINISTIC = "run.deterministic"

_RERUN = NamedTopic("a scenario was run twice")

_common = Catalogue()
_rule = functools.partial(_common.rule, source="the simulator's own")


@_rule(EXPECT, "Each step gives the answer, or the refusal, that its scenario expects.", on=Replied)
def expect(scenario: Scenario, event: Replied) -> Verdict:
    step, reply = event.step, event.reply
    if step.refused or reply.refusal:
        if step.refused == reply.refusal:
            return True
        if not step.refused and step.expect is None and scenario.allow_refusals:
            return None
        wanted = f"refused: {step.refused}" if step.refused else "no refusal"
        seen = f"refused: {reply.refusal}" if reply.refusal else "no refusal"
        happened = f"was refused. {reply.reason}" if reply.refusal else "was not refused."
        return Finding(f"{step.verb.word} {happened}", expected=wanted, seen=seen)
    if step.expect is None:
        return None
    value = reply.value
    if isinstance(step.expect, dict) and isinstance(value, dict) and step.verb.expect_may_omit_keys:
        value = {key: value.get(key) for key in step.expect}
    if _unordered(value) == _unordered(step.expect):
        if step.in_order and inline_yaml(value) != inline_yaml(step.expect):
            text = f"{step.verb.word} gave its answer in another order than the scenario expects."
            return Finding(text, expected=inline_yaml(step.expect), seen=inline_yaml(value))
        return True
    gives_labels = step.verb.expects == tuple[str, ...]
    label = _first_mismatch(step.expect, value) if gives_labels else None
    text = f"{step.verb.word} gave another answer than the scenario expects."
    return Finding(text, message=label, expected=inline_yaml(step.expect), seen=inline_yaml(value))


@_rule(
    NO_EXCEPTION,
    "Every call is answered or refused: nothing raises, exits or hangs.",
    on=Ended,
)
def no_exception(_: Scenario, event: Ended) -> Verdict:
    if event.raised:
        return Finding(event.raised, traceback=traceback_lines(event.error) if event.error else ())
    return True


@_rule(
    "run.ends",
    "Every run ends: once the steps are over, the engines and the link fall idle.",
    on=Ended,
)
def ends(_: Scenario, event: Ended) -> Verdict:
    return Finding(f"The run was cut off. {event.runaway}") if event.runaway else True


@_rule(DETERMINISTIC, "The same scenario and seed give the same trace.", on=_RERUN)
def deterministic(_: Scenario, found: Difference | None) -> Verdict:
    if found is None:
        return True
    lines = [
        f"A second run differed from the first in {found.what}.",
        f"first:  {found.first}",
        f"second: {found.second}",
        "Usual causes: a real clock, unseeded randomness, hash order, state from an earlier run.",
    ]
    return Finding("\n".join(lines))


def _unordered(value: object) -> object:
    if isinstance(value, dict):
        return {key: _unordered(each) for key, each in value.items()}
    return Counter(value) if isinstance(value, tuple | list) else value


def _first_mismatch(expected: object, seen: object) -> str | None:
    """An item that is missing from the answer, or else one that should not be in it."""
    if isinstance(expected, tuple) and isinstance(seen, tuple | list):
        one, other = Counter(expected), Counter(seen)
        return str(next(iter((one - other) + (other - one))))
    return None


def checks_of(protocol: str, rules: RuleSet = "safe") -> tuple[Check, ...]:
    return (*_own_checks(protocol, rules), *_common)


def ids_of(protocol: str, *kinds: Kind) -> list[str]:
    return [check.id for check in checks_of(protocol) if check.kind in kinds]


def _own_checks(protocol: str, rules: RuleSet) -> list[Check]:
    return [check for check in protocol_named(protocol).checks if check.rules in ("spec", rules)]


def _by_topic(checks: Iterable[Check]) -> dict[Topic, list[Check]]:
    topics: dict[Topic, list[Check]] = {}
    for check in checks:
        for topic in check.on:
            topics.setdefault(topic, []).append(check)
    return topics


@functools.cache
def _topics_of(
    protocol: str, rules: RuleSet, only: tuple[str, ...] | None
) -> dict[Topic, list[Check]]:
    checks = _own_checks(protocol, rules)
    return _by_topic(check for check in checks if only is None or check.id in only)


def compare_runs(
    scenario: Scenario, first: Sequence[Event], second: Sequence[Event]
) -> Difference | Literal["same"]:
    return first_difference(first, second, protocol_named(scenario.protocol).details) or "same"


def judge(
    scenario: Scenario,
    trace: Sequence[Event],
    second_run: Difference | Literal["same"] | None = None,
    *,
    rules: RuleSet = "safe",
    measure: bool = False,
    only: tuple[str, ...] | None = None,
) -> Outcome:
    """Judge a run. If it was made twice, `second_run` says how the two compare.

    With `measure`, the outcome says what became of each message. `only` saves time: of the
    protocol's own checks, those with other ids may be left out.
    """
    scenario = sample_ranges(scenario)
    if trace and type(trace[0]) is Skipped:
        return Outcome(scenario, (), (), Counter(), 0, trace[0].reason)
    checker = _Checker(scenario, rules, only)
    differs = second_run if isinstance(second_run, Difference) else None
    if second_run == "same":
        checker.run_common_checks(_RERUN, None)
    try:
        for index, event in enumerate(trace):
            checker.follow(event)
            if differs and index == differs.index:
                checker.run_common_checks(_RERUN, differs)
    except Exception:
        # Once a rule is broken, the implementation can be in a state that the history cannot model.
        if only is not None:  # That rule may be one of those left out.
            return judge(scenario, trace, second_run, rules=rules, measure=measure)
        if not checker.violations.keys() - {EXPECT}:
            raise
    for hazard in scenario.shows:
        checker.require(hazard in checker.hazards, f"The run did not meet the hazard {hazard}.")
    for fault in scenario.fires:
        checker.require(fault in checker.applied, f"The fault {fault} did not fire.")
    violations, hazards = tuple(checker.violations.values()), tuple(checker.hazards.values())
    outcome = Outcome(scenario, violations, hazards, Counter(checker.applied), checker.calls)
    return attrs.evolve(outcome, deliveries=checker.deliveries(trace)) if measure else outcome


class _Checker:
    def __init__(self, scenario: Scenario, rules: RuleSet, only: tuple[str, ...] | None) -> None:
        self.violations: dict[str, Incident] = {}
        self.hazards: dict[str, Incident] = {}
        self.applied: list[str] = []  # a check's id, for each time that it applied
        self.calls = 0
        self._affected: defaultdict[str, set[str]] = defaultdict(set)  # hazards, by message id
        self._scenario = scenario
        self._rules = rules
        self._topics = _topics_of(scenario.protocol, rules, only)
        self._history = protocol_named(scenario.protocol).history(scenario, self.run_checks)
        self._stepped = Stepped(START_MS, 0, None)
        self._event: Event = self._stepped

    def follow(self, event: Event) -> None:
        self._event = event
        if type(event) is Stepped:
            self._stepped = event
        elif type(event) is Replied:
            self.calls += event.step.verb.is_call
            self.run_common_checks(Replied, event)
        elif type(event) is Ended:
            self.run_common_checks(Ended, event)
            if not (event.raised or event.runaway):
                self._history.conclude()
        else:
            self._history.follow(event)

    def run_checks(self, topic: Topic, subject: object) -> None:
        if checks := self._topics.get(topic):
            self._ask(checks, self._history, subject)

    def run_common_checks(self, topic: Topic, subject: object) -> None:
        self._ask(_COMMON_TOPICS[topic], self._scenario, subject)

    def _ask(self, checks: list[Check], context: object, subject: object) -> None:
        for check in checks:
            if verdict := check.ask(context, subject):
                self.applied.append(check.id)
                if type(verdict) is Finding:
                    self._note(check, verdict)

    def require(self, is_met: bool, otherwise: str) -> None:
        self.applied.append(EXPECT)
        if not is_met:
            self._note(_EXPECT_CHECK, Finding(otherwise))

    def _note(self, check: Check, finding: Finding) -> None:
        if finding.rules in ("spec", self._rules):
            found = self.violations if check.kind == "rule" else self.hazards
            if check.id not in found:
                found[check.id] = self._incident(check.id, finding)
            for id in finding.affected:
                self._affected[id].add(check.id)

    def deliveries(self, trace: Sequence[Event]) -> tuple[Delivery, ...]:
        found = protocol_named(self._scenario.protocol).deliveries(self._history, trace)
        return tuple(attrs.evolve(d, hazards=frozenset(self._affected[d.id])) for d in found)

    def _incident(self, check: str, finding: Finding) -> Incident:
        step = self._stepped.step
        line = step.line if step else None
        return Incident(check, self._stepped.number, line, self._event.at_ms, finding)


_COMMON_TOPICS = _by_topic(_common)
_EXPECT_CHECK = next(check for check in _common if check.id == EXPECT)
