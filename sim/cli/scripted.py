"""`sim run`, `sim replay` and `sim rules`."""

import shlex
from collections.abc import Iterator
from pathlib import Path

import attrs
import click

from messages.text import printable
from sim import replay as story
from sim.checks import KINDS
from sim.cli.common import (
    FILE,
    SEED,
    BadInput,
    finish,
    json_option,
    junit_option,
    mutant_option,
    report_option,
    say,
    writing,
)
from sim.judge import judge
from sim.kernel.trace import digest
from sim.report import text
from sim.result import Outcome, RunResult
from sim.runner import planted, run_seeds
from sim.scenario.load import load
from sim.scenario.model import BadScenario, Scenario, expanded, unknown
from sim.scenario.protocol import PROTOCOLS
from sim.script import trace_of

_seed_option = click.option("--seed", type=SEED, metavar="N", help="Use this seed, not the file's.")


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path))
@_seed_option
@click.option(
    "--seeds",
    type=click.IntRange(1, 10**9),
    default=1,
    metavar="COUNT",
    help="Run each under this many seeds.",
)
@mutant_option
@report_option
@junit_option
@json_option
def run(
    paths: tuple[Path, ...],
    seed: int | None,
    seeds: int,
    mutant: str | None,
    report: Path | None,
    junit: Path | None,
    json_: bool,
) -> None:
    """Run scenario files, or folders of them, and check every rule."""
    scenarios = _load_all(paths)
    results = []
    with planted(mutant):
        for path, scenario in scenarios.items():
            first = scenario.seed if seed is None else seed
            results.append(run_seeds(path, scenario, range(first, first + seeds), bool(report)))
            if not json_:
                say(text.scenario_lines(results[-1], mutant))
    options = {"--seed": seed, "--seeds": seeds if seeds > 1 else None, "--mutant": mutant}
    command = shlex.join(["sim", "run", *map(str, paths), *text.option_words(options)])
    result = RunResult(tuple(results), mutant, command)
    finish(result, [text.run_verdict(result)], report, junit, json_)


def _scenarios_under(folder: Path) -> list[Path]:
    """Hidden files and folders, such as `.venv`, are passed over."""
    found = (path for path in folder.rglob("*") if path.suffix.lower() in (".yaml", ".yml"))
    shown = (p for p in found if not any(part[0] == "." for part in p.relative_to(folder).parts))
    return sorted(filter(Path.is_file, shown))


def _load_all(paths: tuple[Path, ...]) -> dict[str, Scenario]:
    """Every scenario; or else every complaint, before any is run."""
    scenarios, complaints = {}, []
    for given in paths:
        files = _scenarios_under(given) if given.is_dir() else [given]
        complaints += [] if files else [f"{given}: there is no .yaml file in this folder"]
        for file in files:
            try:
                scenarios[str(file)] = load(file)
            except BadScenario as error:
                complaints.append(str(error))
    if complaints:
        raise BadInput("\n".join(complaints))
    return scenarios


@click.command()
@click.argument("file", type=FILE)
@click.option(
    "--until",
    type=click.IntRange(0),
    metavar="STEP",
    help="Stop after this step, and show the state.",
)
@click.option("--why", metavar="LABEL", help="Explain what became of one message.")
@_seed_option
@mutant_option
@click.option("--verbose", is_flag=True, help="Tell of routine traffic too.")
@click.option("--trace", type=FILE, help="Write the trace here as JSON lines.")
def replay(
    file: Path,
    until: int | None,
    why: str | None,
    seed: int | None,
    mutant: str | None,
    verbose: bool,
    trace: Path | None,
) -> None:
    """Tell one run as a story."""
    scenario = load(file)
    scenario = scenario if seed is None else attrs.evolve(scenario, seed=seed)
    if until is not None and until > (count := sum(1 for _ in expanded(scenario.steps))):
        raise BadInput(f"{file}: --until {until}, but the run has {text.counted(count, 'step')}")
    if trace and trace.exists() and trace.samefile(file):
        raise BadInput(f"{trace}: --trace would write over the scenario")
    with planted(mutant):
        whole = trace_of(scenario)
    events = whole if until is None else story.until(whole, until)
    outcome = judge(scenario if until is None else attrs.evolve(scenario, shows=()), events)
    chapters, narrator = story.chapters(outcome, events)
    if trace:
        with writing(), trace.open("w", encoding="utf-8") as out:
            story.write_json_lines(events, out)
    if why is None:
        say(_story(outcome, chapters, verbose))
    elif why in narrator.messages():
        say(narrator.why(why))
    else:
        raise unknown("message", why, narrator.messages())
    if until is not None:
        say(["", f"After step {until}:", *narrator.state()])
    verdict = (
        "Every rule held"
        if outcome.ok
        else "Broken: " + ", ".join(v.check for v in outcome.violations)
    )
    say(["", f"{verdict}. Seed {scenario.seed}, digest {digest(events)}."])
    raise click.exceptions.Exit(0 if outcome.ok else 1)


def _story(outcome: Outcome, chapters: list[story.Chapter], verbose: bool) -> Iterator[str]:
    headings = ("true time", "where", "its clock")
    true, place, clock = widths = story.widths_for(chapters, headings)
    if outcome.scenario.title:
        yield printable(outcome.scenario.title)
    yield f"      {headings[0]:>{true}}  {headings[1]:<{place}}  {headings[2]:>{clock}}"
    for chapter in chapters:
        lines = [line for line in chapter.lines if verbose or not line.routine]
        if chapter.number or lines or chapter.incidents:
            yield f"{chapter.number:>3}. {chapter.heading}"
        yield from (f"      {row}" for row in story.table(lines, widths))
        for incident in chapter.incidents:
            kind = "BROKEN" if incident in outcome.violations else "hazard"
            yield f"      {kind}  {incident.check}"
            yield from (f"        {line}" for line in text.sentences(incident))


@click.command()
@click.option("--protocol", metavar="NAME", help="Only this protocol's.")
@click.option("--all", "all_", is_flag=True, help="List the faults and situations too.")
def rules(protocol: str | None, all_: bool) -> None:
    """List the rules and the hazards."""
    say(text.rules_lines([protocol] if protocol else PROTOCOLS, KINDS if all_ else KINDS[:2]))
