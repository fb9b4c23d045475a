from sim.runner import run
from sim.scenario.load import loads
from sim.scenario.model import expanded
from sim.scenario.save import dumps
from sim.scenario.shrink import shrink
from sim.scenario.values import DAY

NOISY = """
seed: 77
engines:
  east: {person: Ada, skew: +300ms}
  west: {person: Bo}
link: {delay: 20ms..80ms, loss: 10%}
steps:
  - join: {agent: b, engine: west, name: smith}
  - repeat: {times: 3, steps: [post: {by: Bo}]}
  - send: {by: Ada, to: Ada, body: unneeded, as: m1}
  - crash: west
  - start: west
  - wait: 9d 3h 7ms
  - list: {by: Ada, with_body: true, sent: true}
  - leave: b
"""


def test_steps_engines_faults_and_durations_are_all_cut_down():
    def shows(scenario):
        """A send is accepted, and eight days pass."""
        steps = list(expanded(scenario.steps))
        waited_ms = sum(step.verb.time for step in steps if step.verb.word == "wait")
        sent = any(step.verb.word == "send" for step in steps)
        return sent and waited_ms >= 8 * DAY and run(scenario).ok

    noisy = NOISY.replace("to: Ada", "to: smith").replace("  - repeat", "  - settle\n  - repeat")
    small = shrink(loads(noisy), shows)
    assert shows(small)
    assert "link" not in dumps(small)
    assert "skew" not in dumps(small)
    assert [step.verb.word for step in small.steps] == ["join", "settle", "send", "wait"]
    assert str(small.steps[-1].verb.time) == "8d"


def test_the_steps_about_one_message_are_found_in_few_runs():
    noise = "  - post: {by: Bo}\n  - list: {by: Bo}\n" * 20
    head = "engines: {east: {person: Ada}, west: {person: Bo}}\nsteps:\n"
    send, read = "  - send: {by: Ada, to: Ada, as: m}\n", "  - read: {by: Ada, id: m}\n"
    tried = []

    def shows(scenario):
        tried.append(scenario)
        return "read:" in dumps(scenario)

    small = shrink(loads(head + noise + send + noise + read), shows, in_last_step=True, about="m")
    assert [step.verb.word for step in small.steps] == ["send", "read"]
    assert len(tried) <= 5


def test_an_odd_name_stays_only_if_it_is_needed():
    scenario = loads("""
engines: {east: {person: Ada}}
steps:
  - join: {agent: A/1, engine: east, name: José}
  - send: {by: A/1, to: [José]}
""")
    small = dumps(shrink(scenario, lambda s: "send:" in dumps(s) and "to: [José" in dumps(s)))
    assert ("A/1" in small, "by: agent1" in small, "name: José" in small) == (False, True, True)


def test_an_engine_that_nothing_needs_is_dropped():
    small = shrink(loads(NOISY), lambda s: "by: Ada" in dumps(s))
    assert (list(small.setup.engines), len(small.steps), small.seed) == (["east"], 1, 0)
