"""`sim explore`."""

from pathlib import Path

import attrs
import click

from sim.cli import options
from sim.cli.output import Output, progress_bar, writing
from sim.report import text
from sim.report.wording import command
from sim.scenario.load import load
from sim.scenario.model import BadScenario
from sim.target import Target
from sim.text import counted

_TIME_DEFAULT = "10m"


@click.command()
@click.argument("file", type=options.FILE)
@click.option(
    "--faults",
    type=click.IntRange(0, 100),
    default=1,
    metavar="N",
    help="The most faults in one schedule; 1 by default.",
)
@click.option("--expect", is_flag=True, help="Judge `expect` and `refused` too.")
@click.option(
    "--time", default=_TIME_DEFAULT, metavar="60s", help="Stop after this long; 10m by default."
)
@options.file_seed_option
@options.jobs_option
@options.out_option
@options.target_options
@options.output_options
def explore(
    file: Path,
    faults: int,
    expect: bool,
    time: str,
    seed: int | None,
    jobs: int | None,
    out: Path,
    target: Target,
    output: Output,
) -> None:
    """Play every schedule of a small scenario, with faults at every point."""
    from sim.explore import search
    from sim.fuzz import workers
    from sim.fuzz.counterexample import saved

    scenario, time_ms = options.with_seed(load(file), seed), options.time_ms(time)
    options.check_target(target, scenario.protocol)
    try:
        plan = search.plan_for(scenario, target, expect=expect)
    except BadScenario as error:
        error.path = str(file)
        raise
    with workers.local(jobs) as pool, progress_bar("schedules", 1, is_guess=True) as show:

        def progress(faults_now: int, share: float, count: int) -> None:
            current = f"{faults_now} of {counted(faults, 'fault')}"
            words = f"{counted(count, 'schedule')}, now with {current}"
            show(min(share, 0.99), words)  # A full bar would stop its clock.

        result = search.explore(plan, faults, pool, time_ms=time_ms, progress=progress)
    given_time = None if time == _TIME_DEFAULT else time
    repeat_options = {"--faults": faults, "--expect": expect, "--seed": seed, "--time": given_time}
    with writing():
        result = attrs.evolve(
            result,
            path=str(file),
            failures=tuple(saved(each, target, out) for each in result.failures),
            command=command(["explore", str(file)], repeat_options, target),
        )
    output.finish(result, text.explore_lines(result))
