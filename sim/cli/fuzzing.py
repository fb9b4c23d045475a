"""`sim fuzz` and `sim mutants`. What only they need is imported late, to keep `sim run` quick."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic

import attrs
import click

from sim.cli.common import (
    FOLDER,
    SEED,
    BadInput,
    finish,
    json_option,
    junit_option,
    mutant_option,
    report_option,
    writing,
)
from sim.judge import checks_of
from sim.report import text
from sim.runner import all_mutants, mutant_named
from sim.scenario.model import unknown
from sim.scenario.protocol import PROTOCOLS, protocol_named
from sim.scenario.values import Duration

_RUNS_DEFAULT = 1000

_seed_option = click.option("--seed", type=SEED, default=0, metavar="N", help="Where to start.")
_jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 1024), metavar="N", help="Processes; one a core by default."
)


@click.command()
@_seed_option
@click.option("--runs", type=click.IntRange(1), metavar="N", help="How many runs; 1000 by default.")
@click.option("--time", metavar="60s", help="Run for this long instead.")
@_jobs_option
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
@click.option("--protocol", metavar="NAME", help="files (the default) or service.")
@mutant_option
@click.option("--hazard", multiple=True, metavar="ID", help="Shrink and save this hazard, or all.")
@click.option("--out", type=FOLDER, default="failures", metavar="DIR", help="Where failures go.")
@report_option
@junit_option
@json_option
def fuzz(
    seed: int,
    runs: int | None,
    time: str | None,
    jobs: int | None,
    scheduler: str | None,
    protocol: str | None,
    mutant: str | None,
    hazard: tuple[str, ...],
    out: Path,
    report: Path | None,
    junit: Path | None,
    json_: bool,
) -> None:
    """Generate scenarios, check every rule, and shrink what fails."""
    from sim.fuzz import campaign, workers
    from sim.fuzz.batch import Plan

    plan = Plan(_protocol_for(protocol, mutant), seed, mutant)
    if runs and time:
        raise BadInput("Give --runs or --time, not both.")
    time_ms, runs = (_time_ms(time), None) if time else (None, runs or _RUNS_DEFAULT)
    every_hazard = [check.id for check in checks_of(plan.protocol) if check.kind == "hazard"]
    for each in hazard:
        if each not in (*every_hazard, "all"):
            raise unknown("hazard", each, every_hazard)
    asked = every_hazard if "all" in hazard else hazard
    began = monotonic()
    try:
        pool = workers.cluster(scheduler) if scheduler else workers.local(jobs)
        with pool as crew, _progress("runs", runs or time_ms or 1) as show:
            result = campaign.fuzz(
                plan,
                crew,
                runs=runs,
                time_ms=time_ms,
                hazards=every_hazard if report else asked,
                progress=lambda tally: show(
                    tally.runs if runs else (monotonic() - began) * 1000,
                    f"{tally.runs:,} runs, {len(tally.broken)} rules broken",
                ),
            )
    except workers.NoCluster as error:
        raise BadInput(str(error)) from None
    with writing():
        result = attrs.evolve(
            result,
            failures=tuple(campaign.saved(each, mutant, out) for each in result.failures),
            hazards=tuple(
                campaign.saved(h, mutant, out) if h.check in asked else h for h in result.hazards
            ),
        )
    finish(result, text.fuzz_lines(result), report, junit, json_)


def _protocol_for(protocol: str | None, mutant: str | None) -> str:
    home = mutant_named(mutant)[0] if mutant else None
    chosen = protocol_named(protocol or home or PROTOCOLS[0]).name
    if home and home != chosen:
        raise BadInput(f"The mutant {mutant} belongs to the {home} protocol.")
    return chosen


def _time_ms(time: str) -> int:
    try:
        return Duration.parse(time)
    except ValueError as error:
        raise BadInput(f"--time {time}: {error}") from None


@click.command()
@click.argument("names", nargs=-1)
@_seed_option
@_jobs_option
@click.option("--protocol", metavar="NAME", help="Only this protocol's.")
@report_option
@junit_option
@json_option
def mutants(
    names: tuple[str, ...],
    seed: int,
    jobs: int | None,
    protocol: str | None,
    report: Path | None,
    junit: Path | None,
    json_: bool,
) -> None:
    """Plant each known bug, or those named, and see that generated scenarios catch it."""
    from sim.fuzz import campaign, workers

    for name in names:
        _protocol_for(protocol, name)
    chosen = names or (
        [m.name for m in protocol_named(protocol).mutants] if protocol else list(all_mutants())
    )
    options = text.option_words({"--protocol": protocol, "--seed": seed})
    command = shlex.join(["sim", "mutants", *names, *options])
    with workers.local(jobs) as crew, _progress("mutants", len(chosen)) as show:
        result = campaign.hunt_mutants(
            chosen,
            seed,
            crew,
            command=command,
            progress=lambda done: show(done, f"{done} of {len(chosen)} mutants"),
        )
    finish(result, text.mutants_lines(result), report, junit, json_)


@contextmanager
def _progress(label: str, total: int) -> Iterator[Callable[[float, str], None]]:
    """A bar on a terminal's stderr. It has no thread of its own, since workers are forked."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(
        console=console, transient=True, auto_refresh=False, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done, words: bar.update(task, completed=done, description=words, refresh=True)
