"""The units of work that go to a worker. Each is a pure function of its arguments."""

import hashlib
import threading
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager

import attrs

from sim.interrupts import run_in_trio
from sim.judge import compare_runs, judge
from sim.result import Outcome
from sim.runner import planted
from sim.scenario.dice import Dice
from sim.scenario.events import ended_normally
from sim.scenario.load import without_expectations
from sim.scenario.model import BadScenario, Scenario
from sim.scenario.protocol import Aim, protocol_for
from sim.scenario.structure import matching_keyword
from sim.script import play
from sim.target import DRIFTPOST, BadTarget, Target

RERUN_EVERY = 50

# A mutant changes the library for the whole process, and a Dask worker may have several threads.
_one_at_a_time = threading.Lock()


@attrs.frozen
class Plan:
    """What a fuzz generates, and what it tests."""

    protocol: str
    seed: int
    target: Target = DRIFTPOST
    aim: Aim = attrs.Factory(Aim)

    def seed_of(self, run_number: int) -> int:
        """The first run has the plan's own seed, so `--seed S --runs 1` repeats any run.

        The others are hashed, so that plans with neighbouring seeds share no runs.
        """
        if run_number == 0:
            return self.seed
        hashed = hashlib.blake2b(f"{self.seed}/{run_number}".encode(), digest_size=5)
        return int.from_bytes(hashed.digest())

    def scenario(self, seed: int) -> Scenario:
        return protocol_for(self.protocol, self.target).generate(Dice.seeded(seed), self.aim)

    @contextmanager
    def planted(self) -> Iterator[None]:
        with _one_at_a_time, planted(*self.target.mutants):
            yield

    async def outcome(self, seed: int, twice: bool = False) -> Outcome:
        scenario = self.scenario(seed)
        trace = await play(scenario, self.target)
        second = None
        if twice and ended_normally(trace):  # A run that hung is not waited for a second time.
            second = compare_runs(scenario, trace, await play(scenario, self.target))
        return judge(scenario, trace, second, rules=self.target.rules)


def checked_aim(protocol: str, target: Target, focus: Iterable[str], start: Scenario | None) -> Aim:
    """The aim that `--focus` and `--from` ask for. May raise `BadScenario` or `BadTarget`."""
    chosen = protocol_for(protocol, target)
    topics = {
        matching_keyword(each, chosen.topics, f"topic of the {protocol} protocol") for each in focus
    }
    if start and start.protocol != protocol:
        raise BadScenario(f"The first steps are of the {start.protocol} protocol, not {protocol}.")
    if start and (reason := chosen.unsupported(start := without_expectations(start))):
        raise BadTarget(f"The first steps cannot be run on this implementation. {reason}")
    return Aim(tuple(sorted(topics)), start)


@attrs.frozen
class FirstRun:
    """The first run that broke some rule, or met some hazard."""

    seed: int
    outcome: Outcome


@attrs.define
class Tally:
    runs: int = 0
    calls: int = 0
    counts: Counter[str] = attrs.Factory(Counter)
    runs_showing: Counter[str] = attrs.Factory(Counter)  # by broken rule or hazard
    # Each with the first run that showed it, in the order in which they first showed.
    broken: dict[str, FirstRun] = attrs.Factory(dict)
    met: dict[str, FirstRun] = attrs.Factory(dict)

    def count(self, seed: int, outcome: Outcome) -> None:
        self.runs += 1
        self.calls += outcome.calls
        self.counts.update(outcome.counts)
        for firsts, incidents in ((self.broken, outcome.violations), (self.met, outcome.hazards)):
            for incident in incidents:
                self.runs_showing[incident.check] += 1
                firsts.setdefault(incident.check, FirstRun(seed, outcome))

    def extend(self, later: "Tally") -> None:
        self.runs += later.runs
        self.calls += later.calls
        self.counts.update(later.counts)
        self.runs_showing.update(later.runs_showing)
        for firsts, more in ((self.broken, later.broken), (self.met, later.met)):
            for check, first in more.items():
                firsts.setdefault(check, first)


def run_batch(
    plan: Plan, run_numbers: range, keep_going: bool = True, hazards: Container[str] = ()
) -> Tally:
    """Every hazard is counted, but only those in `hazards` come back with their first run."""

    async def run_all() -> Tally:
        tally = Tally()
        for number in run_numbers:
            seed = plan.seed_of(number)
            tally.count(seed, await plan.outcome(seed, twice=number % RERUN_EVERY == 0))
            if tally.broken and not keep_going:
                break
        tally.met = {hazard: first for hazard, first in tally.met.items() if hazard in hazards}
        return tally

    with plan.planted():
        return run_in_trio(run_all)
