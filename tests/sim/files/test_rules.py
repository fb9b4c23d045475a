"""Each rule fails somewhere: on a planted bug, or on a trace that was tampered with."""

import pytest

from sim.files.rules import RULES
from sim.judge import checks_of, judge
from sim.kernel.traffic import Landed
from sim.runner import planted, run
from sim.scenario.dice import Dice
from sim.scenario.load import load, loads
from sim.scenario.protocol import protocol_named
from sim.script import trace_of

BROKEN_BY = {
    "refusal.grounds": "ambiguous-accepted",
    "refusal.explains": "refusal-lists-nobody",
    "refusal.writes-nothing": "write-then-check",
    "send.file": "repeats-kept",
    "roster.published": "presence-never-refreshed",
    "roster.quiet": "presence-echo",
    "roster.names": "roster-keeps-leavers",
    "rename.reach": "no-reach",
    "rename.sent": "own-by-name-alone",
    "rename.read": "read-anyones",
    "rename.record": "rename-unrecorded",
    "rename.held": "held-at-without-reach",
    "message.load": "load-ignores-window",
    "list.filters": "to-filter-takes-everyone",
    "message.faithful": "future-is-listed",
    "announce.once": "announce-every-landing",
    "announce.baseline": "no-baseline",
    "announce.audience": "sender-is-told",
    "announce.complete": "high-water-stamp",
    "announce.prompt": "no-timer-for-hidden",
    "announce.note": "notes-swapped",
    "receipt.true": "chat-gets-receipts",
    "receipt.never-back": "read-at-is-last-read",
    "receipt.notified": "no-notified-stamp",
    "receipt.first-read": "no-read-stamp",
    "receipt.before-mark": "bare-write-order",
    "receipt.put-back": "bare-receipts",
    "receipt.view": "receipts-cached-for-good",
    "receipt.reaches-sender": "bare-receipts",
    "marks.read": "sent-shows-unread",
    "marks.saved": "throttled-marks",
    "marks.throttle": "no-throttle",
    "chat.visible": "chat-cursor",
    "unread.count": "count-skips-chat",
    "retention.one-clock": "bare-retention",
    "retention.guard": "sweep-orphan-receipts",
    "retention.swept": "receipts-outlive-messages",
    "retention.alone": "every-newcomer-founds",
    "local.private": "marks-sync",
    "history.ignore-first": "bare-ignore-file",
    "history.clean": "no-ignore-file",
    "cache.once": "no-cache",
    "cache.bounded": "unbounded-read",
    "oversize.warning": "warning-every-walk",
    "run.no-exception": "junk-raises",
    "run.ends": "mend-on-sight",
}
TWO = "engines: {east: {person: Ada}, west: {person: Bo}}\n"


def test_every_rule_has_a_test_in_which_it_fails():
    assert {rule.id for rule in RULES} - set(BROKEN_BY) == {"converge.replicas"}


@pytest.mark.parametrize(("rule", "mutant"), BROKEN_BY.items())
def test_a_rule_fails_on_its_mutant_and_holds_without(rule, mutant):
    generated = (protocol_named("files").generate(Dice.seeded(seed)) for seed in range(2000))
    with planted(mutant):
        scenario = next(each for each in generated if run(each).incident(rule))
    assert run(scenario).ok


def test_replicas_that_differ_in_the_end_break_convergence():
    scenario = loads(TWO + "steps: [plant: {engine: east, name: notes.txt, text: hi}]")
    trace = [e for e in trace_of(scenario) if not (type(e) is Landed and "notes" in e.path)]
    assert [each.check for each in judge(scenario, trace).violations] == ["converge.replicas"]


def test_two_digests_that_differ_break_determinism():
    scenario = loads(TWO + "steps: []")
    assert judge(scenario, trace_of(scenario), ("a", "b")).incident("run.deterministic")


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


def test_at_least_twelve_mutants_need_a_rare_order_of_events():
    assert sum(mutant.rare for mutant in protocol_named("files").mutants) >= 12
