import pytest

from sim.judge import judge
from sim.replay import story_by_step, until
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
        (PLANT % ("0", "robot"), "m is not a message: its `kind` is missing or of the wrong form."),
    ],
)
def test_why_tells_where_a_file_has_been(steps, words):
    scenario = loads(HEAD + steps)
    trace = until(trace_of(scenario), len(scenario.steps))
    _, narrator = story_by_step(judge(scenario, trace), trace)
    assert words in "\n".join(narrator.why("m"))


def why(steps, name="m", head=HEAD):
    scenario = loads(head + steps)
    trace = until(trace_of(scenario), len(scenario.steps))
    return list(story_by_step(judge(scenario, trace), trace)[1].why(name))


@pytest.mark.parametrize(
    ("steps", "answer"),
    [
        (SEND + "  - settle", "m reached Bo on west."),
        (SEND, "m reached nobody. It cannot be seen now by Bo on west."),
        (
            "  - join: {agent: a, engine: west, name: scout}\n  - settle\n  - partition: [[east]]\n"
            "  - rename: {who: a, name: ranger}\n  - wait: 5s\n"
            "  - send: {by: Ada, to: scout, as: m}\n  - heal\n  - settle",
            "m reached nobody. It was meant for a on west.",
        ),
        (
            "  - {send: {by: Ada, to: nobody, as: m}, refused: unknown-name}",
            "m is not a message: no such file was ever written.",
        ),
        (
            "  - plant: {engine: east, as: m, name: a.txt, text: x}",
            "m is not a message: its file name is not an id.",
        ),
    ],
)
def test_why_leads_with_the_answer(steps, answer):
    assert why(steps)[0] == answer


JOIN = "  - join: {agent: a, engine: west, name: scout}\n  - settle\n"
TO_SCOUT = "  - send: {by: Ada, to: scout, as: m}\n  - settle\n"


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        (JOIN + TO_SCOUT + "  - notices: {by: a}", "Notice handed over at 0.030."),
        (JOIN + TO_SCOUT + "  - crash: west", "Notice lost in the crash at 0.030."),
        (JOIN + TO_SCOUT + "  - leave: a", "Notice dropped as it left at 0.030."),
        (JOIN + "  - crash: west\n" + TO_SCOUT + "  - start: west", "so was not announced"),
    ],
)
def test_why_tells_what_became_of_a_notice(steps, words):
    assert words in "\n".join(why(steps))


def test_a_label_that_is_given_again_points_to_the_earlier_file():
    (line,) = (each for each in why(SEND * 2) if each.startswith("Earlier files"))
    earlier = line.removesuffix(".").split()[-1]
    assert why(SEND * 2, earlier)[0].startswith(f"{earlier} reached")
