import asyncio
import json
from contextlib import closing

import pytest

from messages.dm import routes, server
from messages.service import Refused, Send, Service, connect, limits
from tests.messages.dm.inprocess import InProcessClient, request
from tests.messages.service.world import Clock, bulk_body, refused

EVERY_ROUTE = [(method, path) for path, handlers in routes.ROUTES.items() for method in handlers]
BODY = {"body": "hi", "kind": "read", **bulk_body("read", "000")}


class Site:
    """Ada, Bo and Cy, and Bot in Cy's custody."""

    def __init__(self, db, loop):
        self.db, self.loop = db, loop
        self.service = Service(db, clock=Clock())
        self.app = server.App(self.service)
        self.tokens = {name: self.service.sign_up(name) for name in ("ada", "bo", "cy")}
        self.tokens["bot"] = self.service.sign_up("bot", custodian="cy")

    def call(self, account, *args, **rest):
        return InProcessClient(self.app, self.tokens[account], self.loop).call(*args, **rest)

    def send(self, account, conversation, body="hi"):
        path = "conversations", conversation, "messages"
        return self.call(account, "POST", *path, body={"body": body})

    def group(self, owner, *others):
        body = {"title": "team", "members": others}
        return self.call(owner, "POST", "groups", body=body)["conversation"]

    def start(self, account, method, target, *chunks, **headers):
        headers = {"Authorization": f"Bearer {self.tokens[account]}", **headers}
        return request(self.app, method, target, headers, chunks or [json.dumps(BODY).encode()])

    def raw(self, *args, **headers):
        status, _, body = self.loop.run_until_complete(self.start(*args, **headers))
        return status, json.loads(body)


@pytest.fixture
def site(loop, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "LOCK_TIMEOUT_MS", 0)
    with closing(connect(tmp_path / "dm.db")) as db:
        yield Site(db, loop)


def test_a_bulk_receipt_has_the_specifications_request_and_answer(site):
    for _ in range(5):
        site.send("ada", "c:bo")
    body = b'{"type": "receipts.read", "data": {"up_to": "003"}}'
    answer = {"updated": 4, "unread_count": 1, "last_read_message_id": "003"}
    assert site.raw("bo", "POST", "/conversations/c:ada/receipts", body) == (200, answer)


def test_a_message_is_delivered_once_the_recipients_feed_holds_it(site):
    assert site.send("ada", "c:bo")["message_state"] == "sent"
    [arrival], [status] = (site.call(each, "GET", "feed")["events"] for each in ("bo", "ada"))
    assert (arrival["conversation"], arrival["body"]) == ("c:ada", "hi")
    assert (status["conversation"], status["status"]) == ("c:bo", "delivered")
    assert site.service.next_handoff_ms() is None


def test_both_sides_of_a_direct_conversation_share_it_whatever_their_names(site):
    odd = "a/b?c#%2F é"
    site.tokens[odd] = site.service.sign_up(odd)
    assert (site.send("ada", f"c:{odd}")["id"], site.send(odd, "c:ada")["id"]) == ("000", "001")
    [summary] = site.call("ada", "GET", "conversations")["conversations"]
    assert (summary["conversation"], summary["unread_count"]) == (f"c:{odd}", 1)


def test_a_conversation_stored_under_a_direct_name_is_not_mixed_up_with_the_direct_one(site):
    site.service.create_conversation("c:bo", ["ada", "bo"])
    site.send("bo", "c:bo", "stored")
    site.send("bo", "c:ada", "direct")
    names = [each["conversation"] for each in site.call("ada", "GET", "feed")["events"]]
    found = [site.call("ada", "GET", "conversations", each, "messages", "000") for each in names]
    assert [each["body"] for each in found] == ["stored", "direct"]


def test_null_counts_as_an_absent_field(site):
    body = b'{"body": "hi", "key": null, "folds": null}'
    assert site.raw("ada", "POST", "/conversations/c:bo/messages", body)[0] == 200
    body = b'{"type": "receipts.read", "data": {"up_to": "000", "device_id": null}}'
    assert site.raw("bo", "POST", "/conversations/c:ada/receipts", body)[1]["updated"] == 1


def test_a_405_names_the_methods_that_are_allowed(site):
    status, headers, _ = site.loop.run_until_complete(site.start("ada", "PUT", "/feed"))
    assert (status, headers[b"allow"]) == (405, b"GET")


def test_a_refused_send_starts_no_conversation(site):
    with refused(site.db, 422, "validation_error"):
        site.send("ada", "c:bo", "")
    with refused(site.db, 404, "not_found"):
        site.send("ada", "c:nobody")


def test_conversations_come_in_pages(site):
    for other in ("bo", "cy", "bot"):
        site.send("ada", f"c:{other}")
    first = site.call("ada", "GET", "conversations", limit=2)["conversations"]
    rest = site.call("ada", "GET", "conversations", after=first[-1]["conversation"])
    names = [each["conversation"] for each in first + rest["conversations"]]
    assert (len(first), sorted(names)) == (2, ["c:bo", "c:bot", "c:cy"])


@pytest.mark.parametrize(("method", "path"), [*EVERY_ROUTE, ("GET", "/nowhere"), ("TRACE", "/me")])
def test_every_request_needs_a_live_token(site, method, path):
    site.service.revoke_tokens("ada")
    for header in ("", "Bearer", f"Basic {site.tokens['bo']}", f"Bearer {site.tokens['ada']}"):
        status, body = site.raw("ada", method, path, Authorization=header)
        assert (status, body["error"]["code"]) == (401, "unauthorized")


def test_only_a_hash_of_a_token_is_stored(site):
    secret = site.tokens["ada"].rpartition("_")[2]
    assert secret not in "".join(site.db.iterdump()).lower()


def test_a_name_that_has_had_a_token_is_not_given_out_again(site):
    site.service.revoke_tokens("ada")
    with refused(site.db, 409, "conflict"):
        site.service.sign_up("ada")
    assert site.service.authenticate(site.service.issue_token("ada")) == "ada"


@pytest.mark.parametrize(("method", "path"), [r for r in EVERY_ROUTE if "{conversation}" in r[1]])
def test_an_outsider_cannot_tell_a_conversation_from_none(site, method, path):
    group = site.group("ada", "bo")
    site.send("ada", group)
    site.send("ada", "c:bo")
    names = (group, site.service.resolve("ada", "c:bo"), "g:none@ada")
    targets = (path.format(conversation=each, code="000", member="cy") for each in names)
    one, two, absent = (site.raw("cy", method, each) for each in targets)
    assert one == two == absent
    assert absent[0] == 404


def test_two_accounts_can_use_one_title_and_only_the_owner_removes_others(site):
    team = site.group("ada", "bo")
    assert (team, site.group("cy", "bot")) == ("g:team@ada", "g:team@cy")
    path = "conversations", team, "members"
    site.call("bo", "PUT", *path, "cy")
    with refused(site.db, 403, "forbidden"):
        site.call("bo", "DELETE", *path, "cy")
    site.call("ada", "DELETE", *path, "cy")
    site.call("bo", "DELETE", *path, "bo")
    assert site.call("ada", "GET", *path) == {"members": ["ada"]}


@pytest.mark.parametrize("viewing", ["bot", None])
@pytest.mark.parametrize("route", [("receipts",), ("messages", "000", "receipts")])
def test_a_custodian_reads_its_wards_messages_and_cannot_mark_them(site, viewing, route):
    site.send("ada", "c:bot")
    page = site.call("cy", "GET", "conversations", "c:ada", "messages", viewing="bot")
    assert [each["body"] for each in page["messages"]] == ["hi"]
    with refused(site.db, 403, "read_only_view"):
        site.call("cy", "POST", "conversations", "c:ada", *route, body=BODY, viewing=viewing)


def test_a_custodian_cannot_send_as_its_ward(site):
    with refused(site.db, 403, "read_only_view"):
        site.call("cy", "POST", "conversations", "c:ada", "messages", body=BODY, viewing="bot")


@pytest.mark.parametrize("value", [None, 1, True, [], [[]], {}, {"a": 1}, "", "x" * 200])
@pytest.mark.parametrize("path", [path for method, path in EVERY_ROUTE if method == "POST"])
def test_a_field_of_the_wrong_type_gets_no_server_error(site, path, value):
    site.send("ada", "c:bo")
    good = BODY | {"title": "t", "members": ["ada"]}
    for field in (*good, "key", "folds", "device_id"):
        data = json.dumps(good | {field: value}).encode()
        status, _ = site.raw("bo", "POST", path.format(conversation="c:ada", code="000"), data)
        assert status in (200, 404, 409, 422)


@pytest.mark.parametrize("data", [b"", b"[]", b"{", b"\xff", b"[" * 100_000, b'{"body":"\\ud800"}'])
def test_a_body_that_is_no_json_object_is_refused(site, data):
    assert site.raw("ada", "POST", "/conversations/c:bo/messages", data)[0] == 422


@pytest.mark.parametrize(
    "target",
    ["/feed?wait_ms=60001", "/feed?limit=1001", "/feed?after=-1", "/conversations?limit=x"],
)
def test_a_page_or_a_wait_past_its_limit_is_refused(site, target):
    assert site.raw("ada", "GET", target)[0] == 422


def test_the_largest_message_fits_in_a_request_and_a_larger_one_is_refused(site):
    assert site.send("ada", "c:bo", "\x01" * limits.BODY_MAX_BYTES)["id"] == "000"
    with refused(site.db, 413, "too_large"):
        site.send("ada", "c:bo", "x" * (limits.BODY_MAX_BYTES + 1))


def test_an_oversized_or_stalled_request_is_refused_before_its_end(site, monkeypatch):
    monkeypatch.setattr(server, "REQUEST_TIMEOUT_S", 0.01)
    post = "ada", "POST", "/conversations/c:bo/messages"
    assert site.raw(*post, None, **{"Content-Length": "1000000000"})[0] == 413
    assert site.raw(*post, *[b" " * 100_000] * 6, None)[0] == 413
    assert site.raw(*post, b"{", None)[0] == 408


def test_a_locked_database_is_busy_for_writers_only(site, tmp_path):
    with closing(connect(tmp_path / "dm.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        status, body = site.raw("ada", "POST", "/conversations/c:bo/messages")
        assert (status, body["error"]["code"]) == (503, "busy")
        assert site.raw("ada", "GET", "/conversations")[0] == 200


def test_writes_that_arrive_together_share_a_commit_and_a_refused_one_spoils_nothing(site):
    async def together():
        targets = (f"/conversations/c:{name}/messages" for name in ("bo", "nobody", "cy"))
        return await asyncio.gather(*(site.start("ada", "POST", each) for each in targets))

    statements = []
    site.db.set_trace_callback(statements.append)
    assert [each[0] for each in site.loop.run_until_complete(together())] == [200, 404, 200]
    assert statements.count("BEGIN IMMEDIATE") == 1
    assert [each.last_message_status for each in site.service.summaries("ada")] == ["delivered"] * 2


def test_a_full_disk_acknowledges_nothing(site):
    site.db.execute("PRAGMA max_page_count = 1")
    data = json.dumps({"body": "x" * 60_000}).encode()
    assert site.raw("ada", "POST", "/conversations/c:bo/messages", data)[0] == 500
    assert site.service.summaries("ada") == ()


def long_poll_during(site, action):
    async def both():
        poll = asyncio.create_task(site.start("bo", "GET", "/feed?wait_ms=60000"))
        await asyncio.sleep(0.01)
        assert not poll.done()
        action()
        return await asyncio.wait_for(poll, 5)

    status, _, body = site.loop.run_until_complete(both())
    return status, json.loads(body)


def send_to_bo(site):
    conversation = site.service.resolve("ada", "c:bo", create=True)
    site.service.send(Send("ada", conversation, "k", "hi"))
    site.app.complete_handoffs()


def test_a_long_poll_ends_with_an_event_or_at_its_time(site):
    assert site.call("bo", "GET", "feed", wait_ms=1) == {"events": [], "cursor": 0}
    _, page = long_poll_during(site, lambda: send_to_bo(site))
    assert ([each["body"] for each in page["events"]], page["cursor"]) == (["hi"], 1)


def test_a_long_poll_gives_nothing_to_a_token_revoked_meanwhile(site):
    status, _ = long_poll_during(site, lambda: (site.service.revoke_tokens("bo"), send_to_bo(site)))
    assert status == 401
    with pytest.raises(Refused):
        site.call("bo", "GET", "me")


def test_a_shutdown_ends_long_polls(site):
    assert long_poll_during(site, site.app.end_long_polls) == (200, {"events": [], "cursor": 0})
