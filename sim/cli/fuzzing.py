"""`sim fuzz` and `sim mutants`. What only they need is imported late, to keep `sim run` quick."""

from collections.abc import Sequence
from pathlib import Path
from time import monotonic

import attrs
import click

from sim.cli import options
from sim.cli.output import BadInput, Output, progress_bar, writing
from sim.judge import ids_of
from sim.report import text
from sim.report.wording import command
from sim.result import MutantsResult
from sim.runner import all_mutants, mutant_named
from sim.scenario.load import load
from sim.scenario.model import unknown
from sim.scenario.protocol import PROTOCOLS, protocol_named
from sim.target import DRIFTPOST, Target

_RUNS_DEFAULT = 1000

_seed_option = click.option(
    "--seed",
    type=options.SEED,
    default=0,
    metavar="N",
    help="The seed of the first run; 0 by default.",
)


@click.command()
@_seed_option
@click.option("--runs", type=click.IntRange(1), metavar="N", help="How many runs; 1000 by default.")
@click.option("--time", metavar="60s", help="Run for this long instead.")
@click.option("--keep-going", is_flag=True, help="Go on after a failure; shrink one for each rule.")
@options.jobs_option
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
@click.option("--protocol", metavar="NAME", help="files (the default) or service.")
@click.option("--hazard", multiple=True, metavar="ID", help="Shrink and save this hazard, or all.")
@click.option(
    "--focus",
    multiple=True,
    metavar="TOPIC",
    help="Favour rename, announce, receipts, retention or chat; may be repeated.",
)
@click.option("--from", "from_", type=options.FILE, help="Begin every run with this scenario.")
@options.out_option
@options.target_options
@options.output_options
def fuzz(
    seed: int,
    runs: int | None,
    time: str | None,
    keep_going: bool,
    jobs: int | None,
    scheduler: str | None,
    protocol: str | None,
    hazard: tuple[str, ...],
    focus: tuple[str, ...],
    from_: Path | None,
    out: Path,
    target: Target,
    output: Output,
) -> None:
    """Generate scenarios until a rule breaks, and shrink that failure."""
    from sim.fuzz import campaign, workers
    from sim.fuzz.batch import Plan, checked_aim
    from sim.fuzz.counterexample import saved

    start = load(from_) if from_ else None
    protocol = _protocol_of(protocol or (start.protocol if start else None), target.mutants)
    plan = Plan(protocol, seed, target, checked_aim(protocol, target, focus, start))
    if runs and time:
        raise BadInput("Give --runs or --time, not both.")
    time_ms, runs = (options.time_ms(time), None) if time else (None, runs or _RUNS_DEFAULT)
    every_hazard = ids_of(plan.protocol, "hazard")
    for each in hazard:
        if each not in (*every_hazard, "all"):
            raise unknown("hazard", each, every_hazard)
    asked = every_hazard if "all" in hazard else hazard
    start_s = monotonic()
    try:
        opening = workers.cluster(scheduler) if scheduler else workers.local(jobs)
        with opening as pool, progress_bar("runs", runs or time_ms or 1) as show:
            result = campaign.fuzz(
                plan,
                pool,
                runs=runs,
                time_ms=time_ms,
                keep_going=keep_going,
                hazards=every_hazard if output.report else asked,
                progress=lambda tally: show(
                    tally.runs if runs else (monotonic() - start_s) * 1000,
                    f"{tally.runs:,} runs, {len(tally.broken)} rules broken",
                ),
            )
    except workers.NoCluster as error:
        raise BadInput(str(error)) from None
    repeat_options = {"--protocol": plan.protocol, "--seed": seed, "--runs": result.runs}
    repeat_options |= {"--focus": plan.aim.focus, "--from": from_}
    with writing():
        result = attrs.evolve(
            result,
            failures=tuple(saved(each, target, out) for each in result.failures),
            hazards=tuple(saved(h, target, out) if h.check in asked else h for h in result.hazards),
            command=command(["fuzz"], repeat_options | {"--keep-going": keep_going}, target),
        )
    output.finish(result, text.fuzz_lines(result))


def _protocol_of(protocol: str | None, mutants: Sequence[str]) -> str:
    default = mutant_named(mutants[0])[0] if mutants else PROTOCOLS[0]
    chosen = protocol_named(protocol or default).name
    options.check_mutants(mutants, chosen)
    return chosen


@click.command()
@click.argument("names", nargs=-1)
@click.option("--list", "list_", is_flag=True, help="List them, and run nothing.")
@_seed_option
@options.jobs_option
@click.option("--protocol", metavar="NAME", help="Only this protocol's.")
@options.output_options
def mutants(
    names: tuple[str, ...],
    list_: bool,
    seed: int,
    jobs: int | None,
    protocol: str | None,
    output: Output,
) -> None:
    """Plant each known bug, or those named, and see that generated scenarios catch it."""
    every = [m.name for m in protocol_named(protocol).mutants] if protocol else all_mutants()
    for name in names:
        options.check_mutants([name], protocol or mutant_named(name)[0])
    chosen = list(dict.fromkeys(names or every))
    if list_:
        _list_mutants(chosen, output)
        return
    from sim.fuzz import workers
    from sim.fuzz.hunt import hunt

    results = []
    with workers.local(jobs) as pool, progress_bar("mutants", len(chosen)) as show:
        for each in pool.map(hunt, [(name, seed) for name in chosen], ahead=len(chosen)):
            results.append(each)
            show(len(results), f"{len(results)} of {len(chosen)} mutants")
    repeat_options = {"--protocol": protocol, "--seed": seed}
    result = MutantsResult(tuple(results), command(["mutants", *names], repeat_options, DRIFTPOST))
    output.finish(result, text.mutants_lines(result))


def _list_mutants(names: Sequence[str], output: Output) -> None:
    found = list(map(mutant_named, names))
    by_protocol = {name: [m for protocol, m in found if protocol == name] for name in PROTOCOLS}
    output.say(text.mutant_list_lines(by_protocol))
    rows = [
        {"name": m.name, "protocol": protocol, "mistake": m.mistake, "caught_by": m.caught_by}
        for protocol, m in found
    ]
    output.say_json({"ok": True, "mutants": rows})
