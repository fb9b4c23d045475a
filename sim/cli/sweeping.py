"""`sim sweep`."""

from pathlib import Path

import attrs
import click

from sim.cli import options
from sim.cli.output import Output, progress_bar, writing
from sim.report.wording import command
from sim.scenario.load import load, without_expectations
from sim.target import Target


@click.command()
@click.argument("file", type=options.FILE)
@click.option(
    "--vary",
    multiple=True,
    required=True,
    metavar="PATH=V1,V2",
    help="A field and its values, such as engines.west.skew=0s,2s, link.delay=1s,1m or "
    "steps.3.wait=1s,5s. Repeat it for a grid.",
)
@click.option(
    "--seeds",
    type=click.IntRange(1, 10**9),
    default=100,
    metavar="COUNT",
    help="Runs at each point; 100 by default.",
)
@options.file_seed_option
@options.jobs_option
@options.out_option
@options.target_options
@options.output_options
def sweep(
    file: Path,
    vary: tuple[str, ...],
    seeds: int,
    seed: int | None,
    jobs: int | None,
    out: Path,
    target: Target,
    output: Output,
) -> None:
    """Run a scenario over a grid of values, and measure what becomes of its messages."""
    from sim.fuzz import workers
    from sim.fuzz.counterexample import saved
    from sim.report.sweep_text import sweep_lines
    from sim.sweep import campaign
    from sim.sweep.grid import Axis, grid

    scenario = without_expectations(load(file))
    points = grid(scenario, list(map(Axis.parse, vary)))
    options.check_target(target, scenario.protocol)
    first, runs = options.with_seed(scenario, seed).seed, len(points) * seeds
    with workers.local(jobs) as pool, progress_bar("runs", runs) as show:
        result = campaign.sweep(
            str(file),
            points,
            range(first, first + seeds),
            target,
            pool,
            lambda done: show(done, f"{done:,} of {runs:,} runs"),
            hazard_examples=bool(output.report),
        )
    repeat_options = {"--vary": vary, "--seeds": seeds, "--seed": seed}
    with writing():
        result = attrs.evolve(
            result,
            failures=tuple(saved(each, target, out) for each in result.failures),
            command=command(["sweep", str(file)], repeat_options, target),
        )
    output.finish(result, sweep_lines(result))
