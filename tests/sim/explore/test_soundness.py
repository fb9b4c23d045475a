"""The reduced search comes to everything that the naive one does."""

import attrs
import pytest

from sim.explore.search import plan_for
from sim.files.places import place_of
from sim.files.port.driftpost import Driftpost
from sim.files.schedules import FilesChooser
from sim.scenario.load import loads
from sim.target import DRIFTPOST, Target
from tests.sim.explore.small import generated, outcomes

TWO = "engines: {east: {person: Ada}, west: {person: Bo}}\n"
SEND_AND_LIST = f"""{TWO}steps:
  - send: {{by: Ada, to: Bo, as: m}}
  - list: {{by: Ada}}
"""


def both(text, faults, target=DRIFTPOST):
    """The outcomes and the broken rules of the reduced search, and of the naive one."""
    plan = plan_for(loads(text), target)
    return outcomes(plan, faults)[:2], outcomes(attrs.evolve(plan, reduce=False), faults)[:2]


@pytest.mark.parametrize(
    ("protocol", "seed", "steps", "faults"),
    [
        *(("files", seed, 3, 0) for seed in (0, 1, 3, 4, 8, 9, 10, 13, 14, 15, 21, 23)),
        *(("service", seed, 3, 0) for seed in (3, 7, 8, 9, 10, 11)),
        *(("files", 0, 1, 1), ("files", 7, 1, 1), ("service", 1, 1, 1)),
    ],
)
def test_on_a_generated_scenario(protocol, seed, steps, faults):
    reduced, naive = both(generated(protocol, seed, steps), faults)
    assert reduced == naive


def test_a_fault_before_a_settle_is_not_one_after_it_even_if_no_time_passes():
    steps = "[wait: 2h, settle, who: {by: Ada}]"
    reduced, naive = both(f"{TWO}link: {{delay: 0ms}}\nsteps: {steps}", 1)
    assert reduced == naive


def test_a_planted_bug_breaks_the_same_rules():
    text = f"{TWO}steps: [post: {{by: Ada}}, wait: 1s, post: {{by: Ada}}, chat: {{by: Bo}}"
    reduced, naive = both(f"{text}, settle, chat: {{by: Bo}}]", 0, Target(mutants=("chat-cursor",)))
    assert reduced == naive
    assert "chat.visible" in reduced[1]


class Scribbler(Driftpost):
    """It writes one shared file when it lists, and when a message lands."""

    def __call__(self, request):
        has_landed = any(place_of(path).area == "messages" for path in self._host.changed)
        if has_landed or request.method == "list":
            self._host.write("agents/messages/last", request.method.encode())
        return super().__call__(request)


def test_two_writes_to_one_file_do_not_commute(monkeypatch):
    target = Target(impl=f"{__name__}:Scribbler")
    reduced, naive = both(SEND_AND_LIST, 0, target)
    assert reduced == naive
    monkeypatch.setattr(FilesChooser, "tied", lambda _: ())
    reduced, naive = both(SEND_AND_LIST, 0, target)
    assert reduced[0] < naive[0]
