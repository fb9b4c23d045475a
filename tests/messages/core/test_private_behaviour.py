"""What the specification leaves to each implementation, so that no rule of the simulator asks."""

HOUR_MS = 60 * 60 * 1000
DAY_MS = 24 * HOUR_MS


def test_the_last_read_is_still_saved_after_the_clock_goes_back(world, east):
    east.user.list()
    east.skew_ms = -HOUR_MS
    east.user.list()
    assert east.stored("local/agents/readers/person-ada.json")["lastRead"] == world.now_ms - HOUR_MS


def test_a_reading_counts_as_new_although_its_file_was_absent_while_replaced(world, east, west):
    ahead = east.drop(stamp_ms=world.now_ms + 3 * DAY_MS)
    east.user.list()
    east.disk.put("agents/presence/west.json", None)
    east.engine.tick()
    world.wait(HOUR_MS)
    world.sync()
    east.user.list()
    assert not east.holds(ahead)
