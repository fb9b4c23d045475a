"""Whether `sim fuzz --focus` helps: the same number of runs on each mutant, with it and without."""

from statistics import geometric_mean
from time import process_time

from sim.fuzz.batch import Plan, run_batch
from sim.scenario.protocol import Aim, protocol_named
from sim.target import Target
from tests.bench.timing import Row

RUNS = 50
RULES_OF = {  # A mutant belongs to the topic of the first rule that it names.
    "rename": ("rename.", "own.", "person."),
    "announce": ("announce.",),
    "receipts": ("receipt.",),
    "retention": ("retention.",),
    "chat": ("chat.", "unread."),
}


def catches(mutant, focus):
    plan = Plan("files", 1, Target(mutants=(mutant.name,)), Aim(focus))
    began = process_time()
    tally = run_batch(plan, range(RUNS))
    return max(tally.runs_showing[rule] for rule in mutant.caught_by), process_time() - began


def rows(topics=RULES_OF):
    for topic in topics:
        every = protocol_named("files").mutants
        mutants = [each for each in every if each.caught_by[0].startswith(RULES_OF[topic])]
        sides = [[catches(each, focus) for each in mutants] for focus in ((topic,), ())]
        # Half a catch is added, so that a mutant that no run caught has a rate too.
        rates = [geometric_mean(caught + 0.5 for caught, _ in side) / RUNS for side in sides]
        found = [sum(caught > 0 for caught, _ in side) for side in sides]
        cpu = [sum(seconds for _, seconds in side) for side in sides]
        focused, plain = (
            f"{rate:.1%} of runs catch one; {count} caught"
            for rate, count in zip(rates, found, strict=True)
        )
        work = f"`--focus {topic}`, {len(mutants)} mutants, in {cpu[0] / cpu[1]:.2f}x the CPU time"
        yield Row(work, focused, f"No focus: {plain}", rates[0] / rates[1])
