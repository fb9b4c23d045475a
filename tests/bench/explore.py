"""`sim explore`: which mutants it catches, and what the reduction saves."""

import time
from pathlib import Path

import attrs
import trio

from sim.explore.batch import play_branch
from sim.explore.run import Branch, ChoicePoint
from sim.explore.search import explore, plan_for
from sim.runner import mutant_named
from sim.scenario.load import load
from sim.target import Target
from tests.bench.timing import Row

ROOT = Path(__file__).parents[2]
FOLDERS = (ROOT / "scenarios/explore", ROOT / "tests/sim/explore/scenarios")
SHIPPED = ("announce-once", "rename-handover", "receipts-two-devices")

# Each mutant that needs an order, a repeat, a torn file or a crash to show, with a scenario that
# scripts none of those.
MUTANTS = {
    "order": {
        "high-water-stamp": "two-messages",
        "chat-cursor": "two-posts",
        "sweep-orphan-receipts": "bystander",
        "stamp-replaces-receipt": "mover",
        "bare-receipts": "receipts-two-devices",
        "receipts-cached-for-good": "read-twice",
        "lost-in-silence": "leaver",
        "leaver-may-have-it": "leaver",
        "roster-keeps-leavers": "leaver",
        "expired-announced": "a-week-late",
        "last-receipt-wins": "service-receipts",
        "newest-goes-first": "three-sends",
    },
    "repeats": {
        "announce-every-landing": "announce-once",
        "notice-until-read": "announce-once",
        "forget-on-delete": "tidied",
        "key-forgotten": "one-send",
        "event-for-every-receipt": "service-receipts",
        "stale-outcome-counts": "busy",
        "no-timer-in-flight": "one-send",
    },
    "torn files": {
        "torn-counts-as-seen": "announce-once",
        "failed-decode-cached": "announce-once",
        "baseline-by-file-name": "newcomer",
    },
    "crashes": {
        "no-baseline": "announce-once",
        "throttled-marks": "read-twice",
        "truncate-marks": "read-twice",
        "truncate-receipt": "read-twice",
        "truncate-device-file": "successor",
        "restart-drops-in-flight": "one-send",
    },
}


def scenario(name):
    return load(next(path for each in FOLDERS if (path := each / f"{name}.yaml").exists()))


def hunt(mutant, name):
    return explore(plan_for(scenario(name), Target(mutants=(mutant,))), 1)


def mutant_rows(only=None):
    for kind, mutants in MUTANTS.items():
        for mutant, name in mutants.items():
            if only and mutant not in only:
                continue
            result, fate = hunt(mutant, name), "SURVIVED"
            for found in result.failures:
                faults, is_meant = result.faults_covered + 1, mutant_named(mutant)[1].caught_by
                fate = f"{found.check}{'' if found.check in is_meant else ' (another rule)'}"
                fate += f", with {faults} faults, in {found.steps} steps"
            yield Row(f"{kind}: {mutant}, from {name}", fate, f"{result.runs:,} runs")


def reduction_rows(only=SHIPPED):
    for name in only:
        plan, began = plan_for(scenario(name)), time.process_time()
        result = explore(plan, 2)
        assert result.ok and result.complete
        ours = f"{result.runs:,} runs, {time.process_time() - began:.0f} s of CPU"
        yield Row(f"{name}: {result.schedules:,} schedules with two faults", ours)
        naive = trio.run(_naive_runs_at_least, plan, 2, 10 * result.runs)
        yield Row(f"{name}: beside the naive search", ours, f"over {naive:,}", naive / result.runs)


async def _naive_runs_at_least(plan, faults, enough):
    """Each branch takes a run, so finding them is enough. Those with a spare fault have most."""
    plan, found = attrs.evolve(plan, reduce=False, faults=faults), 1
    with_spare, without = [Branch(ChoicePoint([]))], []
    while (with_spare or without) and found < enough:
        run, _ = await play_branch(plan, (with_spare or without).pop())
        for branch in run.branches():
            found += 1
            (with_spare if branch.faults < faults else without).append(branch)
    return found
