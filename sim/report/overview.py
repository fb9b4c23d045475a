"""A result at a glance: what the front page, the Markdown summary and JUnit have in common."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import attrs

from sim.checks import Check
from sim.drawing import Drawing, Setting
from sim.fuzz.batch import Plan
from sim.judge import DETERMINISTIC, EXPECT, checks_of
from sim.report.cases import Case, cases_of
from sim.report.wording import Verdict, counted, verdict
from sim.result import FuzzResult, MutantResult, MutantsResult, Result, RunResult, ScenarioResult
from sim.scenario.model import Link, Scenario, expanded
from sim.scenario.protocol import protocol_named
from sim.target import Target

_SAMPLE_RUNS = 200
_LINK_FAULTS = {"Transfers lost": "loss", "Transfers repeated": "duplicate"}


@attrs.frozen
class Tallied:
    check: Check
    count: int
    case: Case | None  # the shortest that breaks the rule or meets the hazard

    @property
    def held(self) -> bool:
        return self.case is None


@attrs.frozen
class Coverage:
    """One protocol's share of the result."""

    protocol: str
    assumptions: tuple[str, ...]
    basis: str  # which scenarios the settings are those of
    settings: dict[str, str]  # by topic: the least and the most
    tallies: list[Tallied]

    def of(self, kind: str) -> list[Tallied]:
        return [each for each in self.tallies if each.check.kind == kind]

    def reached(self, kind: str) -> list[Tallied]:
        return [each for each in self.of(kind) if each.count]

    def missed(self, kind: str) -> list[Tallied]:
        return [each for each in self.of(kind) if not each.count]


@attrs.frozen
class Overview:
    ok: bool
    verdict: Verdict
    command: str
    target: Target
    cases: list[Case]
    failures: list[Case]
    scripted: bool
    scenarios: tuple[ScenarioResult, ...]
    exhaustive: bool  # whether each rule that any run broke is broken in one of the cases
    mutants: list[tuple[MutantResult, Case | None]]  # survivors first
    coverage: list[Coverage]


def overview(result: Result, folder: str = "") -> Overview:
    cases = cases_of(result, folder)
    mutants: list[tuple[MutantResult, Case | None]] = []
    if isinstance(result, MutantsResult):
        by_name = {case.name: case for case in cases}
        survivors_first = sorted(result.mutants, key=lambda each: each.counterexample is not None)
        mutants = [(each, by_name.get(each.name)) for each in survivors_first]
        failures = []
    elif isinstance(result, FuzzResult):
        failures = cases[: len(result.failures)]
    else:
        failures = [case for case in cases if not case.outcome.ok]
    return Overview(
        ok=result.ok,
        verdict=verdict(result),
        command=result.command,
        target=result.target,
        cases=cases,
        failures=failures,
        scripted=isinstance(result, RunResult),
        scenarios=result.scenarios if isinstance(result, RunResult) else (),
        exhaustive=isinstance(result, FuzzResult)
        or (isinstance(result, RunResult) and all(s.seeds_failed < 2 for s in result.scenarios)),
        mutants=mutants,
        coverage=list(_coverage(result, cases)),
    )


def _coverage(result: Result, cases: list[Case]) -> Iterator[Coverage]:
    if isinstance(result, FuzzResult):
        plan, runs = (
            Plan(result.protocol, result.seed, result.target),
            min(result.runs, _SAMPLE_RUNS),
        )
        sample = [plan.scenario(plan.seed_of(number)) for number in range(runs)]
        basis = f"the {'first ' * (runs < result.runs)}{counted(runs, 'generated scenario')}"
        yield _covered(result.protocol, result.counts, cases, sample, basis, {EXPECT})
        return
    each_one = result.scenarios if isinstance(result, RunResult) else ()
    named = [each.protocol for each in result.mutants] if isinstance(result, MutantsResult) else []
    for protocol in dict.fromkeys([*named, *(e.outcome.scenario.protocol for e in each_one)]):
        own = [case for case in cases if case.outcome.scenario.protocol == protocol]
        if isinstance(result, MutantsResult):
            hunts = [each for each in result.mutants if each.protocol == protocol]
            seeds = dict.fromkeys(each.counterexample.seed for each in hunts if each.counterexample)
            scenarios = [Plan(protocol, seed).scenario(seed) for seed in seeds]
            basis = f"the {counted(len(seeds), 'generated scenario')} that caught a mutant"
            basis += f", among the {counted(sum(each.runs for each in hunts), 'run')} counted below"
            totals = sum((each.counts for each in hunts), Counter[str]())
            yield _covered(protocol, totals, own, scenarios, basis, {EXPECT, DETERMINISTIC})
        else:
            scenarios = [case.outcome.scenario for case in own]
            counts = (e.counts for e in each_one if e.outcome.scenario.protocol == protocol)
            basis = counted(len(own), "scenario")
            yield _covered(protocol, sum(counts, Counter()), own, scenarios, basis, {DETERMINISTIC})


def _covered(
    protocol: str,
    counts: Counter[str],
    cases: list[Case],
    scenarios: list[Scenario],
    basis: str,
    not_asked: set[str],
) -> Coverage:
    def shortest(check: str) -> Case | None:
        showing = (case for case in cases if case.outcome.incident(check))
        return min(showing, key=lambda case: (case.name != check, case.steps), default=None)

    drawings = [protocol_named(protocol).draw(scenario, ()) for scenario in scenarios]
    settings = [setting for drawing in drawings for setting in drawing.settings]
    for scenario, drawing in zip(scenarios, drawings, strict=True):
        settings += _link_settings(scenario, drawing)
    checks = [c for c in checks_of(protocol) if counts[c.id] or c.id not in not_asked]
    tallies = [Tallied(check, counts[check.id], shortest(check.id)) for check in checks]
    assumptions = drawings[0].assumptions if drawings else ()
    return Coverage(protocol, assumptions, basis, _ranges(settings), tallies)


def _link_settings(scenario: Scenario, drawing: Drawing) -> Iterator[Setting]:
    later = (step.verb for step in expanded(scenario.steps) if type(step.verb) is Link)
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
        ranges[topic] = most.text if least.text == most.text else f"{start} {most.text}"
    return ranges
