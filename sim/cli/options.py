"""The options that several commands share. Each group reaches its command as one value."""

import functools
from collections.abc import Callable, Iterable
from pathlib import Path

import attrs
import click

from sim.checks import RULE_SETS, RuleSet
from sim.cli.output import BadInput, Output
from sim.runner import checked_target, mutant_named
from sim.scenario.model import Scenario
from sim.scenario.protocol import protocol_for
from sim.scenario.values import Duration
from sim.target import Target

Command = Callable[..., None]

SEED = click.IntRange(0, 2**63 - 1)
FILE = click.Path(dir_okay=False, readable=False, path_type=Path)
FOLDER = click.Path(file_okay=False, readable=False, path_type=Path)

jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 1024), metavar="N", help="Processes; one a core by default."
)
file_seed_option = click.option(
    "--seed", type=SEED, metavar="N", help="Use this seed, not the file's."
)
json_option = click.option("--json", "json_", is_flag=True, help="Print one JSON object.")
out_option = click.option(
    "--out", type=FOLDER, default="failures", metavar="DIR", help="Where failures are saved."
)


def target_options(command: Command) -> Command:
    """Gives the command a `target`."""

    @click.option("--impl", metavar="MODULE:NAME", help="Test this Python implementation.")
    @click.option("--exec", "exec_", metavar="COMMAND", help="Test this program, over JSON lines.")
    @click.option(
        "--rules",
        type=click.Choice(RULE_SETS, case_sensitive=False),
        help="The specification's rules alone, or with driftpost's promises. "
        "The default is safe for driftpost, and spec for another implementation.",
    )
    @click.option(
        "--mutant", multiple=True, metavar="NAME", help="Plant this bug; may be repeated."
    )
    @functools.wraps(command)
    def with_target(
        impl: str | None,
        exec_: str | None,
        rules: RuleSet | None,
        mutant: tuple[str, ...],
        **rest: object,
    ) -> None:
        command(target=checked_target(impl, exec_, mutant, rules), **rest)

    return with_target


def output_options(command: Command) -> Command:
    """Gives the command an `output`."""

    @click.option("--report", type=FOLDER, metavar="DIR", help="Write an HTML report here.")
    @click.option("--junit", type=FILE, help="Write JUnit XML here.")
    @json_option
    @functools.wraps(command)
    def with_output(report: Path | None, junit: Path | None, json_: bool, **rest: object) -> None:
        inputs = tuple(each for each in rest.values() if isinstance(each, Path))
        output = Output(report, junit, json_, inputs)
        with output.reserving_stdout():
            command(output=output, **rest)

    return with_output


def check_mutants(names: Iterable[str], protocol: str) -> None:
    for name in names:
        if (own_protocol := mutant_named(name)[0]) != protocol:
            raise BadInput(
                f"The mutant {name} belongs to the {own_protocol} protocol, not to {protocol}."
            )


def check_target(target: Target, protocol: str) -> None:
    """Refuse another protocol's mutants, or an implementation that cannot start."""
    check_mutants(target.mutants, protocol)
    protocol_for(protocol, target)


def with_seed(scenario: Scenario, seed: int | None) -> Scenario:
    return scenario if seed is None else attrs.evolve(scenario, seed=seed)


def time_ms(time: str) -> int:
    try:
        return Duration.parse(time)
    except ValueError as error:
        raise BadInput(f"--time {time}: {error}") from None
