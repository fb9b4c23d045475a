"""The assumptions and settings of a scenario, for a report's front page."""

from collections.abc import Iterator

from sim.drawing import Setting
from sim.files.explain import clock_text
from sim.files.setup import EngineSetup, Setup
from sim.files.verbs.faults import Clock
from sim.scenario.model import Scenario, expanded
from sim.scenario.values import Drift, Duration

ASSUMPTIONS = (
    "Each engine runs the implementation under test, on a simulated disk and its machine's clock.",
    "The link syncs whole files, each on its own. One of two colliding writes is lost.",
    "A crash can fall between any two file operations. It loses memory, and no finished write.",
    "Every run ends by healing the link, starting each engine that is down, and settling.",
)
LINK_FAULTS = {
    "Transfers half-written": "torn",
    "Conflict copies": "conflict",
    "Removals undone": "restore",
    "Files briefly absent": "gap",
    "Earlier writes winning": "upset",
}


def clock_note(setup: EngineSetup) -> str:
    if setup.machine:
        return f"on {setup.machine}'s machine"
    return clock_text(setup.skew) + (f", drift {setup.drift}" if setup.drift else "")


def settings(scenario: Scenario[Setup]) -> Iterator[Setting]:
    engines = scenario.setup.engines.values()
    verbs = (step.verb for step in expanded(scenario.steps))
    jumps_ms = (abs(verb.jump) for verb in verbs if type(verb) is Clock)
    yield Setting("Engines", len(engines), str(len(engines)))
    for topic, amount in {
        "Clock skew": Duration(max(abs(each.skew) for each in engines)),
        "Clock drift": Drift(max(abs(each.drift) for each in engines)),
        "Clock jumps": Duration(max(jumps_ms, default=0)),
    }.items():
        yield Setting(topic, amount, str(amount) if amount else "none")
