import json
import re
from contextlib import suppress
from random import Random

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from messages import RECEIPT_MAX_BYTES, Flaw, Message, Participant, Period, Presence, Receipt, is_id
from messages.ids import id_prefix, is_copy, new_id, slug, stamp_of
from messages.keys import KEY_MAX_BYTES, decode_key, encode_key, is_encoded_key
from messages.participant import NAME_MAX_CHARS, is_name, normal
from messages.residents import Residents

ID = "1800000000000-ada-abc123"

names = st.text(min_size=1, max_size=20).map(normal).filter(is_name)
stamps = st.integers(0, 10**13 - 1)
kinds = st.sampled_from(["agent", "person"])
keys = st.text(min_size=1) | st.text("aA%2/.é\u0301", min_size=1)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2),
    max_leaves=3,
)


@given(names, kinds, st.none() | st.text(), st.lists(names, max_size=3), stamps, st.text())
def test_a_direct_message_survives_its_file(sender, kind, account, to, at_ms, body):
    message_id = new_id(id_prefix(at_ms, sender), Random(0))
    message = Message(message_id, sender, kind, account, tuple(to) or "*", at_ms, body, ID)
    assert Message.decode_direct(message_id, message.encode()) == message


@given(keys, names, st.none() | stamps, stamps)
def test_a_receipt_survives_its_file(key, name, notified_at_ms, read_at_ms):
    receipt = Receipt(key, name, notified_at_ms, read_at_ms)
    assert Receipt.decode(encode_key(key), receipt.encode()) == receipt


@given(
    clock_ms=stamps,
    participants=st.lists(st.builds(Participant, keys, names, kinds, keys, st.none() | stamps)),
)
def test_presence_survives_its_file(new_world, clock_ms, participants):
    periods = {each.key: (Period(each.name, each.since_ms, None),) for each in participants}
    residents = Residents(tuple(participants), periods, {"agent-gone": frozenset({"an-id"})})
    presence = Presence("west", clock_ms, residents, machine="m1")
    east = new_world().device("east", "Ada")
    east.disk.put("agents/presence/west.json", presence.encode())
    assert east.engine.engines() == {"west": presence}


@given(st.sampled_from(["from", "kind", "account", "to", "at", "body", "replyTo"]), json_values)
def test_any_value_in_any_field_decodes_to_a_storable_message_or_is_a_value_error(field, value):
    fields = {"from": "Ada", "kind": "person", "to": "*", "at": 1, "body": "", field: value}
    message = None
    with suppress(ValueError):
        message = Message.decode_direct(ID, json.dumps(fields).encode())
    assert message is None or Message.decode_direct(ID, message.encode()) == message


def test_the_longest_key_and_name_fit_a_receipt():
    receipt = Receipt('"' * KEY_MAX_BYTES, "\U0001f600" * NAME_MAX_CHARS, 10**13, 10**13)
    assert len(receipt.encode()) <= RECEIPT_MAX_BYTES


@pytest.mark.parametrize(
    "fields",
    [
        {"kind": "robot"},
        {"account": 7},
        {"account": None},
        {"to": "Ada"},
        {"to": []},
        {"to": ["Ada", 7]},
        {"to": ["*"]},
        {"replyTo": "../../x"},
        {"at": True},
        {"at": "1"},
        {"at": float("nan")},
        {"at": float("inf")},
        {"body": 7},
        *({"without": [field]} for field in ("from", "kind", "to", "at", "body")),
    ],
    ids=str,
)
def test_a_file_with_a_bad_field_is_no_message(east, fields, refused):
    scout = east.join("scout")
    bad = east.drop(**fields)
    assert east.engine.load_message("messages", bad) is Flaw.MALFORMED
    assert not scout.list()
    assert not scout.notices()
    with refused("no-such-message"):
        scout.read(bad)


@pytest.mark.parametrize("data", [b"", b"[]", b'{"from":', b"\xff\xfe", b"[" * 5000], ids=len)
def test_bytes_that_are_no_json_object_are_malformed(east, data):
    east.disk.put(f"agents/chat/{ID}.json", data)
    assert east.engine.load_message("chat", ID) is Flaw.MALFORMED


def test_a_missing_file_is_unreadable(east):
    assert east.engine.load_message("messages", ID) is Flaw.UNREADABLE


def test_unknown_fields_and_a_byte_order_mark_are_passed_over():
    data = b'\xef\xbb\xbf{"from":"Ada","kind":"person","at":1.0,"body":"hi","mood":[]}'
    assert Message.decode_post(ID, data) == Message(ID, "Ada", "person", None, None, 1, "hi")


@given(stamps, st.text())
@example(0, "abcdef abcdef")
def test_any_sender_makes_a_short_id_that_holds_its_stamp(stamp_ms, sender):
    made = new_id(id_prefix(stamp_ms, sender), Random(0))
    assert is_id(made)
    assert len(made) <= 45
    assert stamp_of(made) == stamp_ms
    assert not is_copy(made, sender)
    assert is_copy(made + "-laptop", sender)


@given(stamps, stamps, names, names)
def test_ids_sort_by_time(one_ms, other_ms, one, other):
    made = sorted(
        [new_id(id_prefix(one_ms, one), Random(0)), new_id(id_prefix(other_ms, other), Random(1))]
    )
    assert [stamp_of(each) for each in made] == sorted([one_ms, other_ms])


@pytest.mark.parametrize(("name", "made"), [("José Ü.", "jose-u"), ("李", "anon"), ("../x", "x")])
def test_a_slug_is_plain_ascii(name, made):
    assert slug(name) == made


@pytest.mark.parametrize(
    "text",
    [ID[1:], ID[:-1], ID + "\n", ID + ".json", ID.upper(), "٠" + ID[1:], "../../x", None],  # noqa: RUF001
)
def test_near_misses_are_no_ids(text):
    assert not is_id(text)


@given(keys)
def test_a_key_comes_back_from_a_file_name_that_no_file_system_alters(key):
    stem = encode_key(key)
    assert decode_key(stem) == key
    assert is_encoded_key(stem)
    assert re.fullmatch(r"(?:[a-z0-9-]|%[0-9a-f]{2})+", stem)


@pytest.mark.parametrize(
    ("key", "stem"),
    [
        ("bob", "bob"),
        ("Bob", "%42ob"),
        ("jos\u00e9", "jos%c3%a9"),
        ("jose\u0301", "jose%cc%81"),
        ("con", "%63on"),
        ("lpt1", "%6cpt1"),
        ("../x", "%2e%2e%2fx"),
    ],
)
def test_awkward_keys_have_fixed_file_names(key, stem):
    assert encode_key(key) == stem


@pytest.mark.parametrize("stem", ["", "Bob", "%62ob", "%C3%A9", "%ff", "con", "bob 2", "a.b"])
def test_a_key_has_only_one_spelling(stem):
    assert not is_encoded_key(stem)
