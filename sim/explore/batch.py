"""The unit of work that goes to a worker: a few branches, each followed depth first."""

import time
from collections import Counter
from typing import NamedTuple

import attrs

from sim.difference import Difference
from sim.explore.run import Branch, Plan, SearchRun
from sim.interrupts import run_in_trio
from sim.judge import EXPECT, judge
from sim.kernel.trace import Event
from sim.result import Outcome
from sim.runner import planted
from sim.scenario.events import Replied
from sim.scenario.model import Scenario
from sim.script import play_script

RUNS_MAX = 40


class Job(NamedTuple):
    branch: Branch
    share: float  # of the whole search, as a guess for the progress bar


@attrs.define
class Tally:
    schedules: int = 0
    runs: int = 0
    share_done: float = 0
    counts: Counter[str] = attrs.Factory(Counter)
    left: list[Job] = attrs.Factory(list)  # a stack of the branches still to be run
    tied: set[str] = attrs.Factory(set)  # as in `Plan`
    failure: Outcome | None = None  # the first. Its scenario has the schedule as steps.
    hazards: dict[str, Scenario] = attrs.Factory(dict)  # the first schedule that met each
    # In the runs with no fault: why each line's call was first refused, and the lines answered.
    refusals: dict[int, str] = attrs.Factory(dict)
    answered: set[int] = attrs.Factory(set)
    is_cut_off: bool = False  # by the time limit, or by a schedule with too many steps

    def extend(self, later: "Tally") -> None:
        self.schedules += later.schedules
        self.runs += later.runs
        self.share_done += later.share_done
        self.counts.update(later.counts)
        self.left += later.left
        self.tied |= later.tied
        self.failure = self.failure or later.failure
        self.hazards = later.hazards | self.hazards
        self.refusals = later.refusals | self.refusals
        self.answered |= later.answered
        self.is_cut_off |= later.is_cut_off

    def note_replies(self, trace: list[Event]) -> None:
        for event in trace:
            if type(event) is Replied and (line := event.step.line):
                if event.reply.refusal:
                    self.refusals.setdefault(line, event.reply.reason or event.reply.refusal)
                else:
                    self.answered.add(line)

    def must_stop(self, plan: Plan) -> bool:
        return bool(self.failure) or self.is_cut_off or not self.tied <= plan.tied


async def play_branch(plan: Plan, branch: Branch) -> tuple[SearchRun, list[Event]]:
    """The caller plants any mutants."""
    run = SearchRun(plan, branch)
    return run, await play_script(plan.scenario, plan.target, run)


def judge_run(plan: Plan, run: SearchRun, trace: list[Event]) -> Outcome:
    scenario = attrs.evolve(plan.scenario, steps=tuple(run.played))
    differs = run.divergence and Difference(len(trace) - 1, "where it led", *run.divergence)
    outcome = judge(scenario, trace, differs, rules=plan.target.rules)
    violations = (each for each in outcome.violations if plan.expect or each.check != EXPECT)
    return attrs.evolve(outcome, violations=tuple(violations))


def run_batch(plan: Plan, jobs: list[Job]) -> Tally:
    tally = Tally(left=list(jobs))

    async def run_all() -> None:
        while tally.left and tally.runs < RUNS_MAX and not tally.must_stop(plan):
            if time.time() > plan.deadline:
                tally.is_cut_off = True
            else:
                await _run_job(plan, tally.left.pop(), tally)

    with planted(*plan.target.mutants):
        run_in_trio(run_all)
    return tally


async def _run_job(plan: Plan, job: Job, tally: Tally) -> None:
    """A function of its own, so that the run's world is garbage when the next run starts."""
    run, trace = await play_branch(plan, job.branch)
    branches = run.branches()
    share = job.share / (len(branches) + 1)
    tally.runs += 1
    tally.share_done += share
    tally.left += [Job(each, share) for each in branches]
    tally.tied.update(run.tied if plan.reduce else ())
    tally.is_cut_off = run.is_cut_off
    if not plan.faults:
        tally.note_replies(trace)
    if run.needs_judging:
        outcome = judge_run(plan, run, trace)
        tally.schedules += run.is_schedule or not outcome.ok
        tally.counts.update(outcome.counts)
        for hazard in outcome.hazards:
            tally.hazards.setdefault(hazard.check, outcome.scenario)
        tally.failure = None if outcome.ok else outcome
