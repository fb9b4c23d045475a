"""`sim replay`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs
import click

from sim import replay as story
from sim.cli import options
from sim.cli.output import BadInput, Output, say, writing
from sim.judge import compare_runs, judge
from sim.kernel.trace import Event, digest
from sim.report.as_json import as_json
from sim.report.wording import command, sentences, tested
from sim.result import Incident, Outcome, RunResult, ScenarioResult
from sim.runner import planted
from sim.scenario.events import Ended
from sim.scenario.load import load
from sim.scenario.model import run_length, unknown
from sim.scenario.protocol import Narrator
from sim.script import trace_of
from sim.target import Target
from sim.text import counted, printable


@click.command()
@click.argument("file", type=options.FILE)
@click.option(
    "--until",
    type=click.IntRange(0),
    metavar="STEP",
    help="Stop after this step, and show the state.",
)
@click.option("--why", metavar="LABEL", help="Explain what became of one message.")
@options.file_seed_option
@click.option("--verbose", is_flag=True, help="Show routine traffic too.")
@click.option("--trace", type=options.FILE, help="Write the trace here as JSON lines.")
@click.option("--pdb", is_flag=True, help="If the implementation raises, stop there in pdb.")
@click.option("--twice", is_flag=True, help="Run it twice, and show where the runs first differ.")
@options.target_options
@options.json_option
def replay(
    file: Path,
    until: int | None,
    why: str | None,
    seed: int | None,
    verbose: bool,
    trace: Path | None,
    pdb: bool,
    twice: bool,
    target: Target,
    json_: bool,
) -> None:
    """Tell one run as a story."""
    scenario = options.with_seed(load(file), seed)
    if until is not None and until > (count := run_length(scenario.steps)):
        raise BadInput(f"{file}: --until {until}, but the run has {counted(count, 'step')}")
    if trace and trace.exists() and trace.samefile(file):
        raise BadInput(f"{trace}: --trace would write over the scenario")
    output = Output(None, None, json_)
    target = attrs.evolve(target, shows_log=True)
    with output.reserving_stdout(), planted(*target.mutants):
        events: Sequence[Event] = trace_of(scenario, target)
        second = compare_runs(scenario, events, trace_of(scenario, target)) if twice else None
    if until is not None:
        scenario, events = attrs.evolve(scenario, shows=(), fires=()), story.until(events, until)
    outcome = judge(scenario, events, second, rules=target.rules)
    if trace:
        with writing(), trace.open("w", encoding="utf-8") as out:
            story.write_json_lines(events, out)
    lines = [] if outcome.skipped else list(_output_lines(outcome, events, why, until, verbose))
    trace_digest = digest(events)
    if json_:
        ran = ScenarioResult.of(str(file), outcome, trace_digest)
        repeat_command = command(
            ["replay", str(file)], {"--seed": seed, "--until": until, "--twice": twice}, target
        )
        output.say_json(as_json(RunResult((ran,), target, repeat_command)) | {"story": lines})
    else:
        closing = f"{_verdict(outcome)} Seed {scenario.seed}, digest {trace_digest}."
        say([*lines, f"Tested {tested(target)}.", closing])
    if pdb:
        _debug(events)
    raise click.exceptions.Exit(0 if outcome.ok else 1)


def _verdict(outcome: Outcome) -> str:
    if outcome.skipped:
        return f"Skipped: {printable(outcome.skipped, 2000).rstrip('.')}."
    broken = ", ".join(violation.check for violation in outcome.violations)
    return f"Broken: {broken}." if broken else "Every rule held."


def _output_lines(
    outcome: Outcome, events: Sequence[Event], why: str | None, until: int | None, verbose: bool
) -> Iterator[str]:
    steps, narrator = story.story_by_step(outcome, events)
    if why is None:
        yield from _story_lines(outcome, steps, verbose)
    else:
        yield from _why_lines(why, outcome, narrator)
    if until is not None:
        yield from ("", f"After step {until}:", *narrator.state())
    yield ""


def _why_lines(name: str, outcome: Outcome, narrator: Narrator) -> Iterator[str]:
    """Any name that a finding prints can be asked about, even if its send was refused."""

    def matches(message: str | None) -> bool:
        return message is not None and printable(name) == printable(message)

    message = next(filter(matches, narrator.messages()), None)
    incidents = [each for each in outcome.incidents if matches(each.finding.message)]
    if message is not None:
        yield from narrator.why(message)
    elif incidents:
        yield f"{printable(name)} never became a message."
    else:
        raise unknown("message", name, narrator.messages())
    for incident in incidents:
        yield from ("", *_incident_lines(incident, outcome, f" at step {incident.step}"))


def _incident_lines(incident: Incident, outcome: Outcome, where: str = "") -> Iterator[str]:
    yield f"{'BROKEN' if incident in outcome.violations else 'hazard'}  {incident.check}{where}"
    yield from (f"  {line}" for line in (*sentences(incident), *incident.finding.traceback))


def _story_lines(outcome: Outcome, steps: list[story.StepStory], verbose: bool) -> Iterator[str]:
    table = story.Table(steps)
    if outcome.scenario.title:
        yield printable(outcome.scenario.title)
    yield f"      {table.heading}"
    for step in steps:
        lines = [line for line in step.lines if verbose or not line.routine]
        if step.number or lines or step.incidents:
            yield f"{step.number:>3}. {step.heading}"
        yield from (f"      {table.row(line)}" for line in lines)
        for incident in step.incidents:
            yield from (f"      {line}" for line in _incident_lines(incident, outcome))


def _debug(events: Sequence[Event]) -> None:
    import pdb

    last = events[-1] if events else None
    if isinstance(last, Ended) and last.error:
        pdb.post_mortem(last.error.__traceback__)
    else:
        click.echo("--pdb: no Python code of the implementation raised in this run.", err=True)
