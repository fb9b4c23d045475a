"""Each rule fails somewhere: on a planted bug, or on a trace that was tampered with.

`tests/sim/report/test_pages.py` shows that each mutant breaks one of the rules that it names.
"""

import pytest

from sim.files import spec
from sim.files.mutants import MUTANTS
from sim.judge import checks_of, compare_runs, judge
from sim.kernel.traffic import Landed
from sim.mutant import Edit, edited
from sim.runner import planted, run
from sim.scenario.events import Stepped
from sim.scenario.load import load, loads
from sim.script import trace_of

TWO = "engines: {east: {person: Ada}, west: {person: Bo}}\n"
RULES = {check.id: check for check in checks_of("files") if check.kind == "rule"}

# Rules that no mutant names alone, each with a mutant and the steps in which it breaks the rule.
BROKEN_BY = {
    "roster.resolve": ("repeats-kept", "resolve: {by: Ada, to: [Bo, Bo]}"),
    "history.ignore-file": ("no-ignore-file", "post: {by: Ada}"),
    "history.clean": ("no-ignore-file", "commit: east"),
}
TESTED_BELOW = {"converge.replicas", "run.deterministic", "run.no-exception", "expect"}

REGRESSIONS = {
    "absent-is-not-forgotten": "absent-is-forgotten",
    "clock-steps-back": "own-needs-a-period",
    "crashed-rename-reopens-old-name": "record-before-roster",
    "first-sync-on-a-wrong-clock": "every-newcomer-founds",
    "forged-conflict-copy": "conflict-waits-for-ever",
    "joined-on-a-fast-clock": "stamp-before-name",
    "left-before-it-landed": "leaver-may-have-it",
    "long-slug": "long-slug-is-a-copy",
    "name-given-up": "lost-in-silence",
    "name-starts-days-ahead": "stamp-days-ahead",
    "namesakes": "namesakes-are-one",
    "one-machine-two-engines": "one-machine-two-clocks",
    "person-renamed-on-a-slow-clock": "lost-in-silence",
    "person-renamed-on-one-device": "person-named-per-device",
    "person-renamed-twice": "unread-name-unrecorded",
    "read-then-renamed": "read-then-undelivered",
    "read-under-another-devices-name": "read-elsewhere-then-undelivered",
    "receipt-absent-while-replaced": "mend-on-sight",
    "receipts-that-are-excluded": "host-stamps-posts",
    "renamed-back-after-return": "rename-back-skipped",
    "reply-from-a-slow-clock": "reply-sorted-by-stamp",
    "slow-sender": "stamp-before-name",
}


def test_every_rule_is_made_to_fail_somewhere():
    named_alone = {each.caught_by[0] for each in MUTANTS if len(each.caught_by) == 1}
    assert named_alone | BROKEN_BY.keys() | TESTED_BELOW == RULES.keys()


def test_every_mutant_names_real_rules_and_every_promise_has_a_mutant():
    sources = {RULES[rule].source for each in MUTANTS for rule in each.caught_by}
    assert sources >= {spec.promise(number) for number in range(1, 9)}


def test_every_rule_and_hazard_says_where_it_comes_from():
    assert all(each.source for each in checks_of("files") if each.kind in ("rule", "hazard"))


@pytest.mark.parametrize("rule", BROKEN_BY)
def test_a_rule_fails_on_its_mutant_and_holds_without(rule):
    mutant, step = BROKEN_BY[rule]
    scenario = loads(f"{TWO}steps: [{step}]")
    with planted(mutant):
        assert run(scenario).incident(rule)
    assert run(scenario).ok


@pytest.mark.parametrize(("name", "mutant"), REGRESSIONS.items())
def test_a_regression_scenario_fails_when_its_fault_is_put_back(name, mutant, scenarios_folder):
    with planted(mutant):
        outcome = run(load(scenarios_folder / f"regressions/{name}.yaml"))
    assert outcome.violations
    assert not outcome.incident("run.no-exception")


@pytest.mark.parametrize(
    "edit",
    [
        Edit("messages.folder:Folder.get", "except ValueError", "except UnicodeError"),
        Edit("messages.engine:Engine.__init__", "self.name =", "check_name(''); self.name ="),
        Edit("messages.handle:Handle.__init__", "self.me = me", "pass"),
    ],
    ids=["raises", "refuses to start", "lacks a name"],
)
def test_a_library_that_raises_or_will_not_start_breaks_a_rule(edit):
    with edited((edit,)):
        outcome = run(loads(TWO + "steps: [plant: {engine: east, text: '{'}, list: {by: Ada}]"))
    assert outcome.incident("run.no-exception")


def test_replicas_that_differ_in_the_end_break_convergence():
    scenario = loads(TWO + "steps: [plant: {engine: east, name: notes.txt, text: hi}]")
    trace = [e for e in trace_of(scenario) if not (type(e) is Landed and "notes" in e.path)]
    assert [each.check for each in judge(scenario, trace).violations] == ["converge.replicas"]


def test_two_runs_that_differ_break_determinism_at_the_first_difference():
    one, other = (
        loads(TWO + f"steps: [settle, post: {{by: Ada, body: {body}}}]") for body in ("hi", "ho")
    )
    trace = trace_of(one)
    second = [a if type(a) is Stepped else b for a, b in zip(trace, trace_of(other), strict=True)]
    [found] = judge(one, trace, compare_runs(one, trace, second)).violations
    assert (found.check, found.step) == ("run.deterministic", 2)
    _, first, second, _ = found.finding.text.splitlines()
    assert ('"hi"' in first, '"ho"' in second) == (True, True)


@pytest.mark.parametrize(
    "step",
    [
        "{list: {by: Bo}, expect: []}",
        "{list: {by: Bo}, expect: [m1, m1]}",
        "{receipts: {by: Ada, id: m1}, expect: {}}",
        "{unread_count: {by: Bo}, expect: 1}",
        "{send: {by: Ada, to: Cy}}",
        "{send: {by: Ada, to: Bo}, refused: unknown-name}",
        "{send: {by: Ada, to: Cy}, refused: too-large}",
    ],
)
def test_a_wrong_expectation_is_a_violation(step):
    before = "send: {by: Ada, to: Bo, as: m1}, settle, read: {by: Bo, id: m1}, settle"
    [violation] = run(loads(f"{TWO}steps: [{before}, {step}]")).violations
    assert (violation.check, violation.step) == ("expect", 5)


def test_a_hazard_that_is_promised_and_not_met_is_a_violation():
    assert run(loads(TWO + "shows: [roster.stale]\nsteps: []")).incident("expect")


def test_every_hazard_has_a_scenario_that_shows_it(scenarios_folder):
    shown = {each for path in scenarios_folder.glob("hazards/*") for each in load(path).shows}
    assert shown == {check.id for check in checks_of("files") if check.kind == "hazard"}


def test_a_quiet_world_meets_no_hazard(scenarios_folder):
    assert run(load(scenarios_folder / "files/receipts.yaml")).hazards == ()


def test_a_duplicate_on_a_link_of_fixed_delay_is_a_landing_of_its_own():
    steps = "steps: [join: {agent: a, engine: west, name: A}, settle, send: {by: Ada, to: A}]"
    with planted("announce-every-landing"):
        outcome = run(loads(TWO + "link: {duplicate: 100%}\n" + steps))
    assert outcome.incident("announce.once")
