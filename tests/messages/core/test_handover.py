"""Looking and spending, a world that is gone, and queries that keep their results."""

import pytest

from messages import Unread, WorldGone

DAY_MS = 86_400_000


def test_peeking_uses_nothing_up_and_spending_can_be_undone(east, ids):
    scout = east.engine.join("scout", "scout", receipt_on_spend=True)
    sent, posted = east.drop(), east.drop("chat")
    shown = [scout.peek(sent).message, *scout.peek_chat().posts, *scout.peek_notices()]
    assert scout.unread_summary() == Unread(1, 1, {"Zed": 1})
    assert east.engine.receipts_of(sent) == ()

    spent = scout.spend(shown)
    (receipt,) = east.engine.receipts_of(sent)
    assert receipt.notified_at_ms and receipt.read_at_ms
    assert (scout.unread_count(), scout.peek_notices(), scout.spend(shown)) == (0, (), [])

    scout.give_back(spent)
    assert (scout.unread_count(), ids(scout.notices())) == (2, [sent, posted])
    assert east.engine.receipts_of(sent) == (receipt,)


def test_any_disk_can_pause_the_engine(world, east, ids):
    gone, watch = [False], east.disk.watch

    def watch_unless_gone(folder):
        changes = watch(folder)

        def checked():
            if gone[0] and not folder.startswith("local/"):
                raise WorldGone
            return changes()

        return checked

    east.disk.watch = watch_unless_gone
    east.restart()
    scout = east.join("scout")
    gone[0], before = True, len(east.disk.writes)
    world.wait(DAY_MS)
    east.engine.tick()
    assert east.engine.is_paused() and east.engine.next_due_ms() > world.now_ms
    for call in (scout.list, lambda: scout.post("hi"), lambda: east.engine.leave("scout")):
        with pytest.raises(WorldGone):
            call()
    assert len(east.disk.writes) == before
    sent, gone[0] = east.drop(), False
    assert ids(scout.notices()) == [sent]
    assert not east.engine.is_paused()


def test_a_repeated_query_follows_files_marks_and_the_clock(world, east, west, ids):
    def unread():
        return ids(east.user.list(unread=True))

    ahead = east.drop(stamp_ms=world.now_ms + 2 * DAY_MS)
    sent = sorted(east.drop() for _ in range(40))
    assert unread() == sent
    east.user.read(sent[0])
    east.disk.put(f"agents/messages/{sent[1]}.json", None)
    path = f"agents/messages/{sent[2]}.json"
    east.put(path, east.stored(path) | {"to": ["Somebody"]})
    assert unread() == sent[3:]
    world.wait(8 * DAY_MS)
    assert (unread(), east.user.unread_count()) == ([ahead], 1)
