"""A whole `sim explore`: all schedules with no fault, then all with one, and so on."""

import itertools
import math
import time
from collections.abc import Callable
from contextlib import closing

import attrs

from sim.explore.batch import Job, Tally, run_batch
from sim.explore.failure import counterexample, hazard_example
from sim.explore.run import STEPS_MAX, Branch, ChoicePoint, Plan
from sim.fuzz.workers import IN_PROCESS, Workers
from sim.result import ExploreResult
from sim.scenario.load import without_expectations
from sim.scenario.model import BadScenario, Link, Scenario, Step, expanded
from sim.scenario.protocol import protocol_for
from sim.scenario.sampling import sample_ranges
from sim.scenario.values import Chance, Duration, Span
from sim.target import DRIFTPOST, Target

SCRIPT_STEPS_MAX = 1000

# A round's size does not depend on the number of workers, and so neither does the result.
_BATCHES_PER_ROUND = 64
_JOBS_PER_BATCH_MAX = 20

Progress = Callable[[int, float, int], None]
"""Takes the current number of faults, the share done at that number, and the schedules so far."""


def plan_for(scenario: Scenario, target: Target = DRIFTPOST, *, expect: bool = False) -> Plan:
    scenario = attrs.evolve(sample_ranges(scenario), shows=(), fires=())
    written = itertools.islice(expanded(scenario.steps), SCRIPT_STEPS_MAX)
    refused_lines = frozenset(step.line for step in written if step.refused)
    scenario = scenario if expect else without_expectations(scenario)
    steps = list(itertools.islice(expanded(scenario.steps), SCRIPT_STEPS_MAX + 1))
    if len(steps) > SCRIPT_STEPS_MAX:
        cause = f"a scenario to explore may have {SCRIPT_STEPS_MAX:,} steps at most"
        raise BadScenario(cause, steps[-1].line)
    link = scenario.link
    if link.is_one_way:
        link, steps = type(link)(), [Step(link), *steps]
    steps = [
        attrs.evolve(step, verb=_manual(step.verb)) if isinstance(step.verb, Link) else step
        for step in steps
    ]
    scenario = attrs.evolve(scenario, link=_manual(link), steps=tuple(steps))
    return Plan(scenario, target, expect, refused_lines)


def _manual(link: Link) -> Link:
    """The link without random faults, since the search places them. A dead link stays dead."""
    delay, loss = Span(link.delay.high, link.delay.high), Chance(link.loss >= 1)
    return type(link)(delay, loss, manual=True, from_=link.from_, to=link.to)


def explore(
    plan: Plan,
    faults: int,
    workers: Workers = IN_PROCESS,
    *,
    time_ms: int | None = None,
    progress: Progress = lambda *_: None,
) -> ExploreResult:
    """Search until all is played, a rule breaks, the time is up, or Ctrl-C; then shrink.

    The caller gives the result its `path` and `command`.
    """
    if time_ms is not None:
        plan = attrs.evolve(plan, deadline=time.time() + time_ms / 1000)
    skipped = protocol_for(plan.scenario.protocol, plan.target).unsupported(plan.scenario)
    total, tally, covered, stopped_by = Tally(), Tally(), -1, None
    try:
        while covered < faults and not (skipped or stopped_by):
            plan = attrs.evolve(plan, faults=covered + 1)
            tally.left.append(Job(Branch(ChoicePoint([])), 1))
            while tally.left and not tally.must_stop(plan):
                _run_round(plan, workers, tally, total.schedules, progress)
            if tally.failure:
                stopped_by = "a failure"
            elif tally.is_cut_off and time_ms is not None and time.time() > plan.deadline:
                stopped_by = f"the time limit of {Duration(time_ms)}"
            elif tally.is_cut_off:
                stopped_by = f"a schedule of over {STEPS_MAX:,} steps"
            elif not tally.tied <= plan.tied:  # Fewer moves commute than assumed: start again.
                plan = attrs.evolve(plan, tied=plan.tied | tally.tied)
                tally = Tally(runs=tally.runs)
            else:
                covered = plan.faults
            total.extend(tally)
            tally = Tally()
    except KeyboardInterrupt:
        total.extend(tally)
        stopped_by = "an interrupt"
    # Until all the schedules with no fault have been played, one of them may yet answer a call.
    refused = total.refusals.keys() if covered >= 0 else set[int]()
    never_answered = refused - total.answered - plan.refused_lines
    return ExploreResult(
        path="",
        scenario=plan.scenario,
        faults=faults,
        faults_covered=covered,
        expect=plan.expect,
        schedules=total.schedules,
        runs=total.runs,
        counts=total.counts,
        failures=(counterexample(plan, total.failure),) if total.failure else (),
        hazards=tuple(
            hazard_example(plan, hazard, schedule, total.counts[hazard])
            for hazard, schedule in sorted(total.hazards.items())
        ),
        always_refused={line: total.refusals[line] for line in sorted(never_answered)},
        stopped_by=stopped_by,
        skipped=skipped,
        target=plan.target,
    )


def _run_round(
    plan: Plan, workers: Workers, tally: Tally, earlier_schedules: int, progress: Progress
) -> None:
    """Run the newest jobs first, so that the stack of jobs stays short."""
    count = _BATCHES_PER_ROUND * _JOBS_PER_BATCH_MAX
    jobs, tally.left = tally.left[-count:], tally.left[:-count]
    size = math.ceil(len(jobs) / _BATCHES_PER_ROUND)
    batches = [(plan, jobs[at : at + size]) for at in range(0, len(jobs), size)]
    with closing(workers.map(run_batch, batches)) as results:
        for result in results:
            tally.extend(result)
            progress(plan.faults, tally.share_done, earlier_schedules + tally.schedules)
            if tally.must_stop(plan):
                return
