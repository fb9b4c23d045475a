import pytest
from hypothesis import given
from hypothesis import strategies as st

from messages import Period, held_at

DAY_MS = 86_400_000
RECORD = "local/agents/names/agent-a.json"


@pytest.mark.parametrize(
    ("at_ms", "held"), [(3999, False), (4000, True), (10_000, True), (10_001, False)]
)
def test_a_period_reaches_exactly_one_second_past_its_ends(at_ms, held):
    assert held_at([Period("scout", 5000, 9000)], "scout", at_ms) is held
    assert not held_at([Period("scout", 5000, 9000)], "Scout", at_ms)


@given(
    st.lists(st.tuples(st.sampled_from("xyz"), st.integers(0, 3000)), min_size=1, max_size=6),
    st.lists(st.tuples(st.sampled_from("xyz"), st.integers(-2000, 9000)), min_size=1, max_size=9),
)
def test_an_agent_lists_what_was_sent_within_a_second_of_its_holding_the_name(
    new_world, history, mail
):
    world = new_world()
    east, start_ms = world.device("east", "Ada"), world.now_ms
    agent = east.engine.join("a", history[0][0])
    spans = []
    for name, span_ms in history:
        east.engine.rename("a", name)
        spans.append([name, world.now_ms, world.now_ms + span_ms])
        world.wait(span_ms)
    spans[-1][2] = float("inf")
    owed = set()
    for to, offset_ms in mail:
        stamp_ms = start_ms + offset_ms
        message = east.drop(stamp_ms=stamp_ms, to=[to])
        if any(name == to and a - 1000 <= stamp_ms <= b + 1000 for name, a, b in spans):
            owed.add(message)
    assert {each.id for each in agent.list()} == owed


def test_an_agents_first_name_is_recorded_when_it_joins(world, east):
    east.engine.join("a", "scout")
    assert east.engine.held_names("agent-a") == (Period("scout", world.now_ms, None),)


def test_a_person_inherits_mail_to_a_display_name_from_before_taking_it(world, east, ids):
    early = east.drop(stamp_ms=world.now_ms - DAY_MS, to=["Cy"])
    assert not east.user.list()
    east.engine.rename_person("Cy")
    assert ids(east.user.list()) == [early]


def test_a_presence_frame_renames_a_local_agent_and_nobody_else(world, east, refused):
    east.engine.join("a", "scout")
    joined_ms = world.now_ms
    world.wait(5000)
    east.engine.presence_frame({"agent": "a", "name": "pilot"})
    east.engine.presence_frame({"agent": "elsewhere", "name": "ghost"})
    assert east.engine.participants().names == ("Ada", "pilot")
    assert east.engine.held_names("agent-a") == (
        Period("scout", joined_ms, world.now_ms),
        Period("pilot", world.now_ms, None),
    )
    with refused("bad-frame"):
        east.engine.presence_frame({"agent": "a"})
    with refused("unknown-agent"):
        east.engine.rename("elsewhere", "ghost")


def test_record_rename_starts_a_missing_record_at_the_given_time(world, east):
    east.engine.record_rename("k", "old", "new", 5)
    assert east.engine.held_names("k") == (
        Period("old", 5, world.now_ms),
        Period("new", world.now_ms, None),
    )


@pytest.mark.parametrize(("restarted", "opened_ms"), [(False, 30_000), (True, 0)])
def test_an_unrecorded_rename_gives_the_time_between_reads_to_both_names(
    world, east, restarted, opened_ms
):
    agent, start_ms = east.engine.join("a", "scout"), world.now_ms
    agent.list()
    world.wait(30_000)
    agent.list()
    east.engine.leave("a")
    world.wait(30_000)
    if restarted:
        east.restart()
    agent = east.engine.join("a", "pilot")
    world.wait(30_000)
    expected = (
        Period("scout", start_ms, world.now_ms),
        Period("pilot", start_ms + opened_ms, None),
    )
    assert east.engine.held_for(agent.me()) == expected
    assert east.engine.held_names("agent-a") == (Period("scout", start_ms, None),)
    agent.list()
    assert east.engine.held_names("agent-a") == expected


def test_with_no_previous_read_a_new_name_opens_at_the_sessions_start(world, east):
    east.engine.join("a", "scout")
    east.engine.leave("a")
    world.wait(30_000)
    agent, joined_ms = east.engine.join("a", "pilot"), world.now_ms
    world.wait(30_000)
    assert east.engine.held_for(agent.me())[-1] == Period("pilot", joined_ms, None)


def test_a_departed_agents_name_stays_open(world, east, ids):
    east.engine.join("a", "scout")
    east.engine.leave("a")
    world.wait(10_000)
    meanwhile = east.drop(to=["scout"])
    world.wait(10_000)
    assert ids(east.engine.join("a", "scout").list()) == [meanwhile]


def test_own_messages_survive_a_rename_and_do_not_pass_to_the_next_holder(world, east, ids):
    first = east.engine.join("a", "scout")
    sent = first.send("*", "hi")
    east.engine.rename("a", "pilot")
    world.wait(1)
    second = east.engine.join("b", "scout")
    assert ids(first.list(sent=True)) == ids(second.list()) == [sent]
    assert not second.list(sent=True)


def test_a_namesake_of_another_account_is_not_oneself(east, ids):
    theirs = east.drop(**{"from": "Ada"})
    assert ids(east.user.list()) == [theirs]


@pytest.mark.parametrize(("size", "names"), [(20, "y"), (65_536, "xy"), (65_537, "y")])
def test_a_damaged_or_oversize_record_starts_again(east, size, names):
    agent = east.engine.join("a", "x")
    east.engine.rename("a", "y")
    east.disk.put(RECORD, east.disk.files[RECORD].ljust(size)[:size])
    agent.list()
    assert "".join(period.name for period in east.engine.held_names("agent-a")) == names


def test_a_full_record_sheds_its_oldest_periods_to_stay_readable(world, east):
    east.engine.join("a", "scout")
    names = [f"{number:03d}" + "\U0001f600" * 61 for number in range(240)]
    for name in names:
        east.engine.rename("a", name)
    kept = [period.name for period in east.engine.held_names("agent-a")]
    assert 65_000 < len(east.disk.files[RECORD]) <= 65_536
    assert kept == names[-len(kept) :]


@pytest.mark.parametrize(("late_ms", "names"), [(1000, "xyz"), (1001, "yz")])
def test_a_period_is_pruned_a_week_after_its_mail_has_expired(world, east, late_ms, names):
    east.restart(alone=True)
    east.engine.join("a", "x")
    east.engine.rename("a", "y")
    world.wait(14 * DAY_MS + late_ms)
    east.engine.rename("a", "z")
    assert "".join(period.name for period in east.engine.held_names("agent-a")) == names
