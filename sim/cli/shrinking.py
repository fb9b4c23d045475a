"""`sim shrink`."""

from collections.abc import Iterator
from pathlib import Path

import attrs
import click

from sim.cli import options
from sim.cli.output import PRINTED_MAX, BadInput, Output, writing
from sim.judge import EXPECT, ids_of
from sim.report import text
from sim.report.wording import command
from sim.result import Counterexample, Incident, Outcome, RunResult, ScenarioResult
from sim.runner import planted, run_seeds
from sim.scenario.load import load_with_source
from sim.scenario.model import unknown, written_length
from sim.target import Target
from sim.text import counted, printable


@click.command()
@click.argument("file", type=options.FILE)
@click.option(
    "--for",
    "check",
    metavar="ID",
    help="Keep this rule broken, this hazard met, or `expect` failing. "
    "The default is the first rule that breaks, or else the first expectation.",
)
@options.file_seed_option
@options.out_option
@options.target_options
@options.output_options
def shrink(
    file: Path, check: str | None, seed: int | None, out: Path, target: Target, output: Output
) -> None:
    """Cut a failing scenario down, and save that as a new file."""
    from sim.fuzz.counterexample import save_as_new
    from sim.fuzz.handwritten import shrink_handwritten

    whole = _run(file, seed, target)
    repeat_command = command(["shrink", str(file)], {"--for": check, "--seed": seed}, target)
    incident = _incident_to_keep(whole.outcome, check, file)
    if incident is None:
        result = RunResult((whole,), target, repeat_command, shrunk=())
        output.finish(result, [*_nothing_to_cut(whole, target), *text.closing_lines(result)])
    small = shrink_handwritten(whole.outcome, incident, target)
    about = f"Cut down from {printable(file.name)}, for {incident.check}."
    small = attrs.evolve(small, about=about)
    with writing():
        stem = file.stem.encode(errors="replace")[:200].decode(errors="ignore")
        ran = _run(save_as_new(small, out, f"{stem}-shrunk"), None, target)
    found = Counterexample(incident.check, small.seed, 1, ran.outcome, ran.path)
    result = RunResult((ran,), target, repeat_command, shrunk=(found,))
    before = counted(written_length(whole.outcome.scenario.steps), "step")
    lines = [
        f"{incident.check}: cut from {before} to {found.steps:,}",
        "",
        *text.yaml_lines(small),
        "",
        *text.finding_lines(found, target),
        "",
        f"Saved as {printable(ran.path, PRINTED_MAX)}.",
    ]
    output.finish(result, [*lines, *text.closing_lines(result)])


def _run(file: Path, seed: int | None, target: Target) -> ScenarioResult:
    scenario, source = load_with_source(file)
    options.check_target(target, scenario.protocol)
    seed = options.with_seed(scenario, seed).seed
    with planted(*target.mutants):
        ran = run_seeds(str(file), scenario, range(seed, seed + 1), target=target)
    return attrs.evolve(ran, source=source)


def _incident_to_keep(outcome: Outcome, check: str | None, file: Path) -> Incident | None:
    """An unmet `shows` or `fires` cannot be shrunk for, since the empty scenario fails it too."""
    incidents = [each for each in outcome.violations if each.check != EXPECT or each.finding.seen]
    incidents.sort(key=lambda each: each.check == EXPECT)
    if check is None or outcome.skipped:
        return next(iter(incidents), None)
    known = ids_of(outcome.scenario.protocol, "rule", "hazard")
    if check not in known:
        raise unknown("rule or hazard", check, known)
    shown = {each.check: each for each in (*incidents, *outcome.hazards)}
    if check not in shown:
        others = f" It shows {', '.join(shown)}." if shown else ""
        raise BadInput(f"{file}: this run does not show {check}.{others}")
    return shown[check]


def _nothing_to_cut(whole: ScenarioResult, target: Target) -> Iterator[str]:
    outcome = whole.outcome
    yield from text.scenario_lines(whole, target)
    if not outcome.ok:
        yield "Nothing was cut: only `shows` or `fires` fails, and no step causes that."
    elif not outcome.skipped:
        yield f"Nothing fails with seed {outcome.scenario.seed}, so nothing was cut."
        if outcome.hazards:
            yield f"To cut it down to a hazard: --for {outcome.hazards[0].check}"
