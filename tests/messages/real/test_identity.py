from functools import partial

import pytest

from messages.real import open_folder


def test_agents_of_one_name_on_two_devices_are_two_holders(tmp_path):
    east, west = (
        open_folder(tmp_path / "world", state=tmp_path / name, person=name)
        for name in ("Ada", "Bo")
    )
    assert east.agent("scout").me().key != west.agent("scout").me().key
    assert east.participants().ambiguous == ("scout",)


@pytest.fixture
def start(tmp_path):
    return partial(open_folder, tmp_path / "world", state=tmp_path / "state", person="Ada")


def test_an_agent_returns_with_its_key_and_account_under_its_latest_name(start):
    engine = start()
    before = engine.agent("scout", "acme").me()
    engine.rename(engine.handle_of("scout"), "pilot")
    assert engine.dismiss("scout").name == "pilot"
    after = start().agent("pilot").me()
    assert (after.key, after.account, after.name) == (before.key, "acme", "pilot")


@pytest.mark.parametrize("name", ["x" * 64, "\u674e" * 64, "\U0001f469\u200d\U0001f4bb"])
def test_any_valid_name_makes_an_agent_with_a_stable_key(start, name):
    first = start().agent(name).me()
    assert (first.name, first.key) == (name, start().agent(name).me().key)


def test_a_person_signs_in_again_under_the_account_that_they_had(start):
    start(account="acme")
    start(person="Bo")
    assert start().local_person().account == "acme"
