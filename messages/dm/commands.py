"""The commands that an account uses. Each prints its answer, or raises."""

import sys
import time
from argparse import Namespace
from functools import partial
from typing import NoReturn

import attrs

from messages.dm import show
from messages.dm.client import TIMEOUT_S
from messages.dm.device import Device
from messages.dm.wire import Json, error_to_json, message_to_json
from messages.service import Busy, Entry, Offline, Refused, State, limits
from messages.service.errors import not_found, too_large

_PAGE = limits.PAGE_MAX
_WATCH_WAIT_MS = 2_000  # short, so that `--watch` also sends what other commands left Waiting
_PAUSE_S = 0.25
_WAIT_S = 90


class NotSent(Exception):
    """The message is Failed, or is Waiting after `--wait` or a bad token. It has been printed."""


class Commands:
    def __init__(self, device: Device, options: Namespace) -> None:
        self.device, self.options = device, options
        self._call, self._emit = device.client.call, partial(show.emit, options)
        self._path = "conversations", getattr(options, "conversation", "")

    def send(self) -> None:
        body = _read_stdin() if self.options.body == "-" else self.options.body
        entry = self.device.outbox.queue(self.options.conversation, body, key=self.options.key)
        self._send_and_show(entry.request.key)

    def retry(self) -> None:
        self.device.outbox.retry(self.options.key)
        self._send_and_show(self.options.key)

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
        get = partial(self._call, "GET", "conversations", limit=_PAGE, viewing=self.options.viewing)
        found = list(page := get()["conversations"])
        while len(page) == _PAGE:
            found += (page := get(after=page[-1]["conversation"])["conversations"])
        found.sort(key=lambda each: each["conversation"])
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
        self.device.rewind_if_restored()
        events = list(self.device.events(after=self.device.cursor))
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

    def _send_and_show(self, key: str) -> None:
        """Send a Waiting message. Without `--wait`, JSON shows its first state unless it fails."""
        first, timeout_s = self._state(key), self.options.timeout
        wait = self.options.wait or timeout_s is not None
        end_s = time.monotonic() + (_WAIT_S * wait if timeout_s is None else timeout_s)
        if not self.options.json:
            self._emit(first, [show.message(first)])
        while True:
            reason = self.device.flush(lock_wait_s=TIMEOUT_S)
            state = (latest := self._state(key))["message_state"]
            if state != State.WAITING or isinstance(reason, Refused) or time.monotonic() >= end_s:
                break
            time.sleep(_PAUSE_S)
        if state != State.WAITING:
            self._emit(latest if wait or state == State.FAILED else first, [show.message(latest)])
        elif isinstance(reason, Refused):
            self._emit(latest | error_to_json(reason.status, reason.code, reason.detail), [])
            show.note(f"{reason.detail}. The message stays Waiting until that is put right")
            raise NotSent
        else:
            self._emit(latest, [])
            cause = f"{reason}. " if reason else ""
            show.note(f"{cause}The next dm command, or a running `dm inbox --watch`, will send it")
        if state == State.FAILED or (state == State.WAITING and wait):
            raise NotSent

    def _state(self, key: str) -> Json:
        if entry := self.device.outbox.entry(key):
            return _entry_to_json(entry)
        if message := self.device.outbox.answer(key):
            return message_to_json(message) | {"key": key}
        raise not_found("message in the outbox")  # Another process has discarded it.

    def _watch(self) -> NoReturn:
        shown: set[tuple[int, int]] = set()  # A page is fetched again if its receipts got lost.
        reachable = True
        while True:
            try:
                self.device.rewind_if_restored()
                query: Json = {"after": self.device.cursor, "wait_ms": _WATCH_WAIT_MS * reachable}
                events = self._call("GET", "feed", limit=_PAGE, **query)["events"]
                for event in events:
                    if (event["id"], event["at_ms"]) not in shown:
                        self._emit(event, [show.event(event)])
                shown = {(event["id"], event["at_ms"]) for event in events}
                self._acknowledge(events)
                reachable = True
                self.device.flush()
            except (Offline, Busy) as error:
                if reachable:
                    show.note(f"{error}. Trying again")
                reachable = False
                time.sleep(4 * _PAUSE_S)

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
    error = error_to_json(*attrs.astuple(entry.failure)) if entry.failure else {}
    return {"message_state": entry.state, **fields, "attempts": entry.attempts, **error}


def _read_stdin() -> str:
    data = sys.stdin.buffer.read(limits.BODY_MAX_BYTES + 1) if sys.stdin else b""
    if len(data) > limits.BODY_MAX_BYTES:
        raise too_large(f"the body is over the limit of {limits.BODY_MAX_BYTES} bytes")
    return data.decode("utf-8-sig", errors="surrogateescape")
