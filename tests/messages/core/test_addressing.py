import pytest

from messages import DM_NOTE, MESSAGE_MAX_BYTES, Participant, Refused

GONE = "1700000000000-zed-abc123"


def test_a_send_is_a_local_record_and_one_file_with_the_documented_fields(world, east, west):
    east.disk.writes.clear()
    sent = east.user.send(["Bo", "Bo"], "hello", GONE)
    assert sent.startswith(f"{world.now_ms}-ada-")
    assert east.disk.writes == [
        f"local/agents/sent/person-ada/{sent}.json",
        f"agents/messages/{sent}.json",
    ]
    assert east.stored(east.disk.writes[1]) == {
        "from": "Ada",
        "kind": "person",
        "account": "ada",
        "to": ["Bo"],
        "at": world.now_ms,
        "body": "hello",
        "replyTo": GONE,
    }


def test_a_message_is_listed_by_its_recipient_alone(world, east, west, ids):
    scout = west.join("scout")
    sent = east.user.send("Bo", "hello")
    world.sync()
    assert ids(west.user.list()) == ids(east.user.list(sent=True)) == [sent]
    assert not scout.list()
    assert not east.user.list()
    opened = west.user.read(sent)
    assert (opened.message.body, opened.note, opened.receipts) == ("hello", DM_NOTE, None)


def test_everyone_means_later_joiners_but_not_the_sender(world, east, ids):
    sent = east.user.send("*", "hello")
    world.wait(60_000)
    assert ids(east.join("late").list()) == [sent]
    assert not east.user.list()


def test_a_message_to_oneself_shows_only_as_sent(east, ids):
    sent = east.user.send("Ada", "note")
    assert not east.user.list()
    assert ids(east.user.list(sent=True)) == [sent]


def test_a_send_never_overwrites_a_file(world, east):
    state = world.rng.getstate()
    east.user.send("*", "one")
    world.rng.setstate(state)
    east.user.send("*", "two")
    assert {each.body for each in east.user.list(sent=True, with_body=True)} == {"one", "two"}


@pytest.mark.parametrize(
    ("code", "arguments"),
    [
        ("unknown-name", ("Cy", "hi")),
        ("unknown-name", (["Ada", "Cy"], "hi")),
        ("unknown-name", (["*"], "hi")),
        ("no-recipients", ([], "hi")),
        ("bad-id", ("Ada", "hi", "../../x")),
        ("bad-body", ("Ada", "\ud800")),
        ("bad-body", ("Ada", None)),
        ("too-large", ("Ada", "\n" * (MESSAGE_MAX_BYTES // 2))),
    ],
)
def test_a_refused_send_writes_nothing(east, refused, code, arguments):
    east.disk.put("agents/.zmignore", None)
    east.disk.writes.clear()
    with refused(code):
        east.user.send(*arguments)
    assert not east.disk.writes


def test_a_file_of_exactly_64_kb_passes_and_one_byte_more_does_not(east, refused):
    scout = east.join("scout")
    empty = east.disk.files[f"agents/messages/{east.user.send('*', '')}.json"]
    body = "x" * (65_536 - len(empty))
    assert scout.read(east.user.send("*", body)).message.body == body
    with refused("too-large"):
        east.user.send("*", body[1:] + "é")


def test_an_unknown_name_is_answered_with_who_is_there_and_a_near_miss(east, west, refused):
    with refused("unknown-name") as caught:
        east.engine.resolve("b o")
    assert 'Did you mean "Bo"?' in str(caught.value)
    assert '"Ada", "Bo"' in str(caught.value)


def test_a_shared_name_is_refused_until_one_holder_renames(east, refused, ids):
    twin = east.engine.join("twin", "Ada")
    with refused("ambiguous-name") as caught:
        east.engine.resolve("Ada")
    assert "agent-twin" in str(caught.value)
    assert "person-ada" in str(caught.value)
    broadcast = east.join("scout").send("*", "hi")
    assert ids(twin.list()) == ids(east.user.list()) == [broadcast]
    east.engine.rename("twin", "Twin")
    assert east.engine.resolve("Ada") == ("Ada",)


def test_names_are_compared_after_composing(east, ids):
    jose = east.engine.join("j", "Jose\u0301")
    sent = east.user.send(["Jos\u00e9", "Jose\u0301"], "hola")
    assert [(each.id, each.to) for each in jose.list()] == [(sent, ("Jos\u00e9",))]


@pytest.mark.parametrize("name", ["", " ", "*", "a\nb", "\x1b[0m", "a\u2028b", "x" * 65])
def test_a_bad_name_is_refused(east, refused, name):
    with refused("bad-name"):
        east.engine.join("a", name)


def test_a_name_may_have_64_characters(east):
    assert east.engine.join("a", "x" * 64).me().name == "x" * 64


@pytest.mark.parametrize("key", ["", "a\0", "x" * 73])
def test_a_bad_key_is_refused(east, refused, key):
    with refused("bad-key"):
        east.engine.held_names(key)


@pytest.mark.parametrize("call", ["read", "unread"])
def test_opening_refuses_what_is_not_the_callers(east, refused, call):
    opening = getattr(east.user, call)
    for code, message_id in [
        ("not-yours", east.drop(to=["Bo"])),
        ("no-such-message", east.drop("chat")),
        ("bad-id", "../../x"),
    ]:
        with refused(code):
            opening(message_id)
    assert not any("receipts" in path for path in east.disk.files)


def test_ones_own_message_is_always_read(east, refused):
    sent = east.user.send("*", "hi")
    with refused("own-message"):
        east.user.unread(sent)
    assert east.user.list(sent=True)[0].read
    assert not east.user.list(sent=True, unread=True)


def test_list_filters_by_sender_named_recipient_mark_and_stamp(world, east, ids):
    first = east.drop(stamp_ms=world.now_ms - 1, to=["Ada", "Bo"])
    second = east.drop(**{"from": "Cy"})
    east.user.read(first)
    assert ids(east.user.list()) == [first, second]
    assert ids(east.user.list(sender="Cy")) == [second]
    assert ids(east.user.list(to="Bo")) == [first]
    assert ids(east.user.list(unread=True)) == [second]
    assert ids(east.user.list(since_ms=world.now_ms - 1)) == [second]
    assert ids(east.user.list(since_ms=world.now_ms - 2)) == [first, second]


def test_the_stamp_in_the_id_outranks_the_at_field(world, east, ids):
    message = east.drop(at=5)
    assert ids(east.user.list(since_ms=world.now_ms - 1)) == [message]


def test_the_three_kinds_of_caller_never_share_a_key(east):
    unnamed = east.engine.caller("ada").me()
    agent = east.engine.join("ada", "scout").me()
    assert [(each.key, each.name, each.kind) for each in (unnamed, agent, east.user.me())] == [
        ("caller-ada", "ada", "agent"),
        ("agent-ada", "scout", "agent"),
        ("person-ada", "Ada", "person"),
    ]


def test_an_unnamed_caller_holds_its_key_from_the_start(world, east, ids):
    early = east.drop(stamp_ms=world.now_ms - 86_400_000, to=["cron"])
    assert ids(east.engine.caller("cron").list()) == [early]


def test_the_as_and_for_calls_act_for_the_given_participant(east, ids):
    engine, scout = east.engine, east.join("scout")
    ada, agent = engine.local_person(), scout.me()
    sent = engine.send_as(agent, "Ada", "hello")
    posted = engine.post_as(agent, "all")
    assert ids(scout.list(sent=True)) == [sent]
    assert [each.body for each in engine.list_for(ada, with_body=True)] == ["hello"]
    assert [each.body for each in engine.list_for(ada)] == [None]
    assert engine.unread_count() == 2
    assert engine.read_for(ada, sent).message.sender == "scout"
    assert not engine.read_chat_for(agent).posts
    assert ids(engine.read_chat_for().posts) == [posted]
    assert engine.unread_count() == 0


def test_the_roster_is_everyone_that_has_synced(world, east, west):
    west.join("scout")
    assert east.engine.participants().names == ("Ada", "Bo")
    world.sync()
    assert east.engine.participants().names == ("Ada", "Bo", "scout")
    west.engine.leave("scout")
    world.sync()
    assert east.engine.participants().names == ("Ada", "Bo")


def test_one_person_on_two_devices_is_one_holder_but_a_namesake_is_another(world, east):
    world.device("laptop", "Ada")
    assert east.engine.participants().ambiguous == ()
    world.device("west", "Ada", "ada2")
    assert east.engine.participants().ambiguous == ("Ada",)


def test_agents_stay_on_the_roster_across_a_restart(east):
    scout = east.join("scout").me()
    east.restart()
    assert east.engine.local_participants() == (scout, Participant.person("Ada"))


def test_forgetting_an_engine_frees_its_names_until_it_speaks_again(world, east, west, refused):
    east.engine.forget("west")
    assert "agents/presence/west.json" not in east.disk.files
    assert east.engine.participants().names == ("Ada",)
    with refused("unknown-engine"):
        east.engine.forget("west")
    world.sync()
    assert east.engine.participants().names == ("Ada", "Bo")


def test_a_half_written_presence_file_keeps_its_last_content(east, west):
    east.disk.put("agents/presence/west.json", b'{"engine":"we')
    assert east.engine.resolve("Bo") == ("Bo",)


def test_a_copy_of_a_presence_file_is_no_engine(east, west):
    east.disk.put("agents/presence/west-laptop.json", east.disk.files["agents/presence/west.json"])
    assert list(east.engine.engines()) == ["west"]


def test_the_clock_reading_is_refreshed_on_the_hour(world, east):
    started_ms = world.now_ms
    assert east.engine.next_due_ms() == started_ms + 3_600_000
    for span_ms, reading_ms in [(3_599_999, started_ms), (1, started_ms + 3_600_000)]:
        world.wait(span_ms)
        east.engine.tick()
        assert east.stored("agents/presence/east.json")["clock"] == reading_ms


def test_names_joined_by_commas_get_a_hint(east, scout):
    with pytest.raises(Refused, match="as a list"):
        east.user.send("Bo, scout", "hi")
