"""Makes `reports/sample`. From the project's root: `python -m tests.sim.report.sample`."""

from pathlib import Path

from sim.report.cases import cases_of
from sim.report.markdown import summary
from sim.report.overview import overview
from sim.report.run_page import standalone_svg
from sim.result import RunResult
from sim.runner import planted, run_seeds
from sim.scenario.load import load

ROOT = Path(__file__).parents[3]
FOLDER = ROOT / "reports" / "sample"


def result_of(*paths: str, mutant: str | None = None) -> RunResult:
    """What `sim run` comes to, for paths from the project's root."""
    scenarios = {path: load(ROOT / path) for path in paths}
    with planted(mutant):
        results = [run_seeds(p, s, range(s.seed, s.seed + 1)) for p, s in scenarios.items()]
    command = " ".join(["sim", "run", *paths, *(["--mutant", mutant] if mutant else [])])
    return RunResult(tuple(results), mutant, command)


def sample() -> dict[str, str]:
    handover, clock = "scenarios/files/rename-handover.yaml", "scenarios/files/one-wrong-clock.yaml"
    failed = result_of(handover, clock, mutant="bare-retention")
    return {
        "rename-handover.svg": standalone_svg(cases_of(result_of(handover))[0]),
        "one-wrong-clock.svg": standalone_svg(cases_of(failed)[1]),
        "summary.md": summary(overview(failed)),
    }


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name, text in sample().items():
        (FOLDER / name).write_bytes(text.encode())
        print((FOLDER / name).relative_to(ROOT))
