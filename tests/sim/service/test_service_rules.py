"""Each rule fails on a planted bug, in a scenario that the real library passes."""

import re

import pytest

from sim import replay
from sim.judge import judge
from sim.mutant import Edit, edited
from sim.runner import planted, run
from sim.scenario.load import load, loads
from sim.script import trace_of
from sim.service.mutants import MUTANTS
from sim.service.rules import RULES
from sim.service.wording import body_text

BROKEN_BY = {
    "outbox.same-key": ("retry-under-fresh-key", "same-key"),
    "outbox.order": ("newest-goes-first", "offline"),
    "outbox.kept": ("restart-drops-in-flight", "crashes"),
    "outbox.attempts": ("offline-uses-attempts", "offline"),
    "outbox.back-off": ("flat-back-off", "five-attempts"),
    "outbox.refusals": ("discard-while-waiting", "five-attempts"),
    "outbox.drains": ("no-timer-in-flight", "same-key"),
    "custodian.read-only": ("custodian-marks", "custodian"),
    "outsider.learns-nothing": ("outsider-told-it-exists", "refusals"),
    "refusal.grounds": ("anyone-deletes", "refusals"),
    "refusal.changes-nothing": ("refusal-commits", "tombstones-and-bundles"),
    "fetch.marks-nothing": ("fetch-marks-delivered", "fetching-is-not-reading"),
    "store.once": ("key-forgotten", "same-key"),
    "store.faithful": ("tombstone-keeps-body", "tombstones-and-bundles"),
    "store.history": ("page-takes-its-cursor", "offline"),
    "state.advances": ("last-receipt-wins", "five-states"),
    "state.read": ("first-reader-is-enough", "group"),
    "state.delivered": ("handoffs-and-receipts-mix", "delivered-does-not-mix"),
    "state.stamps": ("delivered-restamped", "bulk"),
    "receipt.repeat": ("last-receipt-wins", "five-states"),
    "receipt.recorded": ("read-without-delivered", "straight-to-read"),
    "bulk.singles": ("floor-skips-leftovers", "bulk-cap"),
    "summary.unread": ("unread-uncapped", "unread-cap"),
    "summary.last-read": ("last-read-is-oldest", "bulk"),
    "summary.last-status": ("status-of-first-message", "group"),
    "feed.status": ("event-for-every-receipt", "group"),
    "feed.messages": ("deletion-untold", "tombstones-and-bundles"),
    "feed.cursor": ("feed-skips-one", "bulk"),
    "handoff.owed": ("handoff-without-body", "handoffs"),
    "handoff.completes": ("declined-handoff-dropped", "handoffs"),
}
PAIR = "protocol: service\naccounts: {ada: {}, bo: {}}\nconversations: {c: [ada, bo]}\n"


def test_every_rule_has_a_test_in_which_it_fails():
    assert {rule.id for rule in RULES} == set(BROKEN_BY)


@pytest.mark.parametrize("rule", BROKEN_BY)
def test_a_rule_fails_on_its_mutant_and_holds_without(rule, scenarios_folder):
    mutant, name = BROKEN_BY[rule]
    scenario = load(scenarios_folder / f"service/{name}.yaml")
    with planted(mutant):
        assert run(scenario).incident(rule)
        assert_findings_are_readable(scenario)
    assert run(scenario).ok


def assert_findings_are_readable(scenario):
    trace = trace_of(scenario)
    outcome = judge(scenario, trace)
    _, narrator = replay.story_by_step(outcome, trace)
    assert outcome.violations
    for finding in (each.finding for each in outcome.violations if each.check != "expect"):
        assert finding.expected is finding.seen is None or finding.expected != finding.seen
        assert not re.search(
            r"None|\d{13}|\('|\['", f"{finding.text} {finding.expected or ''} {finding.seen or ''}"
        )
        assert finding.message is None or finding.message in narrator.messages()


def test_every_mutant_names_the_rules_that_catch_it():
    assert all(each.caught_by and set(each.caught_by) <= set(BROKEN_BY) for each in MUTANTS)


@pytest.mark.parametrize("mutant", ["bulk-oldest-first", "page-takes-its-cursor"])
def test_a_finding_about_a_message_within_a_backlog_names_the_backlog(mutant):
    steps = (
        "[backlog: {by: ada, in: c, count: 40, as: m}, bulk: {by: bo, in: c, up_to: m, kind: read}]"
    )
    scenario = loads(f"{PAIR}steps: {steps}")
    with planted(mutant):
        assert_findings_are_readable(scenario)
        assert {each.finding.message for each in run(scenario).violations} == {"m"}


@pytest.mark.parametrize("hidden", ["in_flight", "NOT attempts"])
def test_the_outbox_is_judged_before_and_during_an_attempt(hidden):
    scenario = loads(f"{PAIR}steps: [send: {{by: ada, in: c}}]")
    listing = "messages.service.entries:oldest_first"
    with edited((Edit(listing, "ORDER BY id", f"WHERE NOT ({hidden}) ORDER BY id"),)):
        assert run(scenario).incident("outbox.kept")


def test_a_fetch_that_is_answered_with_another_message_breaks_a_rule():
    steps = "[backlog: {by: ada, in: c, count: 2, as: m}, state: {by: bo, id: m}]"
    fetch = "messages.service.service:Service.message"
    with edited((Edit(fetch, "history.position_of(db, conversation, code)", "0"),)):
        assert run(loads(f"{PAIR}steps: {steps}")).incident("store.faithful")


def test_the_audit_fetches_the_receipts_of_a_whole_page_of_a_backlog():
    scenario = loads(f"{PAIR}steps: [backlog: {{by: ada, in: c, count: 40}}]")
    assert run(scenario).counts["receipt.recorded"] == 36


def test_two_long_bodies_are_shown_where_they_differ():
    one, other = "x" * 5000 + "a", "x" * 5000 + "b"
    assert body_text(one, other).endswith('xa" from character 4,981')
    assert body_text(other, one).endswith('xb" from character 4,981')


def test_the_floor_mutant_shows_only_beyond_the_cap():
    bulk = "bulk: {by: bo, in: c, up_to: m, kind: delivered}"
    steps = f"steps: [backlog: {{by: ada, in: c, count: 5000, as: m}}, {bulk}, {bulk}]"
    with planted("floor-skips-leftovers"):
        assert run(loads(PAIR + steps)).ok


@pytest.mark.parametrize(
    "step",
    [
        "{state: {by: ada, id: m1}, expect: read}",
        "{feed: {by: ada}, expect: [m1, m1]}",
        "{summary: {by: ada, in: c}, expect: {last_message_status: null}}",
        "{bulk: {by: bo, in: c, up_to: m1, kind: read}, expect: {last_read_message_id: null}}",
        "{receipts: {by: ada, id: m1}, expect: {}}",
        "{receipt: {by: ada, id: m1, kind: read}}",
        "{summary: {by: ada, in: c}, refused: busy}",
    ],
)
def test_a_wrong_expectation_is_a_violation(step):
    scenario = loads(f"{PAIR}steps: [send: {{by: ada, in: c, as: m1}}, settle, {step}]")
    [violation] = run(scenario).violations
    assert (violation.check, violation.step) == ("expect", 3)
