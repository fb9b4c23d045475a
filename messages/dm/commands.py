"""The commands. Each prints its answer or raises, and a send also returns its exit status."""

import signal
import sys
import time
from argparse import Namespace
from functools import partial
from typing import NoReturn

from messages.cli.terminal import DONE, REFUSED, BadInput, read_stdin
from messages.dm import show
from messages.dm.client import TIMEOUT_S
from messages.dm.device import Device
from messages.dm.routes import Json, error_to_json, to_json
from messages.service import Busy, Entry, Offline, Refused, Service, State, limits
from messages.service.errors import not_found, too_large

_WATCH_WAIT_MS = 2_000  # short, so that `--watch` also sends what other commands left Waiting


def serve(service: Service, options: Namespace) -> None:
    try:
        from messages.dm import server
    except ModuleNotFoundError:
        raise BadInput("serve needs an extra: pip install '.[server]' in a clone") from None
    try:
        listener = server.listen(options.host, options.port)
    except (OSError, OverflowError, TypeError) as error:
        raise BadInput(f"cannot listen on {options.host}:{options.port}: {error}") from None
    # Exit by closing the database, which moves the write-ahead log into its file.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    host, port = listener.getsockname()[:2]
    if not (host.startswith("127.") or host == "::1"):
        show.note("tokens and messages cross the network in the clear unless TLS is in front")
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    show.emit(options, {"url": url}, [f"Listening on {url}"])
    server.Server(service).run([listener])


def add_account(service: Service, options: Namespace) -> None:
    token = service.sign_up(options.account, custodian=options.custodian)
    show.emit(options, {"token": token}, [token])


def issue_token(service: Service, options: Namespace) -> None:
    token = service.issue_token(options.account)
    show.emit(options, {"token": token}, [token])


def revoke(service: Service, options: Namespace) -> None:
    count = service.revoke_tokens(options.account)
    show.emit(options, {"revoked": count}, [f"Tokens revoked: {count}"])


class Commands:
    def __init__(self, device: Device, options: Namespace) -> None:
        self.device, self.options = device, options
        self._call, self._emit = device.client.call, partial(show.emit, options)
        self._path = "conversations", getattr(options, "conversation", "")

    def send(self) -> int:
        body = read_stdin(limits.BODY_MAX_BYTES) if self.options.body == "-" else self.options.body
        if body is None:
            raise too_large(f"the body is over the limit of {limits.BODY_MAX_BYTES} bytes")
        entry = self.device.outbox.queue(self.options.conversation, body, key=self.options.key)
        return self._send_and_show(entry.request.key)

    def retry(self) -> int:
        self.device.outbox.retry(self.options.key)
        return self._send_and_show(self.options.key)

    def discard(self) -> None:
        self.device.outbox.discard(self.options.key)
        self._emit({"discarded": self.options.key}, [f"Discarded {self.options.key}"])

    def outbox(self) -> None:
        entries = [_entry_to_json(each) for each in self.device.outbox.entries()]
        self._emit({"outbox": entries}, map(show.message, entries))

    def history(self) -> None:
        query = {name: getattr(self.options, name) for name in ("before", "limit", "viewing")}
        page = self._call("GET", *self._path, "messages", **query)
        self._emit(page, map(show.message, page["messages"]))

    def delete(self) -> None:
        message = self._call("DELETE", *self._path, "messages", self.options.code)
        self._emit(message, [show.message(message)])

    def conversations(self) -> None:
        pages = self.device.client.paged("conversations", viewing=self.options.viewing)
        found = sorted(pages, key=lambda each: each["conversation"])
        self._emit({"conversations": found}, map(show.summary, found))

    def receipts(self) -> None:
        kind, code, viewing = self.options.kind, self.options.up_to, self.options.viewing
        if (only := self.options.only) is not None:
            path = *self._path, "messages", only, "receipts"
            body = {"kind": kind, "device_id": self.device.id}
            message = self._call("POST", *path, body=body, viewing=viewing)
            return self._emit(message, [f"Marked {only} {kind}"])
        if code is None:
            page = self._call("GET", *self._path, "messages", limit=1, viewing=viewing)
            code = page["messages"][0]["id"] if page["messages"] else None
        answer: Json = {"updated": 0, "unread_count": 0, "last_read_message_id": None}
        if code is not None:
            answer = self.device.mark_up_to(kind, self.options.conversation, code, viewing)
        return self._emit(answer, [f"Marked {answer['updated']} {kind}; {show.unread(answer)}"])

    def inbox(self) -> None:
        if self.options.watch:
            self._watch()
        events = self.device.new_events()
        self._emit({"events": events}, map(show.event, events))
        self._acknowledge(events)

    def create_group(self) -> None:
        body = {"title": self.options.title, "members": self.options.members}
        answer = self._call("POST", "groups", body=body)
        self._emit(answer, [answer["conversation"]])

    def members(self) -> None:
        """List the members or, given an account, add or remove it."""
        account = [self.options.account] if "account" in self.options else []
        answer = self._call(self.options.method, *self._path, "members", *account)
        self._emit(answer, answer.get("members", []))

    def _send_and_show(self, key: str) -> int:
        """Send a Waiting message. Without `--wait`, JSON shows its first state unless it fails."""
        wait_ms = self.options.wait if self.options.timeout is None else self.options.timeout
        first, start_s = self._state(key), time.monotonic()
        if not self.options.json:
            self._emit(first, [show.message(first)])
        while True:
            reason = self.device.flush()
            if (latest := self._state(key))["message_state"] != State.WAITING:
                is_failed = latest["message_state"] == State.FAILED
                shown = first if wait_ms is None and not is_failed else latest
                self._emit(shown, [show.message(latest)])
                return REFUSED if is_failed else DONE
            error = error_to_json(reason) if isinstance(reason, Refused) else {}  # a bad token
            is_locked = isinstance(reason, BlockingIOError)
            limit_s = TIMEOUT_S * is_locked if wait_ms is None else wait_ms / 1000
            if error or time.monotonic() - start_s >= limit_s:
                break
            time.sleep(0.02 if is_locked else 0.25)
        self._emit(latest | error, [])
        show.note(f"Waiting: {reason or 'its retry is not due'}. The next dm command tries again")
        return DONE if wait_ms is None and not error else REFUSED

    def _state(self, key: str) -> Json:
        if entry := self.device.outbox.entry(key):
            return _entry_to_json(entry)
        if message := self.device.outbox.answer(key):
            return to_json(message) | {"key": key}
        raise not_found("message in the outbox")  # Another process has discarded it.

    def _watch(self) -> NoReturn:
        reachable, events = True, list[Json]()
        while True:
            try:
                if not events:  # Or else they have been printed, and their receipts got lost.
                    for event in (events := self.device.new_events(_WATCH_WAIT_MS * reachable)):
                        self._emit(event, [show.event(event)])
                self._acknowledge(events)
                reachable, events = True, []
                self.device.flush()
            except (Offline, Busy) as error:
                if reachable:
                    show.note(f"{error}. Trying again")
                reachable = False
                time.sleep(1)

    def _acknowledge(self, events: list[Json]) -> None:
        """Send receipts for printed events, then move the cursor past them."""
        newest = {e["conversation"]: e["message_id"] for e in events if e["type"] == "message"}
        for conversation, code in newest.items() if self.options.mark_delivered else ():
            try:
                self.device.mark_up_to("delivered", conversation, code, None)
            except Refused as error:
                if error.code not in ("not_found", "read_only_view"):  # We have left the group.
                    raise
        if events:
            self.device.save_cursor(events[-1])


def _entry_to_json(entry: Entry) -> Json:
    fields = {name: getattr(entry.request, name) for name in ("conversation", "key", "body")}
    error = error_to_json(entry.failure) if entry.failure else {}
    return {"message_state": entry.state, **fields, "attempts": entry.attempts, **error}
