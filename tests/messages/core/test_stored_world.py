"""Each format version, as bytes. Every later release must open these files: add, never edit."""

from messages import SHOW_OTHER_AGENTS, Period, Receipt

OLD = "1799999910000-bo-k3x9q2"
NEW = "1799999960000-bo-77ab0z"
SEEN = "1799999970000-bo-p0st01"
FRESH = "1799999980000-bo-p0st02"
ADA = '{"key":"person-ada","name":"Ada","kind":"person","account":"ada"}'
PILOT = '{"key":"agent-A1","name":"pilot","kind":"agent","account":"ada","since":1799999900000}'
BO = '"from":"Bo","kind":"person","account":"bo"'

VERSION_1 = {
    "agents/.zmignore": "*\n",
    f"agents/messages/{OLD}.json": "{" + BO + ',"to":["scout"],"at":1799999910000,"body":"Go"}',
    f"agents/messages/{NEW}.json": (
        "{" + BO + ',"to":"*","at":1799999960000,"body":"Now","replyTo":"' + OLD + '"}'
    ),
    f"agents/chat/{SEEN}.json": "{" + BO + ',"at":1799999970000,"body":"One"}',
    f"agents/chat/{FRESH}.json": "{" + BO + ',"at":1799999980000,"body":"Two"}',
    f"agents/receipts/{OLD}/agent-%411.json": (
        '{"key":"agent-A1","name":"scout","notifiedAt":1799999911000}'
    ),
    "agents/presence/west.json": (
        '{"engine":"west","clock":1799999900000,"participants":'
        '[{"key":"person-bo","name":"Bo","kind":"person","account":"bo"}]}'
    ),
    "local/agents/device.json": '{"alone":false,"participants":[' + PILOT + "," + ADA + "]}",
    "local/agents/settings.json": '{"showOtherAccountsAgentsInChat":false}',
    "local/agents/names/agent-%411.json": (
        '{"periods":[{"name":"scout","since":1799999900000,"until":1799999950000},'
        '{"name":"pilot","since":1799999950000}]}'
    ),
    "local/agents/readers/agent-%411.json": (
        '{"read":["' + OLD + '"],"chat":["' + SEEN + '"],"lastRead":1799999975000}'
    ),
    f"local/agents/receipts/{OLD}/agent-%411.json": (
        '{"key":"agent-A1","name":"scout","notifiedAt":1799999911000,"readAt":1799999912000}'
    ),
}


def test_a_version_1_world_and_device_state_open(world):
    files = {path: text.encode() for path, text in VERSION_1.items()}
    engine = world.device("east", "Ada", files=files).engine
    pilot = engine.caller("A1")
    assert engine.participants().names == ("Ada", "Bo", "pilot")
    assert engine.engines()["west"].clock_ms == 1799999900000
    assert engine.settings() == {SHOW_OTHER_AGENTS: False}
    assert engine.held_names("agent-A1") == (
        Period("scout", 1799999900000, 1799999950000),
        Period("pilot", 1799999950000, None),
    )
    assert [(m.id, m.to, m.body, m.reply_to, m.read) for m in pilot.list(with_body=True)] == [
        (OLD, ("scout",), "Go", None, True),
        (NEW, "*", "Now", OLD, False),
    ]
    assert [post.body for post in pilot.read_chat().posts] == ["Two"]
    assert engine.receipts_of(OLD) == (Receipt("agent-A1", "scout", 1799999911000, 1799999912000),)


MINE = "1799999940000-scout-m1ne00"
SENT_AS_SCOUT = (
    '{"from":"scout","kind":"agent","account":"ada","to":"*","at":1799999940000,"body":"Hi"}'
)


def test_version_1_sent_mail_stays_the_senders_and_expires(world):
    stored = VERSION_1 | {f"agents/messages/{MINE}.json": SENT_AS_SCOUT}
    del stored["agents/presence/west.json"]
    east = world.device("east", "Ada", files={path: text.encode() for path, text in stored.items()})
    east.restart()
    pilot = east.engine.caller("A1")
    assert [m.id for m in pilot.list(sent=True)] == [MINE]
    assert [m.id for m in pilot.list()] == [OLD, NEW]
    world.wait(1)
    namesakes = east.drop(**{"from": "pilot", "kind": "agent", "account": "ada"})
    assert pilot.list()[-1].id == namesakes
    world.wait(8 * 24 * 3_600_000)
    pilot.list()
    assert (east.holds(MINE), east.holds(NEW)) == (False, True)


def test_mail_of_an_agent_that_left_under_version_1_still_counts_as_arrived(world):
    stored = VERSION_1 | {
        "local/agents/device.json": '{"alone":false,"participants":[' + ADA + "]}"
    }
    east = world.device("east", "Ada", files={path: text.encode() for path, text in stored.items()})
    assert east.stored("agents/presence/east.json")["arrived"] == {"agent-A1": [OLD]}


LOST = "1799999990000-pilot-l0st00"
PERIODS = '"periods":{"agent-A1":[{"name":"pilot","since":1799999950000}]}'
VERSION_2 = VERSION_1 | {
    f"agents/messages/{LOST}.json": (
        '{"from":"pilot","kind":"agent","account":"ada","to":["smith"],"at":1799999990000,'
        '"body":"Hi"}'
    ),
    "agents/presence/west.json": (
        '{"engine":"west","machine":"m2","clock":1799999900000,"participants":'
        '[{"key":"agent-b1","name":"cook","kind":"agent","account":"bo","since":1799999900000}],'
        '"periods":{"agent-b1":[{"name":"smith","since":1799999900000,"until":1799999950000},'
        '{"name":"cook","since":1799999950000}]},"arrived":{"agent-b2":["' + NEW + '"]}}'
    ),
    "local/agents/device.json": (
        '{"format":2,"participants":[' + PILOT + "," + ADA + "]," + PERIODS + ","
        '"elsewhere":{"person-ada":{"north":[{"name":"Lovelace","until":1799999950000}]}},'
        '"adopted":[{"kind":"person","account":"cy","name":"Cy","until":1799999900000}],'
        '"upgraded":1799999900000,"alone":false}'
    ),
    f"local/agents/sent/agent-%411/{LOST}.json": (
        '{"meant":{"smith":["agent-b1","west"]},"reported":["smith"]}'
    ),
}


def test_a_version_2_world_and_device_state_open(world):
    east = world.device("east", "Ada", files={p: text.encode() for p, text in VERSION_2.items()})
    pilot = east.engine.caller("A1")
    (sent,) = pilot.list(sent=True)
    assert [each.reason for each in sent.undelivered] == ["smith had become cook"]
    assert not pilot.peek_undelivered()
    assert east.engine.engines()["west"].machine == "m2"
    to_old_name = east.drop(stamp_ms=1799999920000, to=["Lovelace"])
    assert to_old_name in [each.id for each in east.user.list()]
