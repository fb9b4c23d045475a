import pytest
from structlog.testing import capture_logs

from messages import CHAT_WARNING, SHOW_OTHER_AGENTS, Flaw

READER = "local/agents/readers/person-ada.json"


def test_a_mark_outlives_a_restart_and_unread_takes_it_off(east):
    message = east.drop()
    east.user.read(message)
    east.restart()
    assert east.user.list()[0].read
    east.user.unread(message)
    assert not east.user.list()[0].read


def test_marks_stay_on_the_device(world, east, west):
    laptop = world.device("laptop", "Ada")
    sent = west.user.send("Ada", "hi")
    world.sync()
    east.user.read(sent)
    world.sync()
    assert (east.engine.unread_count(), laptop.engine.unread_count()) == (0, 1)


def test_two_processes_keep_each_others_marks(east):
    one, two, three = east.drop(), east.drop(), east.drop()
    earlier = east.user
    earlier.read(one)
    east.restart()
    east.user.read(two)
    earlier.read(three)
    assert east.stored(READER)["read"] == sorted([one, two, three])


def test_the_last_read_alone_is_written_at_most_once_a_minute(world, east):
    for span_ms, writes in [(0, 1), (59_999, 1), (1, 2)]:
        world.wait(span_ms)
        east.user.list()
        assert east.disk.writes.count(READER) == writes


def test_a_mark_is_written_at_once_and_only_when_it_moves(east):
    message = east.drop()
    east.user.list()
    for _ in range(2):
        east.user.read(message)
        assert east.disk.writes.count(READER) == 2


def test_counting_and_notices_leave_reader_state_alone(east):
    east.engine.notify_person()
    east.drop()
    east.disk.writes.clear()
    assert east.engine.unread_count() == len(east.user.notices()) == 1
    assert not east.disk.writes


def test_a_damaged_reader_file_reads_as_no_marks(east):
    east.user.read(east.drop())
    east.disk.put(READER, b"{")
    assert east.engine.unread_count() == 1


def test_chat_gives_others_posts_once_with_the_warning(east, ids):
    east.user.post("mine")
    theirs = east.drop("chat")
    chat = east.user.read_chat()
    assert (ids(chat.posts), chat.warning, chat.posts[0].untrusted) == (
        [theirs],
        CHAT_WARNING,
        True,
    )
    assert not east.user.read_chat().posts


def test_chat_since_a_stamp_excludes_it_and_includes_own_and_read_posts(world, east, ids):
    theirs = east.drop("chat", stamp_ms=world.now_ms - 1)
    mine = east.user.post("mine")
    assert ids(east.user.read_chat(0).posts) == [theirs, mine]
    assert not east.user.read_chat().posts
    assert ids(east.user.read_chat(0).posts) == [theirs, mine]
    assert ids(east.user.read_chat(world.now_ms - 1).posts) == [mine]


def test_a_post_that_arrives_after_a_later_one_was_read_is_still_new(world, east, ids):
    scout = east.join("scout")
    later = east.drop("chat")
    scout.read_chat()
    late = east.drop("chat", stamp_ms=world.now_ms - 100)
    assert ids(scout.notices()) == [later, late]
    assert ids(scout.read_chat().posts) == [late]


def test_posts_can_be_marked_read_without_reading(east, ids, refused):
    one, two = east.drop("chat"), east.drop("chat")
    east.engine.mark_chat_read_for(east.user.me(), [one])
    with refused("bad-id"):
        east.user.mark_chat_read([two, "nonsense"])
    assert ids(east.user.read_chat().posts) == [two]


@pytest.mark.parametrize(
    ("fields", "shown"),
    [
        ({"kind": "agent"}, False),
        ({"kind": "agent", "account": "ada"}, True),
        ({"kind": "agent", "without": ["account"]}, True),
        ({"kind": "person"}, True),
        ({"from": "guest", "kind": "person", "account": "ada"}, False),
        ({"from": "Ada", "kind": "agent"}, True),
    ],
    ids=str,
)
def test_the_setting_hides_other_accounts_agents_by_roster_then_by_post(east, fields, shown):
    east.join("guest", account="bo")
    scout = east.join("scout")
    east.engine.set_setting(SHOW_OTHER_AGENTS, False)
    east.drop("chat", **fields)
    assert east.engine.unread_count() == len(scout.notices()) == shown
    assert len(scout.read_chat(0).posts) == shown


def test_a_hidden_post_stays_unread_and_direct_messages_are_never_hidden(east, ids):
    east.engine.set_setting(SHOW_OTHER_AGENTS, False)
    post, direct = east.drop("chat", kind="agent"), east.drop(kind="agent")
    assert not east.user.read_chat().posts
    assert ids(east.user.list()) == [direct]
    east.engine.set_setting(SHOW_OTHER_AGENTS, True)
    assert ids(east.user.read_chat().posts) == [post]


def test_the_setting_starts_on_and_belongs_to_the_device(world, east, west):
    east.engine.set_setting(SHOW_OTHER_AGENTS, False)
    east.restart()
    world.sync()
    assert east.engine.settings() == {SHOW_OTHER_AGENTS: False}
    assert west.engine.settings() == {SHOW_OTHER_AGENTS: True}


@pytest.mark.parametrize(("key", "value"), [("colour", True), (SHOW_OTHER_AGENTS, 0)])
def test_a_bad_setting_is_refused(east, refused, key, value):
    with refused("bad-setting"):
        east.engine.set_setting(key, value)


def test_a_walk_reads_only_the_files_that_changed(east):
    sent = east.user.send("*", "hi")
    east.engine.record_receipt(sent, "k", "Kay", "readAt", 1)
    east.drop(kind="robot")
    east.user.list(sent=True)
    east.disk.reads.clear()
    fresh = east.drop()
    east.user.list(sent=True)
    synced = [path for path in east.disk.reads if path.startswith("agents/")]
    assert synced == [f"agents/messages/{fresh}.json"]


def test_a_rewritten_or_removed_file_leaves_the_cache(east):
    path = f"agents/messages/{east.drop(body='one')}.json"
    east.user.list()
    east.put(path, east.stored(path) | {"body": "two"})
    assert east.user.list(with_body=True)[0].body == "two"
    east.disk.put(path, None)
    assert not east.user.list()


def test_a_large_batch_of_arrivals_and_removals_is_listed_in_order(world, east, ids):
    dropped = [east.drop(stamp_ms=world.now_ms - age_ms) for age_ms in range(80)]
    assert ids(east.user.list()) == sorted(dropped)
    for each in dropped[::2]:
        east.disk.put(f"agents/messages/{each}.json", None)
    assert ids(east.user.list()) == sorted(dropped[1::2])


def test_an_oversize_file_is_never_loaded_and_warns_once_a_run(east):
    big = east.drop(body="x" * 65_536)
    path = f"agents/messages/{big}.json"
    with capture_logs() as logs:
        assert not east.user.list()
        east.disk.put(path, b"y" * 65_537)
        assert east.engine.load_message("messages", big) is Flaw.TOO_LARGE
        warning = {"event": "message_too_large", "path": path, "limit_bytes": 65_536}
        assert logs == [warning | {"log_level": "warning"}]
        east.restart()
        assert len(logs) == 2
    assert path not in east.disk.reads


@pytest.mark.parametrize(
    "form",
    [
        ".syncthing.{}.json.tmp",
        "{}.sync-conflict-20270102-091952-IUXCQVT.json",
        "{}.json.conflict1",
        "{} (Ada's conflicted copy 2027-01-02).json",
        "{}-laptop.json",
        "{} 2.json",
        "{}",
    ],
)
def test_a_sync_tools_copy_is_no_second_message_or_receipt(east, ids, form):
    scout = east.join("scout")
    sent = east.user.send("scout", "hi")
    scout.read(sent)
    for folder, stem in [("agents/messages", sent), (f"agents/receipts/{sent}", "agent-scout")]:
        east.disk.put(f"{folder}/{form.format(stem)}", east.disk.files[f"{folder}/{stem}.json"])
    assert ids(scout.list()) == ids(scout.notices()) == [sent]
    assert len(east.engine.receipts_of(sent)) == 1


def test_a_read_only_disk_can_be_started_on_listed_and_counted(world, east, ids):
    expired = east.drop()
    world.wait(8 * 86_400_000)
    live = east.drop()
    east.disk.read_only = True
    east.restart()
    assert ids(east.user.list()) == [live]
    assert east.engine.unread_count() == 1
    assert east.holds(expired)


def test_a_send_that_cannot_be_written_is_not_acknowledged(east):
    east.disk.read_only = True
    with pytest.raises(PermissionError):
        east.user.send("*", "hi")
