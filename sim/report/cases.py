"""The runs of a result that get a page each."""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import PurePath

import attrs

from sim.kernel.trace import Event
from sim.report.text import replay_command
from sim.result import FuzzResult, Incident, Outcome, Result, RunResult, Specimen
from sim.scenario.model import written_length


@attrs.frozen
class Case:
    name: str  # the scenario's path, the rule or hazard, or the mutant
    stem: str  # of its files in the report
    outcome: Outcome
    mutant: str | None
    path: str | None  # None: the report has its own copy, which travels with it
    seed_to_give: int | None = None
    specimen: Specimen | None = None
    trace: Sequence[Event] | None = None  # None: it has to be played again

    @property
    def title(self) -> str:
        return self.name if self.specimen else self.outcome.scenario.title or self.name

    @property
    def page(self) -> str:
        return f"{self.stem}.html"

    @property
    def file(self) -> str:
        return self.path or f"{self.stem}.yaml"

    @property
    def steps(self) -> int:
        return written_length(self.outcome.scenario.steps)

    @property
    def violations(self) -> tuple[Incident, ...]:
        """With the one that it was shrunk for first."""
        check = self.specimen and self.specimen.check
        return tuple(sorted(self.outcome.violations, key=lambda each: each.check != check))

    def replay(self, incident: Incident | None = None) -> str:
        return replay_command(self.file, incident, self.seed_to_give, self.mutant)


def cases_of(result: Result) -> list[Case]:
    taken: set[str] = set()
    cases = []
    for case in _cases(result):
        # Lower-case ASCII means the same on every file system, and in a link.
        slug = re.sub("[^a-z0-9]+", "-", case.stem.lower())[:80].strip("-")
        stem = next(s for n in count(1) if (s := slug + f"-{n}" * (n > 1)) not in taken)
        taken.add(stem)
        cases.append(attrs.evolve(case, stem=stem))
    return cases


def _cases(result: Result) -> Iterator[Case]:
    if isinstance(result, RunResult):
        for each in result.scenarios:
            stem = f"run-{PurePath(each.path).stem}"
            case = Case(each.path, stem, each.outcome, result.mutant, each.path, each.seed_to_give)
            yield attrs.evolve(case, trace=each.trace)
    elif isinstance(result, FuzzResult):
        for kind, specimens in (("failure", result.failures), ("hazard", result.hazards)):
            for found in specimens:
                stem = f"{kind}-{found.check}"
                yield Case(found.check, stem, found.outcome, result.mutant, None, None, found)
    else:
        for mutant in result.mutants:
            if caught := mutant.specimen:
                name = mutant.name
                yield Case(name, f"mutant-{name}", caught.outcome, name, None, None, caught)
