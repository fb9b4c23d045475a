"""Steps and fields that aim a scenario at one order or one fault."""

import pytest

from sim.runner import run, run_seeds
from sim.scenario.load import loads
from sim.scenario.model import BadScenario
from sim.scenario.save import dumps

FILES = "engines: {east: {person: Ada}, west: {person: Bo}, north: {person: Cy}}\n"
SERVICE = "protocol: service\naccounts: {ada: {}, bo: {}}\nconversations: {c: [ada, bo]}\n"

HOLDING = {
    "one file lands, torn and then whole and again": FILES
    + """link: {manual: true}
fires: [link.torn, link.duplicate, link.reorder]
steps:
  - join: {agent: b, engine: west, name: smith}
  - land: {presence: west, to: east}
  - send: {by: Ada, to: smith, as: m1}
  - wait: 1m
  - send: {by: Ada, to: smith, as: m2}
  - land: {id: m2, to: west}
  - tear: {id: m1, to: west}
  - list: {by: b}
    expect: [m2]
  - land: {id: m1, to: west}
  - land: {id: m1, to: west}
    expect: false
  - duplicate: {receipt: m1, to: east}
    expect: false
  - land: {receipt: m1, from: west, to: east}
  - duplicate: {receipt: m1, to: east}
    expect: true
  - receipts: {by: Ada, id: m1}
    expect: {smith: [notified]}
  - receipts: {by: Ada, id: m2}
    expect: {}
  - list: {by: b}
    expect_order: [m1, m2]
""",
    "a crash falls before a write that a landing causes": FILES
    + """fires: [engine.crash-in-call]
steps:
  - join: {agent: b, engine: west, name: smith}
  - settle
  - send: {by: Ada, to: smith, as: m1}
  - crash_and_start: {engine: west, before_write: 1}
  - settle
  - notices: {by: b}
    expect: []
  - list: {by: b}
    expect: [m1]
""",
    "one direction is slow": FILES
    + """link: {from: east, to: west, delay: 1m}
steps:
  - post: {by: Ada, as: p1}
  - post: {by: Bo, as: p2}
  - wait: 1s
  - files: west
    expect: [p2]
  - files: east
    expect: [p1, p2]
  - files: north
    expect: [p1, p2]
""",
    "one hold of two is released": FILES
    + """steps:
  - send: {by: Ada, to: Bo, as: m1}
  - send: {by: Ada, to: Bo, as: m2}
  - hold: {id: m1, to: west}
  - hold: {id: m2, to: west}
  - settle
  - release: {id: m2, to: west}
  - settle
  - list: {by: Bo}
    expect: [m2]
""",
    "a manual link relays round a cut": FILES
    + """link: {manual: true}
steps:
  - send: {by: Ada, to: Bo, as: m1}
  - cut: {from: east, to: west}
  - land: {id: m1, to: west}
    expect: false
  - settle
  - list: {by: Bo}
    expect: [m1]
""",
    "the service stores a send whose answers are all lost": SERVICE
    + """link: {from: service, to: ada, loss: 100%}
steps:
  - send: {by: ada, in: c, as: m1}
  - wait: 1s
  - history: {by: bo, in: c}
    expect: [m1]
  - state: {by: ada, id: m1}
    expect: waiting
""",
    "one packet arrives, and arrives again": SERVICE
    + """link: {manual: true}
steps:
  - send: {by: ada, in: c, as: m1}
  - history: {by: bo, in: c}
    expect: []
  - land: {id: m1, to: service}
  - crash_and_start: ada
  - duplicate: {id: m1, to: service}
    expect: true
  - history: {by: bo, in: c}
    expect: [m1]
""",
}
TWO_SENDS = """steps:
  - send: {by: Ada, to: Bo, as: m1}
  - wait: 1ms
  - send: {by: Ada, to: Bo, as: m2}
  - settle
"""


@pytest.mark.parametrize("name", HOLDING)
def test_a_scenario_gets_the_schedule_that_it_spells_out(name):
    scenario = loads(HOLDING[name])
    assert run(scenario).violations == ()
    assert loads(dumps(scenario)) == scenario


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"{TWO_SENDS}  - list: {{by: Bo}}\n    expect_order: [m2, m1]", "another order"),
        (f"fires: [link.torn]\n{TWO_SENDS}", "link.torn did not fire"),
    ],
)
def test_another_order_and_a_fault_that_did_not_fire_fail(text, words):
    [violation] = run(loads(FILES + text)).violations
    assert words in violation.finding.text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("link: {from: eats}\nsteps: []", '2: unknown engine "eats"'),
        ("steps:\n  - link: {from: east, to: east}", "3: .* must differ"),
        ("fires: [link.tron]\nsteps: []", 'Did you mean "link.torn"'),
        (
            "steps:\n  - unread_count: {by: Bo}\n    expect_order: 1",
            "4: unread_count gives no list",
        ),
        ("steps:\n  - land: {to: west, receipt: m1}", 'unknown label "m1"'),
        ("steps:\n  - land: {to: west, nth: 0}", "counted from 1"),
    ],
)
def test_a_mistake_is_told_by_line(text, words):
    with pytest.raises(BadScenario, match=words):
        loads(FILES + text)


@pytest.mark.parametrize(("link", "orders"), [("{}", 1), ("{to: west, delay: 1ms..1s}", 2)])
def test_seeds_count_distinct_orders(link, orders):
    assert run_seeds("", loads(f"{FILES}link: {link}\n{TWO_SENDS}"), range(12)).orders == orders
