import json
import os
from xml.etree import ElementTree

import attrs
import pytest

from sim.fuzz import campaign, workers
from sim.fuzz.batch import Plan
from sim.report.as_json import as_json
from sim.report.cases import cases_of
from sim.report.junit import junit_xml
from sim.report.markdown import summary
from sim.report.overview import overview
from sim.report.run_page import standalone_svg
from sim.report.site import write_site
from sim.result import Counterexample, FuzzResult, MutantResult, MutantsResult
from sim.runner import planted, run
from sim.scenario.load import load, loads
from sim.scenario.protocol import Aim
from sim.target import Target
from tests.sim.report.sample import result_of

HANDOVER = "scenarios/files/rename-handover.yaml"
CLOCK = "scenarios/files/one-wrong-clock.yaml"
QUIET = "engines: {east: {person: Ada}}\nsteps: []"


@pytest.fixture(scope="module")
def mutants():
    outcome = result_of(HANDOVER, mutant="no-reach").scenarios[0].outcome
    found = Counterexample("rename.reach", 0, 1, outcome)
    caught = MutantResult("no-reach", "files", "No reach.", 3, found, outcome.counts)
    survivor = MutantResult("sly", "files", "Nobody notices.", 2000, None)
    return MutantsResult((caught, survivor), "sim mutants")


def failures_in(result):
    tests = ElementTree.fromstring(junit_xml(result).encode()).iter("testcase")
    return {test.get("name"): test.findtext("failure") for test in tests}


def test_junit_has_a_test_for_each_scenario_and_tells_how_to_replay_a_failure():
    chat = "scenarios/files/chat.yaml"
    failures = failures_in(result_of(chat, HANDOVER, mutant="no-reach"))
    assert failures[chat] is None
    assert f"sim replay {HANDOVER} --mutant no-reach --why during" in failures[HANDOVER]


def test_junit_gives_every_suite_and_test_a_time(mutants):
    root = ElementTree.fromstring(junit_xml(mutants).encode())
    timed = [each for each in root.iter() if each.tag.startswith("test")]
    assert [float(each.get("time")) for each in timed] == [0] * 4


def test_a_surviving_mutant_fails_in_every_format(mutants, tmp_path):
    assert failures_in(mutants) == {"no-reach": None, "sly": "Nobody notices.\n"}
    front = write_site(mutants, tmp_path).read_text("utf-8")
    assert "Survived" in front
    assert front.index("sly") < front.index('href="mutant-no-reach.html"')
    assert "Survived: `sly`." in (tmp_path / "summary.md").read_text("utf-8")
    assert json.loads((tmp_path / "results.json").read_bytes()) == as_json(mutants)


def test_a_mutants_page_is_drawn_with_the_mutant_planted(mutants, tmp_path):
    write_site(mutants, tmp_path)
    assert 'class="alert violation"' in (tmp_path / "mutant-no-reach.html").read_text("utf-8")
    with planted("no-reach"):
        assert run(load(tmp_path / "mutant-no-reach.yaml")).incident("rename.reach")


def test_a_fuzz_report_has_a_page_for_each_shrunk_hazard(tmp_path):
    with workers.local(1) as running:
        result = campaign.fuzz(
            Plan("files", 0), running, runs=40, hazards=["announce.landed-while-down"]
        )
    front = write_site(result, tmp_path).read_text("utf-8")
    assert 'href="hazard-announce-landed-while-down.html"' in front
    assert "Over the 40 generated scenarios" in front
    assert result.command in front
    assert failures_in(result)["rename.reach"] is None


def test_hostile_text_stays_text_in_xml_and_svg(hostile):
    (failure,) = failures_in(hostile).values()
    assert "<script>alert(6)</script>" in failure
    svg = ElementTree.fromstring(standalone_svg(cases_of(hostile)[0]))
    assert not [each for each in svg.iter() if each.tag.endswith(("script", "}b", "}i"))]
    assert "<script>alert(1)</script> ]]> \\x1b[31m \\u202e" in "".join(svg.itertext())


def test_hostile_text_cannot_leave_its_code_block_in_markdown(hostile):
    before, inside, after = summary(overview(hostile)).split("````")
    assert "```<script>" in inside
    assert "\n#" not in inside
    assert "<" not in before + after


def test_scenarios_with_one_file_name_get_a_page_each(result_from):
    result = result_from(dict.fromkeys(["a/index.yaml", "b/INDEX.yaml", "index-2.yaml"], QUIET))
    pages = [case.page for case in cases_of(result)]
    assert pages == ["run-index.html", "run-index-2.html", "run-index-2-2.html"]


def test_the_front_page_gives_the_least_and_the_most_that_was_assumed():
    (coverage,) = overview(result_of(CLOCK, "scenarios/files/partition.yaml")).coverage
    wanted = {"Engines": "2 to 3", "Clock skew": "up to 450ms", "Link delay": "10ms to 900ms"}
    assert wanted.items() <= coverage.assumed.settings.items()


def test_the_same_results_give_the_same_bytes_in_another_process(sim, tmp_path, scenarios_folder):
    paths = [scenarios_folder / "files" / f"{name}.yaml" for name in ("partition", "retention")]
    for name in ("1", "2"):
        options = ["--report", name, "--junit", f"{name}/junit.xml"]
        done = sim("run", *paths, *options, env=os.environ | {"PYTHONHASHSEED": name})
        assert done.stdout.endswith(f"Report: {name}/index.html\n"), done.stderr
    one, two = ({p.name: p.read_bytes() for p in (tmp_path / n).iterdir()} for n in ("1", "2"))
    assert one == two
    assert not any(str(tmp_path).encode() in data for data in one.values())


def test_a_file_in_the_way_is_bad_input(sim, tmp_path):
    (tmp_path / "quiet.yaml").write_text(QUIET)
    done = sim("run", "quiet.yaml", "--junit", "quiet.yaml")
    assert (done.returncode, (tmp_path / "quiet.yaml").read_text()) == (2, QUIET)
    assert "did not write this" in done.stderr


def test_a_report_keeps_the_scenario_that_it_was_asked_to_run(sim_here, mutants, tmp_path):
    write_site(mutants, tmp_path / "out")
    done = sim_here("run", "out/mutant-no-reach.yaml", "--report", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    assert [path.suffix for path in tmp_path.glob("out/mutant-*")] == [".yaml"]


def test_a_mutants_report_speaks_of_the_generated_runs_and_names_each_catch(mutants):
    view = overview(mutants)
    (coverage,) = view.coverage
    assert coverage.assumed.settings["Engines"] == str(
        len(Plan("files", 0).scenario(0).setup.engines)
    )
    assert "the 1 generated scenario that caught a mutant" in coverage.assumed.basis
    assert "| `no-reach` | `rename.reach` |" in summary(view)


def test_an_aimed_fuzz_reports_the_settings_of_the_scenarios_that_it_ran():
    engines = ", ".join(f"e{number}: {{person: Ada}}" for number in range(7))
    aim = Aim(start=loads(f"engines: {{{engines}}}\nsteps: []"))
    [coverage] = overview(
        campaign.fuzz(Plan("files", 0, aim=aim), workers.IN_PROCESS, runs=1)
    ).coverage
    assert coverage.assumed.settings["Engines"] == "7"


def test_a_fuzz_report_replays_its_own_copy_of_a_failure(mutants, tmp_path):
    found = attrs.evolve(mutants.mutants[0].counterexample, path="elsewhere/saved.yaml")
    counts = found.outcome.counts
    result = FuzzResult(
        "files",
        0,
        1,
        1,
        counts,
        0,
        (found.check,),
        (found,),
        (),
        Target(mutants=("no-reach",)),
        False,
        False,
    )
    write_site(result, tmp_path)
    assert (tmp_path / "failure-rename-reach.yaml").exists()
    for name in ("index.html", "failure-rename-reach.html", "summary.md"):
        text = (tmp_path / name).read_text("utf-8")
        assert "sim replay failure-rename-reach.yaml" in text
        assert "elsewhere" not in text


@pytest.mark.parametrize(
    ("path", "shown"), [(CLOCK, True), ("scenarios/service/group.yaml", False)]
)
def test_what_concerns_only_files_is_shown_only_for_files(path, shown, tmp_path):
    write_site(result_of(path), tmp_path)
    pages = "".join(page.read_text("utf-8") for page in tmp_path.glob("*.html"))
    assert "Transfers lost" in pages
    for words in ("Conflict copies", ">Hazards<", "the first line is the device"):
        assert (words in pages) == shown
