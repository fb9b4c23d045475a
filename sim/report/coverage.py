"""What a result says of each rule, hazard, fault and situation."""

from collections import Counter
from collections.abc import Collection, Iterator

import attrs

from sim.checks import Check
from sim.fuzz.batch import Plan
from sim.judge import DETERMINISTIC, EXPECT, checks_of
from sim.report.assumptions import Assumed, assumed
from sim.report.cases import Case
from sim.report.wording import counted
from sim.result import ExploreResult, FuzzResult, MutantsResult, Result, RunResult

_SAMPLE_RUNS = 200
_HEADLINES = {  # by the topic that begins a rule's id
    "announce": "Announce once",
    "rename": "Renames",
    "state": "Message states",
    "receipt": "Receipts",
    "outbox": "The outbox",
}


@attrs.frozen
class CheckCount:
    check: Check
    count: int
    broken: bool
    cases: list[Case]  # the best page that shows it; or each mutant that the rule caught

    @property
    def topic(self) -> str:
        topic, dot, _ = self.check.id.partition(".")
        return topic if dot else "general"


@attrs.frozen
class Headline:
    """A group of rules that gets a verdict of its own."""

    title: str
    rules: list[CheckCount]


@attrs.frozen
class Coverage:
    """One protocol's share of the result."""

    protocol: str
    assumed: Assumed
    checks: list[CheckCount]

    def of(self, kind: str) -> list[CheckCount]:
        return [each for each in self.checks if each.check.kind == kind]

    def reached(self, kind: str) -> list[CheckCount]:
        return [each for each in self.of(kind) if each.count]

    def missed(self, kind: str) -> list[CheckCount]:
        return [each for each in self.of(kind) if not each.count]

    @property
    def headlines(self) -> list[Headline]:
        groups: dict[str, list[CheckCount]] = {title: [] for title in _HEADLINES.values()}
        for rule in self.of("rule"):
            groups.setdefault(_HEADLINES.get(rule.topic, "The other rules"), []).append(rule)
        return [Headline(title, rules) for title, rules in groups.items() if rules]


def coverage_of(result: Result, cases: list[Case]) -> Iterator[Coverage]:
    if isinstance(result, FuzzResult):
        yield _of_fuzz(result, cases)
    elif isinstance(result, ExploreResult):
        yield _of_schedules(result, cases)
    elif isinstance(result, RunResult):
        for protocol in dict.fromkeys(case.outcome.scenario.protocol for case in cases):
            yield _of_scenarios(result, protocol, _on(protocol, cases))
    elif isinstance(result, MutantsResult):
        for protocol in dict.fromkeys(each.protocol for each in result.mutants):
            yield _of_mutants(result, protocol, _on(protocol, cases))


def _on(protocol: str, cases: list[Case]) -> list[Case]:
    return [case for case in cases if case.outcome.scenario.protocol == protocol]


def _of_fuzz(result: FuzzResult, cases: list[Case]) -> Coverage:
    plan, runs = Plan(result.protocol, result.seed, result.target), min(result.runs, _SAMPLE_RUNS)
    sample = [plan.scenario(plan.seed_of(number)) for number in range(runs)]
    basis = f"the {'first ' * (runs < result.runs)}{counted(runs, 'generated scenario')}"
    checks = [
        CheckCount(c, result.counts[c.id], c.id in result.broken, _shrunk_for(c, cases))
        for c in _checks(result, result.protocol, {EXPECT})
    ]
    return Coverage(result.protocol, assumed(sample, basis), checks)


def _of_schedules(result: ExploreResult, cases: list[Case]) -> Coverage:
    protocol, broken = result.scenario.protocol, {found.check for found in result.failures}
    never_asked = {DETERMINISTIC, *([] if result.expect else [EXPECT])} - broken
    checks = [
        CheckCount(c, result.counts[c.id], c.id in broken, _shrunk_for(c, cases))
        for c in _checks(result, protocol, never_asked)
    ]
    # The search places the link's faults, so its settings would say that there were none.
    settings = assumed([result.scenario], "the explored scenario", with_link=False)
    return Coverage(protocol, settings, checks)


def _of_scenarios(result: RunResult, protocol: str, cases: list[Case]) -> Coverage:
    def best_showing(check: Check) -> list[Case]:
        showing = (case for case in cases if case.outcome.incident(check.id))
        return sorted(showing, key=lambda c: (c.incidents[0].check != check.id, c.steps))[:1]

    ran = [case.scripted for case in cases if case.scripted]
    counts = sum((each.counts for each in ran), Counter[str]())
    broken = {rule for each in ran for rule in each.broken}
    checks = [
        CheckCount(check, counts[check.id], check.id in broken, best_showing(check))
        for check in _checks(result, protocol, {DETERMINISTIC})
    ]
    scenarios = [case.outcome.scenario for case in cases]
    return Coverage(protocol, assumed(scenarios, counted(len(cases), "scenario")), checks)


def _of_mutants(result: MutantsResult, protocol: str, cases: list[Case]) -> Coverage:
    """Hazards are left out: a run with a planted bug is no example of what is allowed."""
    hunts = [each for each in result.mutants if each.protocol == protocol]
    seeds = dict.fromkeys(each.counterexample.seed for each in hunts if each.counterexample)
    scenarios = [Plan(protocol, seed).scenario(seed) for seed in seeds]
    basis = f"the {counted(len(seeds), 'generated scenario')} that caught a mutant"
    basis += ", whose runs are the ones counted below"
    counts = sum((each.counts for each in hunts), Counter[str]())
    checks = [
        CheckCount(check, counts[check.id], False, _shrunk_for(check, cases))
        for check in _checks(result, protocol, {EXPECT, DETERMINISTIC})
        if check.kind != "hazard"
    ]
    return Coverage(protocol, assumed(scenarios, basis), checks)


def _checks(result: Result, protocol: str, never_asked: Collection[str]) -> list[Check]:
    return [c for c in checks_of(protocol, result.target.rules) if c.id not in never_asked]


def _shrunk_for(check: Check, cases: list[Case]) -> list[Case]:
    return [c for c in cases if c.counterexample and c.counterexample.check == check.id]
