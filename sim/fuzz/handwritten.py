"""Shrinking a scenario that somebody wrote, which unlike a generated one has expectations.

Almost any cut makes an `expect` fail, and mostly for an unrelated reason: without its `settle`, a
message has not arrived yet. So a cut is kept only if the failure is still the same one:

1. The failing step is unchanged, is the first to fail, and gives the same answer.
2. No call is refused that was not before, and the hazards that its message met are still met.
3. If letting the world settle first did not change that answer, it still does not.
4. If driftpost's own library gives the expected answer where the target does not, it still does.
"""

from collections.abc import Sequence

import attrs

from sim.fuzz.counterexample import shrunk
from sim.judge import EXPECT, judge
from sim.result import Incident, Outcome
from sim.runner import planted, run
from sim.scenario.events import refusals_in
from sim.scenario.load import without_expectations
from sim.scenario.model import Repeat, Scenario, Settle, Step, run_length
from sim.scenario.shrink import shrink
from sim.script import trace_of
from sim.target import DRIFTPOST, Target


def shrink_handwritten(outcome: Outcome, incident: Incident, target: Target) -> Scenario:
    """For a rule or a hazard the expectations are dropped, since cuts would make them untrue."""
    if incident.check == EXPECT:
        return _shrink_for_expectation(outcome, incident, target)
    with planted(*target.mutants):
        lenient = run(without_expectations(outcome.scenario), target)
        if lenient.incident(incident.check) is None:  # It does not repeat.
            return outcome.scenario
        small = shrunk(lenient, incident.check, target)
        strict = attrs.evolve(small, allow_refusals=False)
        return small if run(strict, target).incident(EXPECT) else strict


@attrs.frozen
class _LastStep:
    """The result of a scenario's last step."""

    mismatch: tuple[str | None, str | None] | None  # expected and seen; None: it is as expected
    earlier_steps_pass: bool
    refusals: int = attrs.field(eq=False)
    hazards: frozenset[tuple[str, str | None]] = attrs.field(eq=False)  # each with its message


def _last_step(scenario: Scenario, target: Target) -> _LastStep | None:
    with planted(*target.mutants):
        trace = trace_of(scenario, target, ending=False)
    outcome = judge(scenario, trace, rules=target.rules)
    if outcome.skipped:
        return None
    failed, last = outcome.incident(EXPECT), run_length(scenario.steps)
    return _LastStep(
        (failed.finding.expected, failed.finding.seen) if failed else None,
        failed is None or failed.step == last,
        refusals_in(trace),
        frozenset((each.check, each.finding.message) for each in outcome.hazards),
    )


def _shrink_for_expectation(outcome: Outcome, incident: Incident, target: Target) -> Scenario:
    steps = _first_steps(outcome.scenario.steps, incident.step)
    scenario = attrs.evolve(outcome.scenario, shows=(), fires=(), steps=steps)
    original, about = _last_step(scenario, target), incident.finding.message
    if original is None or original.mismatch is None:  # It does not repeat.
        return outcome.scenario
    hazards = {each for each in original.hazards if about is not None and each[1] == about}
    fails_after_settling = _last_step(_with_settle_before_last(scenario), target) == original
    library_is_right = target != DRIFTPOST and _is_as_expected(scenario)

    def still_fails(candidate: Scenario) -> bool:
        last_step = _last_step(candidate, target) if candidate.steps[-1:] == steps[-1:] else None
        return (
            last_step is not None
            and last_step == original
            and last_step.refusals <= original.refusals
            and last_step.hazards >= hazards
            and (
                not fails_after_settling
                or _last_step(_with_settle_before_last(candidate), target) == original
            )
            and (not library_is_right or _is_as_expected(candidate))
        )

    return shrink(scenario, still_fails, in_last_step=True, about=about)


def _is_as_expected(scenario: Scenario) -> bool:
    last_step = _last_step(scenario, DRIFTPOST)
    return last_step is not None and last_step.mismatch is None


def _with_settle_before_last(scenario: Scenario) -> Scenario:
    *before, last = scenario.steps
    return attrs.evolve(scenario, steps=(*before, Step(Settle()), last))


def _first_steps(steps: Sequence[Step], count: int) -> tuple[Step, ...]:
    """The first `count` steps that run. The round of a repeat in which they end is expanded."""
    kept: list[Step] = []
    for step in steps:
        length, verb = run_length([step]), step.verb
        if length >= count and isinstance(verb, Repeat):
            rounds, rest = divmod(count - 1, length // verb.times)
            if rounds:
                kept.append(attrs.evolve(step, verb=Repeat(rounds, verb.steps)))
            return (*kept, *_first_steps(verb.steps, rest + 1))
        kept.append(step)
        if not (count := count - length):
            break
    return tuple(kept)
