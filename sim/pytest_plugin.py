"""Collects scenario files as tests. Pytest loads it in every project, so it imports `sim` late."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

_SNIFFED_BYTES = 64 * 1024
_TELLTALE = re.compile(r"""(?:^|[{,])\s?["']?(engines|conversations|steps)["']?\s*:""", re.I | re.M)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--sim-seeds", type=int, default=1, help="run each scenario under this many seeds"
    )
    parser.addoption("--sim-mutant", help="run scenarios with this bug planted in the module")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("sim_seeds") < 1:
        raise pytest.UsageError("--sim-seeds must be 1 or more")


def pytest_collect_file(parent: pytest.Collector, file_path: Path) -> pytest.File | None:
    if file_path.suffix.lower() in (".yaml", ".yml") and _is_scenario(file_path, parent):
        return ScenarioFile.from_parent(parent, path=file_path)
    return None


def _is_scenario(path: Path, parent: pytest.Collector) -> bool:
    """Other YAML has `steps` too. But in `scenarios`, a mistyped file must not pass unseen."""
    with path.open("rb") as file:
        head = file.read(_SNIFFED_BYTES).decode("utf-8-sig", errors="replace").replace("\0", "")
    keys = {key.lower() for key in _TELLTALE.findall(head)}
    if "scenarios" in Path(os.path.relpath(path, parent.config.rootpath)).parts:
        return bool(keys)
    return "steps" in keys and len(keys) > 1


class ScenarioFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield ScenarioItem.from_parent(self, name=self.path.stem)


class ScenarioItem(pytest.Item):
    obj = None  # pytest-trio asks every item for its test function.

    def runtest(self) -> None:
        from sim.report.text import failures_of
        from sim.runner import planted, run_seeds
        from sim.scenario.load import load
        from sim.scenario.model import BadScenario

        path, mutant = os.path.relpath(self.path), self.config.getoption("sim_mutant")
        try:
            scenario = load(path)
            seeds = range(scenario.seed, scenario.seed + self.config.getoption("sim_seeds"))
            with planted(mutant):
                complaint = "\n".join(failures_of(run_seeds(path, scenario, seeds), mutant))
        except BadScenario as error:
            complaint = str(error)
        if complaint:
            pytest.fail(complaint, pytrace=False)

    def reportinfo(self) -> tuple[Any, int, str]:
        return self.path, 0, f"scenario {self.name}"
