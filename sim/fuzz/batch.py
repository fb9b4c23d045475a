"""The units of work that go to a worker. Each is a pure function of its arguments."""

import hashlib
import threading
from collections import Counter
from functools import partial

import attrs
import trio

from sim.judge import DETERMINISTIC, checks_of, judge
from sim.kernel.trace import digest
from sim.result import Incident, MutantResult, Outcome, Specimen
from sim.runner import mutant_named, planted, run
from sim.scenario.dice import Dice
from sim.scenario.load import loads
from sim.scenario.model import Scenario
from sim.scenario.protocol import protocol_named
from sim.scenario.save import dumps
from sim.scenario.shrink import shrink
from sim.script import play, trace_of

RERUN_EVERY = 50

# A mutant changes the module for the whole process, and a Dask worker may have several threads.
_one_at_a_time = threading.Lock()


@attrs.frozen
class Plan:
    protocol: str
    seed: int
    mutant: str | None = None

    def seed_of(self, run_number: int) -> int:
        """The first run has the plan's own seed, so `--seed S --runs 1` repeats any run.

        The others are hashed, so that plans with neighbouring seeds share no runs.
        """
        if run_number == 0:
            return self.seed
        hashed = hashlib.blake2b(f"{self.seed}/{run_number}".encode(), digest_size=5)
        return int.from_bytes(hashed.digest())

    def scenario(self, seed: int) -> Scenario:
        return protocol_named(self.protocol).generate(Dice.seeded(seed))


@attrs.define
class Tally:
    runs: int = 0
    calls: int = 0
    counts: Counter[str] = attrs.Factory(Counter)
    runs_showing: Counter[str] = attrs.Factory(Counter)  # by broken rule or hazard
    broken: dict[str, int] = attrs.Factory(dict)  # rule -> the first seed that broke it
    met: dict[str, int] = attrs.Factory(dict)  # hazard -> the first seed that met it

    def count(self, seed: int, outcome: Outcome) -> None:
        self.runs += 1
        self.calls += outcome.calls
        self.counts.update(outcome.counts)
        for firsts, incidents in ((self.broken, outcome.violations), (self.met, outcome.hazards)):
            for incident in incidents:
                self.runs_showing[incident.check] += 1
                firsts.setdefault(incident.check, seed)

    def extend(self, later: "Tally") -> None:
        self.runs += later.runs
        self.calls += later.calls
        self.counts.update(later.counts)
        self.runs_showing.update(later.runs_showing)
        self.broken = later.broken | self.broken
        self.met = later.met | self.met


def run_batch(plan: Plan, run_numbers: range) -> Tally:
    with _one_at_a_time, planted(plan.mutant):
        return trio.run(_run_batch, plan, run_numbers, False)


async def _run_batch(plan: Plan, run_numbers: range, stop_at_failure: bool) -> Tally:
    tally = Tally()
    for number in run_numbers:
        seed = plan.seed_of(number)
        scenario = plan.scenario(seed)
        trace = await play(scenario)
        rerun = number % RERUN_EVERY == 0 and not stop_at_failure
        digests = (digest(trace), digest(await play(scenario))) if rerun else None
        tally.count(seed, judge(scenario, trace, digests))
        if stop_at_failure and tally.broken:
            break
    return tally


def specimen(plan: Plan, check: str, seed: int, runs: int, cut_down: bool = True) -> Specimen:
    """The scenario of a seed, cut down to what it takes to show one rule broken or one hazard."""
    with _one_at_a_time, planted(plan.mutant):
        scenario = plan.scenario(seed)
        if check == DETERMINISTIC:  # What does not repeat cannot be shrunk.
            traces = trace_of(scenario), trace_of(scenario)
            outcome = judge(scenario, traces[0], (digest(traces[0]), digest(traces[1])))
            return Specimen(check, seed, runs, outcome)
        if cut_down:
            scenario = _shrunk(scenario, check)
        about = f"Generated from seed {seed}" + (
            f", with the mutant {plan.mutant}." if plan.mutant else "."
        )
        scenario = attrs.evolve(scenario, title=check, about=about)
        return Specimen(check, seed, runs, run(loads(dumps(scenario))))  # as its file will run


def _shrunk(scenario: Scenario, check: str) -> Scenario:
    def shows(candidate: Scenario, ending: bool) -> Incident | None:
        return judge(candidate, trace_of(candidate, ending=ending)).incident(check)

    # What shows in a step keeps that step, which tells the story, and is quicker to try.
    if incident := shows(scenario, ending=False):
        scenario = attrs.evolve(scenario, steps=scenario.steps[: incident.step])
    return shrink(scenario, partial(shows, ending=incident is None))


def hunt(name: str, seed: int, runs_max: int) -> MutantResult:
    """Run generated scenarios on a mutant until a rule catches it."""
    protocol, mutant = mutant_named(name)
    plan = Plan(protocol, seed, name)
    with _one_at_a_time, mutant.planted():
        tally = trio.run(_run_batch, plan, range(runs_max), True)
    # Of the rules that one run broke, the catalogue lists the more telling ones first.
    rule = next((check.id for check in checks_of(protocol) if check.id in tally.broken), None)
    caught = specimen(plan, rule, tally.broken[rule], 1) if rule else None
    return MutantResult(name, protocol, mutant.mistake, tally.runs, caught, tally.counts)
