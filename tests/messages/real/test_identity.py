import json
import shutil
import subprocess
from functools import partial

import pytest

from messages.real import open_folder
from tests.messages.real.devices import run, tree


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


@pytest.mark.parametrize(
    ("argv", "code", "hint"),
    [
        ("list --as Scout", "unknown-agent", 'Did you mean "scout"?'),
        ("post hi --as scuot", "unknown-agent", 'Did you mean "scout"?'),
        ("watch --as other", "unknown-agent", 'It has "scout".'),
        ("mcp --as SCOUT", "unknown-agent", 'Did you mean "scout"?'),
        ("list --as Ada", "name-taken", "leave out --as"),
        ("init --as Bo", "name-taken", '"Bo" is a person'),
        ("mcp --as bo", "name-taken", '"Bo" is a person'),
        ("rename Bo --as scout", "name-taken", '"Bo" is a person'),
        ("rename scout", "name-taken", "An agent"),
        ("init --person scout", "name-taken", "An agent"),
        ("list --account adaa", "wrong-account", 'Did you mean "ada"?'),
        ("list --as scout --account adaa", "wrong-account", 'Did you mean "ada"?'),
        ("mcp --as scout --account adaa", "wrong-account", 'Did you mean "ada"?'),
        ("list --person Adaa", "wrong-person", 'Did you mean "Ada"?'),
    ],
)
def test_a_typo_changes_nobody(ada, bo, argv, code, hint):
    ada.ask("init", "--as", "scout")
    before = bo.ask("who")["participants"]
    outcome = ada.run(*argv.split())
    assert outcome.status == 1
    assert hint in outcome.err
    assert outcome.err.endswith(f"({code})\n")
    assert bo.ask("who")["participants"] == before


def test_an_agent_that_has_left_can_read_but_only_init_brings_it_back(ada):
    ada.ask("init", "--as", "scout")
    sent = ada.ask("send", "scout", "hello")["id"]
    ada.ask("leave", "--as", "scout")
    assert ada.ids("list", "--as", "scout") == [sent]
    assert ada.run("post", "hi", "--as", "scout").status == 1
    assert ada.ask("who")["names"] == ["Ada"]


def test_a_persons_old_name_still_finds_them_and_renames_nobody(ada):
    ada.ask("rename", "Countess")
    assert ada.ask("who")["me"]["name"] == "Countess"


def test_two_people_with_one_login_name_stay_two(tmp_path):
    one, other = (open_folder(tmp_path / name, state=tmp_path / f"{name}-state") for name in "ab")
    assert one.local_person().name == other.local_person().name
    assert one.local_person().key != other.local_person().key


def test_init_prints_an_mcp_entry_that_needs_no_environment(world, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "elsewhere"))
    printed = run("init", "--as", "scout", "--world", str(world)).out
    entry = json.loads(printed[printed.index("{") :])["mcpServers"]["messages"]
    monkeypatch.delenv("XDG_STATE_HOME")
    before = tree(world).keys()
    assert run("mcp", "--as", "scout", "--world", str(world)).err.endswith("(no-device)\n")
    command = [entry["command"], *entry["args"]]
    assert subprocess.run(command, env={}, stdin=subprocess.DEVNULL).returncode == 0
    assert tree(world).keys() == before


def test_an_agent_cannot_come_back_to_a_name_that_another_here_has_taken(ada):
    for command in ("init --as scout", "leave --as scout", "init --as b", "rename scout --as b"):
        ada.ask(*command.split())
    assert "name-taken" in ada.run("init", "--as", "scout").err
    assert not ada.ask("who")["ambiguous"]


def test_taking_a_name_that_another_device_has_is_remarked_on(ada, bo):
    assert "until one of you renames" not in ada.run("init", "--as", "scout").err
    assert "until one of you renames" in bo.run("init", "--as", "scout").err
    assert "until one of you renames" in bo.run("rename", "Ada").err


def test_init_after_damage_to_the_device_file_signs_the_same_person_in(ada):
    (ada.state / "agents/device.json").write_text("junk")
    outcome = run("init", "--world", str(ada.world), "--state", str(ada.state))
    assert "Ada (person, account ada)" in outcome.out


def test_a_restored_state_folder_knows_its_later_mail_and_names_the_original(tmp_path, ada):
    original = ada.ask("init", "--as", "scout")["engine"]
    backup = shutil.copytree(ada.state, tmp_path / "backup")
    sent = ada.ask("send", "*", "hi", "--as", "scout")["id"]
    shutil.rmtree(ada.state)
    backup.rename(ada.state)
    assert f"messages forget {original}" in ada.run("init").err
    assert ada.ids("list", "--sent", "--as", "scout") == [sent]
    assert ada.ids("list", "--as", "scout") == []
