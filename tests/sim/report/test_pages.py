"""No page says what is not so."""

import re

import attrs
import pytest

from sim.checks import Finding
from sim.cli import main
from sim.fuzz import campaign
from sim.fuzz.batch import Plan
from sim.fuzz.hunt import hunt
from sim.fuzz.workers import IN_PROCESS
from sim.report.cases import cases_of
from sim.report.junit import junit_xml
from sim.report.listing import listing
from sim.report.site import write_site
from sim.report.wording import rounded, sentences
from sim.result import Incident, MutantsResult
from sim.runner import all_mutants, run
from sim.target import Target
from tests.sim.report.pages import cards_on, commands_on, faults_in, text_of
from tests.sim.report.sample import ROOT

ONE = "engines: {east: {person: Ada}}\n"


def front_page(result, folder):
    return write_site(result, folder).read_text("utf-8")


def heading(page):
    return text_of(re.search("<h1>(.*?)</h1>", page)[1])


def headlines(page):
    found = re.findall(r'-rules">([^<]*)</a> <span class="word">(.*?)<', page)
    return dict(found)


@pytest.mark.parametrize("name", all_mutants())
def test_a_mutant_is_caught_by_a_short_scenario_that_passes_without_it_and_its_page_is_true(
    name, tmp_path
):
    result = hunt(name, 0)
    assert result.status == "caught", result.reason
    found = result.counterexample
    assert found.steps <= 20
    assert run(found.outcome.scenario).ok
    write_site(MutantsResult([result], "sim mutants"), tmp_path)
    findings = (each.finding for each in found.outcome.violations)
    alike = [f"both {each.seen}" for each in findings if each.seen and each.seen == each.expected]
    assert alike + faults_in(tmp_path) == []


def test_every_page_of_the_shipped_scenarios_is_true(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert main(["run", "scenarios", "--report", str(tmp_path)]) == 0
    assert faults_in(tmp_path, ROOT) == []
    verdicts = headlines((tmp_path / "index.html").read_text("utf-8"))
    assert [verdicts[each] for each in ("Announce once", "Renames", "Receipts")] == ["Held"] * 3


def test_a_hazards_page_opens_with_that_hazard_and_breaks_no_rule(tmp_path):
    assert main(["fuzz", "--runs", "200", "--jobs", "1", "--report", str(tmp_path)]) == 0
    front = (tmp_path / "index.html").read_text("utf-8")
    examples = re.findall(r'card hazard">\s*<h3>(\S+).*?href="(.*?)"', front, re.S)
    assert len(examples) > 3
    for hazard, link in examples:
        page = (tmp_path / link).read_text("utf-8")
        assert next(iter(cards_on(page))) == hazard.replace(".", "-")
        assert 'class="card bad"' not in page
    assert faults_in(tmp_path) == []
    assert not re.search(r"\d+d\d+h\d+m", front)


def test_the_rules_table_credits_each_mutant_to_the_rule_in_the_mutants_table(tmp_path):
    results = [hunt(name, 0) for name in ("no-reach", "no-throttle", "current-name-only")]
    front = front_page(MutantsResult(results, "sim mutants"), tmp_path)
    rows = re.findall(r'<tr><td class="id"><code>(.*?)</code>(.*?)</tr>', front, re.S)
    credited = {name: rule for rule, row in rows for name in re.findall(r'html">(.*?)</a>', row)}
    assert credited == {each.name: each.counterexample.check for each in results}
    assert "hazard" not in text_of(front[front.index("<main>") :]).lower()


def test_a_missed_mutant_and_an_interrupted_run_are_not_passes(tmp_path):
    clean = campaign.fuzz(Plan("files", 0), IN_PROCESS, runs=2)
    assert heading(front_page(clean, tmp_path)).startswith("Passed")
    for words, result in {
        "The planted bug was not caught": attrs.evolve(clean, target=Target(mutants=("no-reach",))),
        "Interrupted": attrs.evolve(clean, interrupted=True),
    }.items():
        front = front_page(result, tmp_path)
        assert heading(front).startswith(f"Inconclusive: {words}")
        assert not re.search(r'Passed|class="[^"]*good', front)
        assert (tmp_path / "summary.md").read_text("utf-8").startswith("### Inconclusive")
        assert f'<skipped message="{words}' in junit_xml(result)


def test_a_group_that_had_nothing_to_judge_did_not_hold(result_from, tmp_path):
    front = front_page(result_from({"a.yaml": ONE + "steps: []"}), tmp_path)
    assert headlines(front)["Receipts"] == "Not tested"
    assert all(f"<dfn>{word}</dfn>" in front for word in ("engine", "fault", "situation"))
    assert "driftpost&#39;s library" in front


def test_failures_are_grouped_by_scenario_with_the_seeds_that_failed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    steps = "[{send: {by: Ada, to: Bo, as: m}}, {wait: 1s}, {list: {by: Bo}, expect: [m]}]"
    (tmp_path / "a.yaml").write_text(
        "engines: {e: {person: Ada}, w: {person: Bo}}\nlink: {delay: 0..2s}\nsteps: " + steps
    )
    assert main(["run", "a.yaml", "--seeds", "20", "--report", "out"]) == 1
    front = (tmp_path / "out/index.html").read_text("utf-8")
    [failed] = re.findall(r"(\d+) of 20 seeds failed", front)
    assert 3 < int(failed) < 17
    assert front.count('class="card bad failure"') == 1


@pytest.mark.parametrize("label", ["two words", "-x", "it's", "\\e[31m", "m" * 300])
def test_a_printed_replay_runs_whatever_the_label_and_the_path(label, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "-a b.yaml").write_text(
        f'{ONE}steps:\n  - send: {{by: Ada, to: Ada, as: "{label}"}}\n'
        "  - {list: {by: Ada, sent: true}, expect: []}"
    )
    assert main(["run", "./-a b.yaml", "--report", "out"]) == 1
    assert "--why" in commands_on((tmp_path / "out/index.html").read_text("utf-8"))[1]
    assert faults_in(tmp_path / "out", tmp_path) == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_page_shows_the_users_own_file_with_the_failing_step_marked(tmp_path, encoding):
    text = f"# mine\n\n{ONE}steps:\n  - settle\n  - unread_count: {{by: Ada}}\n    expect: 1\n"
    (tmp_path / "a.yaml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert main(["run", str(tmp_path / "a.yaml"), "--report", str(tmp_path / "out")]) == 1
    page = (tmp_path / "out/run-a.html").read_text("utf-8")
    assert 'id="line-1"># mine</li>' in page
    assert re.findall(r'id="line-(\d+)" class="marked bad"', page) == ["6", "7"]
    assert "a.yaml:6<" in page


def test_a_long_file_keeps_its_failing_line(result_from):
    filler = "  - settle\n" * 1000
    text = f"{ONE}steps:\n{filler}  - {{unread_count: {{by: Ada}}, expect: 1}}\n{filler}"
    lines = listing(cases_of(result_from({"a.yaml": text}))[0])
    assert [line.number for line in lines if line.tone] == [1003]
    assert len(lines) < 500


def test_expected_and_seen_are_shown_only_if_they_differ():
    same, other = (Finding("Wrong.", expected="a", seen=seen) for seen in "ab")
    assert sentences(Incident("rule", 1, 1, 0, same)) == ["Wrong."]
    assert sentences(Incident("rule", 1, 1, 0, other))[1:] == ["expected: a", "seen:     b"]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("up to 8d23h59m55s1ms", "up to about 9d"),
        ("clock -1h30m2s", "clock about -1h30m"),
        ("7d1ms and 1m30s", "7d1ms and 1m30s"),
    ],
)
def test_a_duration_of_many_units_is_rounded(text, shown):
    assert rounded(text) == shown
