"""The docs name only what exists, leave nothing out, and their commands run."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from sim.judge import checks_of
from sim.scenario.load import loads
from sim.scenario.model import COMMON_VERBS
from sim.scenario.protocol import protocol_named
from sim.testing import run

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / name).read_text()


def blocks(name, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page(name), re.S | re.M)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_every_link_leads_somewhere(path):
    for target, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]+))?\)", path.read_text()):
        file = path.parent / target if target else path
        assert file.exists(), target
        headings = re.findall(r"^#+ (.*)", file.read_text(), re.M) if anchor else []
        slugs = [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
        assert not anchor or anchor in slugs, anchor


def test_the_coverage_table_has_every_rule_and_hazard_and_names_real_files():
    text = page("docs/coverage.md")
    for check in checks_of("files"):
        if check.kind in ("rule", "hazard") and check.id != "expect":
            assert f"`{check.id}`" in text
        assert check.kind != "hazard" or check.sentence in text
    for name in re.findall(r"`([\w/-]+\.(?:yaml|py))`", text):
        assert (ROOT / ("scenarios" if name.endswith("yaml") else "tests/messages") / name).exists()


@pytest.mark.parametrize(
    ("protocol", "name"), [("files", "docs/scenarios.md"), ("service", "docs/scenarios-service.md")]
)
def test_the_reference_has_every_verb(protocol, name):
    text = page(name) + page("docs/scenarios.md")
    for verb in (*COMMON_VERBS, *protocol_named(protocol).verbs):
        assert re.search(f"`{verb.word}[:`]", text), verb.word


@pytest.mark.parametrize("name", ["README.md", "docs/scenarios.md"])
def test_the_scenario_on_a_page_passes(name):
    assert run(loads(blocks(name, "yaml")[0])).ok


def test_the_tutorial_runs_as_written(tmp_path):
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    script = "".join(blocks("docs/tutorial.md", "sh"))
    done = subprocess.run(
        ["sh", "-ec", script], cwd=tmp_path, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("exit 1") == 2
    assert done.stdout.startswith("ok    handover.yaml  (2 distinct orders)\n")
    assert "handover.yaml:12  rename.reach" in done.stdout
    assert (tmp_path / "report/index.html").exists()
