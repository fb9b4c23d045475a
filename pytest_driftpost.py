"""Collects driftpost's scenario files as tests.

Pytest loads this module in every project, which may have a `sim` or a `messages` of its own. So it
imports neither until it runs a scenario, and then only in a process where those names are ours.
"""

from __future__ import annotations

import importlib.util
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import pytest

_TESTED = "sim tested"
_HEAD_BYTES = 64 * 1024
_KEY = re.compile(r"""(?:^|[{,])[ \t]*["']?(\w+)["']?[ \t]*:[ \t"']*(service\b)?""", re.M)


class _Job(NamedTuple):
    path: str
    seeds: int
    impl: str | None
    exec: str | None
    mutant: list[str]
    rules: Literal["spec", "safe"] | None


class _Result(NamedTuple):
    tested: str
    failure: str
    skipped: str | None


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("driftpost", "driftpost's scenario files").addoption
    add("--sim-seeds", type=int, default=1, metavar="COUNT", help="run each under this many seeds")
    add("--sim-mutant", action="append", default=[], metavar="NAME", help="plant this bug first")
    add("--sim-impl", metavar="MODULE:NAME", help="test this Python implementation")
    add("--sim-exec", metavar="COMMAND", help="test this program, over JSON lines")
    add("--sim-rules", choices=("spec", "safe"), help="the set of rules to check")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("sim_seeds") < 1:
        raise pytest.UsageError("--sim-seeds must be 1 or more")


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    reports = (report for each in terminalreporter.stats.values() for report in each)
    properties = (each for report in reports for each in getattr(report, "user_properties", ()))
    for tested in {each[1] for each in properties if each[0] == _TESTED}:
        terminalreporter.write_line(f"The scenarios tested {tested}.")


if hasattr(pytest, "version_tuple"):  # Before 7.0 this hook had no `file_path`, and would not load.

    def pytest_collect_file(parent: pytest.Collector, file_path: Path) -> pytest.File | None:
        if file_path.suffix.lower() in (".yaml", ".yml") and _is_scenario(file_path, parent):
            return ScenarioFile.from_parent(parent, path=file_path)
        return None


def _is_scenario(path: Path, parent: pytest.Collector) -> bool:
    """Other tools' YAML has `steps` too, so a file is known by how it describes its world.

    It is not parsed, since a scenario with a syntax error must fail, not be ignored.
    """
    if not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES).decode("utf-8-sig", errors="replace").replace("\0", "")
    pairs = set(_KEY.findall(head.lower().replace("\ufffd", "").replace("\r", "\n")))
    keys = {key for key, _ in pairs}
    is_service = ("protocol", "service") in pairs and "conversations" in keys
    in_folder = "scenarios" in Path(os.path.relpath(path, parent.config.rootpath)).parts
    return (is_service or {"engines", "person"} <= keys) and (in_folder or "steps" in keys)


class ScenarioFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield ScenarioItem.from_parent(self, name=self.path.stem)


class ScenarioItem(pytest.Item):
    obj = None  # pytest-trio asks every item for its test function.

    def runtest(self) -> None:
        options = (self.config.getoption(f"sim_{name}") for name in _Job._fields[1:])
        job = _Job(os.path.relpath(self.path), *options)
        names_are_ours = _is_driftposts("sim") and _is_driftposts("messages")
        result = _run(job) if names_are_ours else _run_in_a_new_process(job)
        if result.tested:
            self.user_properties.append((_TESTED, result.tested))
        if result.skipped:
            pytest.skip(result.skipped)
        if result.failure:
            pytest.fail(result.failure, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"scenario {self.name}"


def _is_driftposts(package: str) -> bool:
    spec = importlib.util.find_spec(package)
    ours = Path(__file__).with_name(package) / "__init__.py"
    return bool(spec and spec.origin and Path(spec.origin).resolve() == ours.resolve())


def _run_in_a_new_process(job: _Job) -> _Result:
    """Run as a script, this file has its folder first on the path, and our packages are there."""
    command = [sys.executable, __file__, json.dumps(job)]
    done = subprocess.run(command, stdout=subprocess.PIPE, check=True)
    return _Result(*json.loads(done.stdout.splitlines()[-1]))


def _run(job: _Job) -> _Result:
    from sim.report.text import failures_of
    from sim.report.wording import tested
    from sim.runner import checked_target, planted, run_seeds
    from sim.scenario.load import load
    from sim.scenario.model import BadScenario
    from sim.target import BadTarget

    try:
        target = checked_target(job.impl, job.exec, job.mutant, job.rules)
        scenario = load(job.path)
        seeds = range(scenario.seed, scenario.seed + job.seeds)
        with planted(*target.mutants):
            result = run_seeds(job.path, scenario, seeds, target=target)
    except (BadScenario, BadTarget) as error:
        return _Result("", str(error), None)
    return _Result(tested(target), "\n".join(failures_of(result, target)), result.outcome.skipped)


if __name__ == "__main__":
    print("\n" + json.dumps(_run(_Job(*json.loads(sys.argv[1])))))
