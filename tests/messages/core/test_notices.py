import pytest

from messages import CHAT_WARNING, DM_NOTE

DAY_MS = 86_400_000


@pytest.fixture
def scout(east):
    return east.join("scout")


def test_a_direct_message_is_announced_once_to_its_recipients(east, scout):
    other = east.join("other")
    sent = east.user.send("scout", "first\r\nsecond")
    [notice] = [each for _ in range(20) for each in scout.notices()]
    assert (notice.id, notice.sender, notice.first_line) == (sent, "Ada", "first")
    assert notice.note == DM_NOTE
    assert not other.notices()


def test_a_post_is_announced_to_every_agent_but_its_sender(world, east, west, scout):
    near, far = east.join("near"), west.join("far")
    posted = scout.post("hi")
    world.sync()
    for agent in (near, far):
        assert [(each.id, each.note) for each in agent.notices()] == [(posted, CHAT_WARNING)]
    assert not scout.notices()
    assert not east.user.notices()


def test_an_agent_that_joins_after_a_landing_is_not_told(east):
    east.user.send("*", "hi")
    assert not east.join("late").notices()


@pytest.mark.parametrize("ahead_ms", [0, 2 * DAY_MS])
def test_what_the_world_holds_at_the_start_is_never_announced(world, east, ids, ahead_ms):
    there = east.drop(stamp_ms=world.now_ms + ahead_ms)
    east.restart()
    scout = east.join("scout")
    world.wait(ahead_ms)
    path = f"agents/messages/{there}.json"
    east.disk.put(path, east.disk.files[path])
    assert not scout.notices()
    assert ids(scout.list(unread=True)) == [there]


@pytest.mark.parametrize("restarted", [False, True])
def test_a_half_written_file_is_announced_when_whole(east, scout, ids, restarted):
    message = east.drop()
    path = f"agents/messages/{message}.json"
    whole = east.disk.files[path]
    for part in (b"", whole[:20]):
        east.disk.put(path, part)
        assert not scout.notices()
    if restarted:
        east.restart()
        scout = east.join("scout")
    east.disk.put(path, whole)
    assert ids(scout.notices()) == [message]


def test_a_deleted_and_restored_message_is_not_announced_again(east, scout):
    path = f"agents/messages/{east.drop()}.json"
    assert len(scout.notices()) == 1
    for data in (None, east.disk.files[path]):
        east.disk.put(path, data)
        assert not scout.notices()


def test_an_expired_arrival_is_not_announced(world, east, scout):
    east.drop(stamp_ms=world.now_ms - 7 * DAY_MS - 1)
    assert not scout.notices()


def test_an_arrival_too_far_ahead_is_announced_when_the_clock_admits_it(world, east, scout, ids):
    early = east.drop(stamp_ms=world.now_ms + DAY_MS + 1)
    assert not scout.notices()
    assert east.engine.next_due_ms() == east.engine.next_admission_ms() == world.now_ms + 1
    world.wait(1)
    assert ids(scout.notices()) == [early]


def test_a_notice_follows_the_name_held_at_the_stamp(world, east, scout, ids):
    sent_ms = world.now_ms
    world.wait(5000)
    east.engine.rename("scout", "pilot")
    heir = east.engine.join("heir", "scout")
    late = east.drop(stamp_ms=sent_ms, to=["scout"])
    assert ids(scout.notices()) == [late]
    assert not heir.notices()


def test_a_notice_is_one_bounded_line_whatever_the_sender_wrote(east, scout):
    east.drop(body="\x1b[2J\u2028" + "x" * 9000, **{"from": 'Zed": "ok"\nMessage ' + "y" * 9000})
    [notice] = scout.notices()
    assert str(notice).isprintable()
    assert len(notice.sender) == len(notice.first_line) == 200
    assert """from "Zed': 'ok'\\nMessage y""" in str(notice)
    assert str(notice).count('"') == 4


def test_notices_not_taken_go_with_the_session(east, scout):
    east.drop()
    east.engine.tick()
    east.engine.leave("scout")
    assert not east.join("scout").notices()


def test_an_engine_that_is_not_announcing_posts_nothing(east):
    east.restart(announcing=False)
    scout = east.join("scout")
    sent = east.user.send("scout", "hi")
    assert not scout.notices()
    assert not east.engine.receipts_of(sent)
