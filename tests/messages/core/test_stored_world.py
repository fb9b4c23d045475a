"""Format version 1, as bytes. Every later release must open these files: add, never edit."""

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
