import pytest
from hypothesis import given
from hypothesis import strategies as st

HOUR_MS = 3_600_000
DAY_MS = 24 * HOUR_MS
WEEK_MS = 7 * DAY_MS
IGNORE = "agents/.zmignore"


@pytest.mark.parametrize("folder", ["messages", "chat"])
@pytest.mark.parametrize(
    ("offset_ms", "kept"),
    [(-WEEK_MS - 1, False), (-WEEK_MS, True), (DAY_MS, True), (DAY_MS + 1, False)],
)
def test_a_device_alone_keeps_exactly_the_window(world, only, folder, offset_ms, kept):
    message = only.drop(folder, stamp_ms=world.now_ms + offset_ms)
    found = only.user.list() if folder == "messages" else only.user.read_chat().posts
    assert len(found) == only.holds(message) == kept


@pytest.mark.parametrize("call", ["read", "unread"])
def test_opening_removes_what_has_expired_but_counting_does_not(world, only, refused, call):
    old = only.drop(stamp_ms=world.now_ms - WEEK_MS - 1)
    assert only.engine.unread_count() == 0
    assert only.holds(old)
    with refused("no-such-message"):
        getattr(only.user, call)(old)
    assert not only.holds(old)


def test_receipts_marks_and_temporary_files_go_with_their_message(world, only):
    message = only.drop()
    only.user.read(message)
    only.disk.put(f"agents/receipts/{message}/.syncthing.k.json.tmp", b"")
    only.disk.put("agents/messages/notes.json", b"not ours")
    world.wait(WEEK_MS + 1)
    only.user.list()
    assert not only.holds(message)
    assert only.stored("local/agents/readers/person-ada.json")["read"] == []
    assert "agents/messages/notes.json" in only.disk.files


@given(st.lists(st.integers(-30, 30).map(lambda days: days * DAY_MS), min_size=1, max_size=4))
def test_one_wrong_clock_costs_nobody_mail_receipts_marks_or_names(new_world, skews_ms):
    world = new_world()
    east, west = world.device("east", "Ada"), world.device("west", "Bo")
    scout = west.join("scout")
    world.sync()
    sent = east.user.send("scout", "hi")
    world.sync()
    scout.read(sent)
    west.engine.rename("scout", "pilot")
    for number, west.skew_ms in enumerate(skews_ms):
        for _ in range(2):
            world.wait(HOUR_MS)
            world.sync()
            scout.list()
            east.user.list()
        west.engine.rename("scout", f"pilot {number}")
    west.skew_ms = 0
    world.sync()
    assert [(each.id, each.read) for each in scout.list()] == [(sent, True)]
    assert east.engine.receipts_of(sent)[0].read_at_ms


def test_an_old_file_is_hidden_at_once_and_removed_when_another_clock_agrees(world, east, west):
    old = east.drop()
    world.wait(WEEK_MS)
    world.sync()
    world.wait(1)
    assert not east.user.list()
    assert east.holds(old)
    world.wait(HOUR_MS)
    world.sync()
    east.user.list()
    assert not east.holds(old)


@pytest.mark.parametrize(("skew_ms", "kept"), [(2 * HOUR_MS, False), (2 * HOUR_MS + 1, True)])
def test_a_file_far_ahead_goes_when_fresh_readings_agree_to_two_hours(
    world, east, west, skew_ms, kept
):
    ahead = east.drop(stamp_ms=world.now_ms + 3 * DAY_MS)
    assert not east.user.list()
    assert east.holds(ahead)
    west.skew_ms = skew_ms
    world.sync()
    east.user.list()
    assert east.holds(ahead) is kept


def test_one_silent_engine_holds_up_the_removal_of_a_file_far_ahead(world, east, west):
    east.put(
        "agents/presence/off.json", {"engine": "off", "clock": world.now_ms, "participants": []}
    )
    ahead = east.drop(stamp_ms=world.now_ms + 3 * DAY_MS)
    east.user.list()
    world.wait(HOUR_MS)
    world.sync()
    east.user.list()
    assert east.holds(ahead)


@pytest.mark.parametrize("skew_ms", [8 * DAY_MS, -2 * DAY_MS])
def test_a_first_sync_on_a_wrong_clock_removes_nothing(world, skew_ms):
    new = world.device("new", "Cy", files={})
    new.skew_ms = skew_ms
    arrived = [new.drop(), new.drop("chat")]
    assert not new.user.list() and not new.user.read_chat().posts
    assert all(map(new.holds, arrived))


def test_engines_on_one_machine_are_one_clock(world, east, west):
    theirs = east.drop()
    for each in (east, west):
        each.skew_ms = 8 * DAY_MS
        each.restart(machine="desk")
    world.sync()
    east.user.list()
    assert east.holds(theirs)
    west.restart(machine="laptop")
    world.sync()
    east.user.list()
    assert not east.holds(theirs)


def test_a_device_that_knows_of_no_other_removes_its_own_mail_only(world):
    lone = world.device("lone", "Cy", files={"agents/.DS_Store": b""})
    own, theirs = lone.join("scout").send("Cy", "hi"), lone.drop()
    lone.user.read(own)
    world.wait(WEEK_MS + 1)
    lone.user.list()
    assert [path for path in lone.disk.files if own in path and path.startswith("agents/")] == []
    assert lone.holds(theirs)
    world.wait(WEEK_MS)
    lone.user.list()
    assert not lone.holds(own)


def test_what_a_forgotten_engine_left_behind_is_removed(world, east, west):
    left_behind, strangers = west.user.send("Ada", "hi"), east.drop()
    world.sync()
    world.wait(8 * DAY_MS)
    east.engine.forget("west")
    east.restart()
    east.user.list()
    assert not east.holds(left_behind)
    assert east.holds(strangers)


def test_a_send_is_refused_only_over_a_week_behind_two_other_engines(world, east, west, refused):
    east.skew_ms = -WEEK_MS - 1
    east.user.send("*", "one witness")
    world.device("north", "Cy")
    with refused("clock-behind"):
        east.user.send("*", "two witnesses")
    with refused("clock-behind"):
        east.user.post("two witnesses")
    for east.skew_ms in (-WEEK_MS, 30 * DAY_MS):
        assert east.holds(east.user.send("*", "hi"))


def test_the_ignore_file_is_the_first_synced_file_written(east):
    synced = [path for path in east.disk.writes if path.startswith("agents/")]
    assert synced == [IGNORE, "agents/presence/east.json"]
    assert east.disk.files[IGNORE] == b"*\n"


@pytest.mark.parametrize(("found", "left"), [(None, b"*\n"), (b"*\n!chat", b"*\n!chat\n*\n")])
def test_a_send_first_makes_the_ignore_file_cover_everything(east, found, left):
    east.disk.put(IGNORE, found)
    posted = east.user.post("hi")
    assert east.disk.writes[-2:] == [IGNORE, f"agents/chat/{posted}.json"]
    assert east.disk.files[IGNORE] == left
