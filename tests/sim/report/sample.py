"""Makes `reports/sample`. From the project's root: `python -m tests.sim.report.sample`."""

from contextlib import chdir
from pathlib import Path

import attrs

from sim.report.cases import cases_of
from sim.report.markdown import summary
from sim.report.overview import overview
from sim.report.run_page import standalone_svg
from sim.report.wording import command
from sim.result import RunResult
from sim.runner import planted, run_seeds
from sim.scenario.load import load_with_source
from sim.target import Target

ROOT = Path(__file__).parents[3]
FOLDER = ROOT / "reports" / "sample"


def result_of(*paths: str, mutant: str | None = None) -> RunResult:
    """What `sim run` comes to, for paths from the project's root."""
    target, results = Target(mutants=(mutant,) if mutant else ()), []
    for path in paths:
        scenario, source = load_with_source(ROOT / path)
        with planted(mutant):
            result = run_seeds(path, scenario, range(scenario.seed, scenario.seed + 1))
        results.append(attrs.evolve(result, source=source))
    return RunResult(tuple(results), target, command(["run", *paths], {}, target))


def sample() -> dict[str, str]:
    handover, clock = "scenarios/files/rename-handover.yaml", "scenarios/files/one-wrong-clock.yaml"
    failed = result_of(handover, clock, mutant="bare-retention")
    with chdir(ROOT):  # The library is named by its path from the current folder.
        markdown = summary(overview(failed))
    return {
        "rename-handover.svg": standalone_svg(cases_of(result_of(handover))[0]),
        "one-wrong-clock.svg": standalone_svg(cases_of(failed)[1]),
        "summary.md": markdown,
    }


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name, text in sample().items():
        (FOLDER / name).write_bytes(text.encode())
        print((FOLDER / name).relative_to(ROOT))
