"""The runs of a result that get a page each."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, count
from pathlib import PurePath

import attrs

from sim.checks import Check
from sim.judge import checks_of
from sim.kernel.trace import Event
from sim.report.wording import main_and_other_violations, replay_command
from sim.result import (
    Counterexample,
    ExploreResult,
    FuzzResult,
    Incident,
    Outcome,
    Result,
    RunResult,
    ScenarioResult,
    SweepResult,
)
from sim.scenario.model import written_length
from sim.scenario.save import dumps
from sim.target import Target


@attrs.frozen
class Case:
    """One run, as its page shows it."""

    name: str  # the scenario's path, the rule or hazard, or the mutant
    stem: str  # of its files in the report
    outcome: Outcome
    target: Target
    scripted: ScenarioResult | None = None
    counterexample: Counterexample | None = None  # Its file is copied into the report.
    folder: str = ""  # the report's folder, as a command names it. Empty: the command is run in it.

    @property
    def title(self) -> str:
        return self.name if self.counterexample else self.outcome.scenario.title or self.name

    @property
    def page(self) -> str:
        return f"{self.stem}.html"

    @property
    def file(self) -> str:
        return self.name if self.scripted else str(PurePath(self.folder, f"{self.stem}.yaml"))

    @property
    def source(self) -> str:
        return (self.scripted and self.scripted.source) or dumps(self.outcome.scenario)

    @property
    def trace(self) -> Sequence[Event] | None:
        """None if the run has to be played again."""
        return self.scripted.trace if self.scripted else None

    @property
    def seed_to_give(self) -> int | None:
        return self.scripted.seed_to_give if self.scripted else None

    @property
    def steps(self) -> int:
        return written_length(self.outcome.scenario.steps)

    @property
    def incidents(self) -> list[Incident]:
        """The incident that it was shrunk for, then violations, then hazards."""
        own = self.counterexample and self.counterexample.check
        return sorted(self.outcome.incidents, key=lambda each: each.check != own)

    @property
    def violations(self) -> list[Incident]:
        return [each for each in self.incidents if each in self.outcome.violations]

    @property
    def other_violations(self) -> list[Incident]:
        """The violations that are not shown in full."""
        return main_and_other_violations(self.violations)[1]

    @property
    def collapsed(self) -> list[Incident]:
        """The other violations and, for a counterexample, the hazards it was not shrunk for."""
        hazards = [each for each in self.incidents[1:] if each in self.outcome.hazards]
        return self.other_violations + (hazards if self.counterexample else [])

    def check(self, incident: Incident) -> Check:
        return next(c for c in checks_of(self.outcome.scenario.protocol) if c.id == incident.check)

    def replay(self, incident: Incident | None = None) -> str:
        return replay_command(self.file, incident, self.seed_to_give, self.target)


def cases_of(result: Result, folder: str = "") -> list[Case]:
    """`--impl` and `--exec` are relative to the current folder, so such commands are run there."""
    folder = "" if result.target.is_driftpost else folder
    taken: set[str] = set()
    cases = []
    for case in _cases(result):
        # Lower-case ASCII means the same on every file system, and in a link.
        slug = re.sub("[^a-z0-9]+", "-", case.stem.lower())[:80].strip("-")
        stems = chain([slug], (f"{slug}-{number}" for number in count(2)))
        stem = next(each for each in stems if each not in taken)
        taken.add(stem)
        cases.append(attrs.evolve(case, stem=stem, folder=folder))
    return cases


def _cases(result: Result) -> Iterator[Case]:
    if isinstance(result, RunResult):
        for each in result.scenarios:
            if not each.outcome.skipped:
                stem = f"run-{PurePath(each.path).stem}"
                yield Case(each.path, stem, each.outcome, result.target, scripted=each)
    elif isinstance(result, FuzzResult | SweepResult | ExploreResult):
        for kind, examples in (("failure", result.failures), ("hazard", result.hazards)):
            for found in examples:
                stem = f"{kind}-{found.check}"
                yield Case(found.check, stem, found.outcome, result.target, counterexample=found)
    else:
        for mutant in result.mutants:
            if caught := mutant.counterexample:
                name, target = mutant.name, Target(mutants=(mutant.name,))
                yield Case(name, f"mutant-{name}", caught.outcome, target, counterexample=caught)
