import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sim.scenario.dice import Dice
from sim.scenario.load import load, loads
from sim.scenario.protocol import PROTOCOLS, Aim, protocol_named
from sim.scenario.save import dumps


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_generated_scenario_loads_back_as_itself(protocol):
    for seed in range(150):
        scenario = protocol_named(protocol).generate(Dice.seeded(seed), Aim())
        assert loads(dumps(scenario)) == scenario


def test_a_written_scenario_loads_back_as_itself(scenarios_folder):
    for path in scenarios_folder.rglob("*.yaml"):
        assert loads(dumps(load(path))) == load(path), path


@given(st.text())
def test_any_text_is_saved_as_printable_text_and_comes_back(text):
    scenario = attrs.evolve(loads("{engines: {east: {person: Ada}}, steps: []}"), title=text)
    assert loads(dumps(scenario)).title == text
    assert dumps(scenario).replace("\n", "").isprintable()


def test_a_service_scenario_loads_without_the_link_faults_of_a_sync_tool():
    text = "{protocol: service, accounts: {a: {}}, conversations: {}, link: X, steps: [link: X]}"
    with_faults = text.replace("X", "{loss: 10%, torn: 50%, upset: 100%}")
    assert loads(with_faults) == loads(text.replace("X", "{loss: 10%}"))
