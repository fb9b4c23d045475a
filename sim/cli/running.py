"""`sim run` and `sim rules`."""

from pathlib import Path

import attrs
import click

from sim.checks import KINDS
from sim.cli import options
from sim.cli.output import BadInput, Output, say
from sim.report import text
from sim.report.wording import command
from sim.result import RunResult
from sim.runner import planted, run_seeds
from sim.scenario.load import load_with_source
from sim.scenario.model import BadScenario, Scenario
from sim.scenario.protocol import PROTOCOLS, protocol_for, protocol_named
from sim.target import Target


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path))
@options.file_seed_option
@click.option(
    "--seeds",
    type=click.IntRange(1, 10**9),
    default=1,
    metavar="COUNT",
    help="Run each under this many seeds.",
)
@options.target_options
@options.output_options
def run(
    paths: tuple[Path, ...], seed: int | None, seeds: int, target: Target, output: Output
) -> None:
    """Run scenario files, or folders of them, and check every rule."""
    loaded = _load_all(paths)
    for scenario, _ in loaded.values():
        protocol_for(scenario.protocol, target)  # An implementation that cannot start is bad input.
    results = []
    with planted(*target.mutants):
        for path, (scenario, source) in loaded.items():
            first = options.with_seed(scenario, seed).seed
            chosen = range(first, first + seeds)
            ran = run_seeds(path, scenario, chosen, bool(output.report), target)
            results.append(attrs.evolve(ran, source=source))
            output.say(text.scenario_lines(ran, target))
    given = {"--seed": seed, "--seeds": seeds if seeds > 1 else None}
    result = RunResult(tuple(results), target, command(["run", *map(str, paths)], given, target))
    output.finish(result, text.closing_lines(result))


def _scenarios_under(folder: Path) -> list[Path]:
    """Hidden files and folders, such as `.venv`, are skipped."""
    found = (path for path in folder.rglob("*") if path.suffix.lower() in (".yaml", ".yml"))
    visible = (p for p in found if not any(part[0] == "." for part in p.relative_to(folder).parts))
    return sorted(filter(Path.is_file, visible))


def _load_all(paths: tuple[Path, ...]) -> dict[str, tuple[Scenario, str]]:
    """Every scenario with its text. Every bad file is reported before any is run."""
    loaded, errors = {}, []
    for given in paths:
        files = _scenarios_under(given) if given.is_dir() else [given]
        if not files:
            errors.append(f"{given}: there is no .yaml file in this folder")
        for file in files:
            try:
                loaded[str(file)] = load_with_source(file)
            except BadScenario as error:
                errors.append(str(error))
    if errors:
        raise BadInput("\n".join(errors))
    return loaded


@click.command()
@click.option("--protocol", metavar="NAME", help="Only this protocol's.")
@click.option("--all", "all_", is_flag=True, help="List the faults and situations too.")
@options.target_options
def rules(protocol: str | None, all_: bool, target: Target) -> None:
    """List the rules, each with its set and its source, and the hazards."""
    testable = [p for p in PROTOCOLS if target.is_driftpost or protocol_named(p).against]
    kinds = KINDS if all_ else ("rule", "hazard")
    say(text.rules_lines([protocol] if protocol else testable, kinds, target.rules))
