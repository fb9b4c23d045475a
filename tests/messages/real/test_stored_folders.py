"""A world and a state folder that release 0.1.0 wrote. Every later release must open them."""

import hashlib
import json
import os
from pathlib import Path

import pytest

from messages import SHOW_OTHER_AGENTS
from messages.real import open_folder
from tests.messages.real.devices import run, tree

FILES = json.loads(Path(__file__).with_name("folders-1.json").read_text())


def lay_down(world, state):
    for path, text in FILES.items():
        top, _, rest = path.partition("/")
        file = {"world": world, "state": state}[top] / rest
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)


def default_state(world):
    digest = hashlib.sha256(os.fsencode(world)).hexdigest()[:12]
    return Path.home() / f".local/state/driftpost/{world.name}-{digest}"


@pytest.mark.parametrize("case", ["given state", "default state", "moved before the upgrade"])
def test_version_1_folders_open_whole(world, case):
    state = world.with_name("state") if case == "given state" else None
    lay_down(world, state or default_state(world))
    if case == "moved before the upgrade":
        world = world.rename(world.with_name("moved"))
    engine = open_folder(world, state=state, clock=lambda: 1_800_000_900_000)

    assert engine.name == FILES["state/agents/engine"].strip()
    assert engine.local_person().account == "lovelace"
    assert engine.participants().names == ("Ada", "Bo", "pilot")
    assert engine.settings() == {SHOW_OTHER_AGENTS: False}
    pilot = engine.existing_agent("scout")
    assert (pilot.me().name, pilot.me().account) == ("pilot", "survey")
    mail = pilot.list(with_body=True)
    assert [(m.body, m.read) for m in mail] == [("First.", True), ("Second.", False)]
    assert [r.name for r in engine.receipts_of(mail[0].id) if r.read_at_ms] == ["scout"]
    assert [m.reply_to for m in pilot.list(sent=True)] == [mail[0].id]
    assert [post.body for post in pilot.read_chat().posts] == ["Not seen."]
    assert [m.body for m in engine.agent("clerk").list(with_body=True)] == ["For the clerk."]
    assert "/chat" not in (world / "agents/.gitignore").read_text().splitlines()


def test_why_reads_version_1_folders_without_upgrading_them(tmp_path, world):
    lay_down(world, state := world.with_name("state"))
    files = (world / "agents/messages").iterdir()
    reply = next(each for each in files if "replyTo" in each.read_text())
    before = tree(tmp_path)
    outcome = run("why", str(reply), "--world", str(world), "--state", str(state))
    assert "pilot sent it" in outcome.out
    assert tree(tmp_path) == before


def test_the_device_file_keeps_the_fields_that_version_1_needs(ada):
    """A client's settings may still start 0.1.0, which replaces a file that it cannot read."""
    stored = json.loads((ada.state / "agents/device.json").read_text())
    assert (stored["alone"], stored["participants"][0]["name"]) == (False, "Ada")
