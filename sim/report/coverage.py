"""What a result says of each rule, hazard, fault and situation."""

from collections import Counter
from collections.abc import Collection, Iterator

import attrs

from sim.checks import Check
from sim.fuzz.batch import Plan
from sim.judge import DETERMINISTIC, EXPECT, checks_of
from sim.report.assumptions import Assumptions, assumptions_of
from sim.report.cases import Case
from sim.result import ExploreResult, FuzzResult, MutantsResult, Result, RunResult
from sim.text import counted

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
    """One protocol's part of the result."""

    protocol: str
    assumed: Assumptions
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
            yield _of_scenarios(result, protocol, _of_protocol(protocol, cases))
    elif isinstance(result, MutantsResult):
        for protocol in dict.fromkeys(each.protocol for each in result.mutants):
            yield _of_mutants(result, protocol, _of_protocol(protocol, cases))


def _of_protocol(protocol: str, cases: list[Case]) -> list[Case]:
    return [case for case in cases if case.outcome.scenario.protocol == protocol]


def _of_fuzz(result: FuzzResult, cases: list[Case]) -> Coverage:
    plan = Plan(result.protocol, result.seed, result.target, result.aim)
    runs = min(result.runs, _SAMPLE_RUNS)
    sample = [plan.scenario(plan.seed_of(number)) for number in range(runs)]
    which = "the first" if runs < result.runs else "the"
    basis = f"{which} {counted(runs, 'generated scenario')}"
    checks = [
        CheckCount(c, result.counts[c.id], c.id in result.broken, _cases_shrunk_for(c, cases))
        for c in _checks(result, result.protocol, {EXPECT})
    ]
    return Coverage(result.protocol, assumptions_of(sample, basis), checks)


def _of_schedules(result: ExploreResult, cases: list[Case]) -> Coverage:
    protocol, broken = result.scenario.protocol, {found.check for found in result.failures}
    never_judged = {DETERMINISTIC, *([] if result.expect else [EXPECT])} - broken
    checks = [
        CheckCount(c, result.counts[c.id], c.id in broken, _cases_shrunk_for(c, cases))
        for c in _checks(result, protocol, never_judged)
    ]
    # The search places the link's faults, so its settings would say that there were none.
    settings = assumptions_of([result.scenario], "the explored scenario", with_link=False)
    return Coverage(protocol, settings, checks)


def _of_scenarios(result: RunResult, protocol: str, cases: list[Case]) -> Coverage:
    def best_example(check: Check) -> list[Case]:
        showing = (case for case in cases if case.outcome.incident(check.id))
        return sorted(showing, key=lambda c: (c.incidents[0].check != check.id, c.steps))[:1]

    ran = [case.scripted for case in cases if case.scripted]
    counts = sum((each.counts for each in ran), Counter[str]())
    broken = {rule for each in ran for rule in each.broken}
    checks = [
        CheckCount(check, counts[check.id], check.id in broken, best_example(check))
        for check in _checks(result, protocol, {DETERMINISTIC})
    ]
    scenarios = [case.outcome.scenario for case in cases]
    return Coverage(protocol, assumptions_of(scenarios, counted(len(cases), "scenario")), checks)


def _of_mutants(result: MutantsResult, protocol: str, cases: list[Case]) -> Coverage:
    """Hazards are left out: a run with a planted bug is no example of what is allowed."""
    hunts = [each for each in result.mutants if each.protocol == protocol]
    seeds = dict.fromkeys(each.counterexample.seed for each in hunts if each.counterexample)
    scenarios = [Plan(protocol, seed).scenario(seed) for seed in seeds]
    basis = f"the {counted(len(seeds), 'generated scenario')} that caught a mutant"
    basis += ", whose runs are the ones counted below"
    counts = sum((each.counts for each in hunts), Counter[str]())
    checks = [
        CheckCount(check, counts[check.id], False, _cases_shrunk_for(check, cases))
        for check in _checks(result, protocol, {EXPECT, DETERMINISTIC})
        if check.kind != "hazard"
    ]
    return Coverage(protocol, assumptions_of(scenarios, basis), checks)


def _checks(result: Result, protocol: str, never_judged: Collection[str]) -> list[Check]:
    return [c for c in checks_of(protocol, result.target.rules) if c.id not in never_judged]


def _cases_shrunk_for(check: Check, cases: list[Case]) -> list[Case]:
    return [c for c in cases if c.counterexample and c.counterexample.check == check.id]
