"""The scripted service scenarios, with every account's call made through the HTTP layer."""

from pathlib import Path

import pytest

from messages.dm.server import App
from messages.service import Event, EventType, Message, Receipt, Service, State, Summary
from sim.runner import run
from sim.scenario.load import load
from tests.messages.dm.inprocess import InProcessClient

SCENARIOS = sorted((Path(__file__).parents[3] / "scenarios/service").glob("*.yaml"))


class ScriptedHandoffs(Service):
    def complete_handoffs(self):
        """The scenario says when the transport accepts a handoff."""
        return set()


class OverHttp:
    """Stands in for a `Service`. Only administration and handoffs go to it directly."""

    def __init__(self, db, clock, loop, tokens, requests):
        self._service = ScriptedHandoffs(db, clock=clock)
        # The simulator counts writes, and has to forget those that a savepoint takes back.
        db.set_trace_callback(lambda sql: sql.startswith("ROLLBACK TO") and db.has_changed())
        self._app = App(self._service)
        self._loop, self._tokens, self._requests = loop, tokens, requests

    def __getattr__(self, name):
        assert "handoff" in name or name in ("add_member", "remove_member", "create_conversation")
        return getattr(self._service, name)

    def add_account(self, account, custodian):
        self._tokens[account] = self._service.sign_up(account, custodian=custodian)

    def send(self, request):
        return self._client(request.account).send(request)

    def delete(self, account, conversation, code):
        return Message.from_json(self._call(account, "DELETE", conversation, "messages", code))

    def receipt(self, account, conversation, code, kind, device, viewing):
        path, body = ("messages", code, "receipts"), {"kind": kind, "device_id": device}
        answer = self._call(account, "POST", conversation, *path, body=body, viewing=viewing)
        return Message.from_json(answer)

    def bulk(self, account, conversation, body, viewing):
        return self._call(account, "POST", conversation, "receipts", body=body, viewing=viewing)

    def message(self, account, conversation, code, viewing):
        answer = self._call(account, "GET", conversation, "messages", code, viewing=viewing)
        return Message.from_json(answer)

    def history(self, account, conversation, **query):
        page = self._call(account, "GET", conversation, "messages", **query)
        return tuple(map(Message.from_json, page["messages"]))

    def receipts(self, account, conversation, code, viewing):
        path = "messages", code, "receipts"
        answer = self._call(account, "GET", conversation, *path, viewing=viewing)
        return tuple(Receipt(**each) for each in answer["receipts"])

    def summary(self, account, conversation, viewing):
        body = self._call(account, "GET", conversation, viewing=viewing)
        status = body.pop("last_message_status")
        return Summary(**body, last_message_status=status and State(status))

    def feed(self, account, **query):
        events = self._client(account).call("GET", "feed", **query)["events"]
        return tuple(Event(**each | {"type": EventType(each["type"])}) for each in events)

    def _call(self, account, method, *path, **rest):
        return self._client(account).call(method, "conversations", *path, **rest)

    def _client(self, account):
        self._requests.append(account)
        return InProcessClient(self._app, self._tokens[account], self._loop)


@pytest.mark.parametrize("path", SCENARIOS, ids=lambda path: path.stem)
def test_a_scenario_passes_through_the_http_layer(path, loop, monkeypatch):
    tokens, requests = {}, []
    monkeypatch.setattr(
        "sim.service.actors.server.Service",
        lambda db, clock: OverHttp(db, clock, loop, tokens, requests),
    )
    assert run(load(path)).violations == ()
    assert requests
