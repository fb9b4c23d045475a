import pytest

from sim.judge import judge
from sim.replay import chapters, until
from sim.scenario.load import loads
from sim.script import trace_of

HEAD = "engines: {east: {person: Ada}, west: {person: Bo}}\nsteps:\n"
SEND = "  - send: {by: Ada, to: Bo, as: m}\n"
TEXT = """'{"from":"x","kind":"%s","to":"*","at":1,"body":""}'"""
PLANT = "  - plant: {engine: east, as: m, stamp: %s, text: " + TEXT + "}\n"


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        (SEND, "On west (clock true) it has not arrived."),
        (
            SEND + "  - settle",
            "it arrived from east at 0.010.\n  Bo: gets it, and has not read it.",
        ),
        ("  - partition: [[east]]\n" + SEND, "it found no route at 0.000."),
        (SEND + "  - wait: 8d\n  - list: {by: Bo}", "was removed by Bo's list at 8d"),
        (PLANT % ("+3d", "agent") + "  - settle", "at 0.010, over a day ahead by that clock"),
        (PLANT % ("0", "robot"), "m is no message: its `kind` is missing or of the wrong form."),
    ],
)
def test_why_tells_where_a_file_has_been(steps, words):
    scenario = loads(HEAD + steps)
    trace = until(trace_of(scenario), len(scenario.steps))
    _, narrator = chapters(judge(scenario, trace), trace)
    assert words in "\n".join(narrator.why("m"))
