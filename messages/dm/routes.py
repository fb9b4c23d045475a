"""The routes and their JSON. Each only translates to a call on `Service`, which holds the rules."""

import re
import secrets
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import attrs

from messages.service import Event, Failure, Message, Refused, Send, Service, Summary
from messages.service.errors import invalid

Json: TypeAlias = dict[str, Any]
Handler: TypeAlias = Callable[["Call"], Json]

ROUTE_HEADER = "dm-route"  # tells a route's answer from a proxy's, or from one to a wrong URL


def to_json(value: Message | Summary | Event) -> Json:
    state = {"message_state": value.status} if isinstance(value, Message) else {}
    return attrs.asdict(value, recurse=False) | state


def error_to_json(error: Refused | Failure) -> Json:
    return {"error": {"status": error.status, "code": error.code, "message": error.detail}}


@attrs.define
class Call:
    """An authenticated request, with one method for each route."""

    service: Service
    account: str
    query: Mapping[str, str]
    body: Json
    viewing: str | None
    conversation: str = ""  # This and the next two come from the path, if it has them.
    code: str = ""
    member: str = ""

    def summaries(self) -> Json:
        after, limit = self.query.get("after", ""), self.number("limit", 100)
        after = after and self.service.resolve(self.viewing or self.account, after)
        page = self.service.summaries(self.account, after=after, limit=limit, viewing=self.viewing)
        return {"conversations": [self._json(each) for each in page]}

    def summary(self) -> Json:
        return self._json(self.service.summary(*self._target(), viewing=self.viewing))

    def send(self) -> Json:
        key, body = self.body.get("key", secrets.token_hex(16)), self.body.get("body", "")
        request = Send(*self._target(create=True), key, body, self.body.get("folds", ()))
        return self._json(self.service.send(request))

    def history(self) -> Json:
        where, before, limit = self._target(), self.query.get("before"), self.number("limit", 100)
        page = self.service.history(*where, before=before, limit=limit, viewing=self.viewing)
        return {"messages": [self._json(each) for each in page]}

    def message(self) -> Json:
        return self._json(self.service.message(*self._target(), self.code, viewing=self.viewing))

    def delete(self) -> Json:
        return self._json(self.service.delete(*self._target(), self.code))

    def receipts(self) -> Json:
        found = self.service.receipts(*self._target(), self.code, viewing=self.viewing)
        return {"receipts": [attrs.asdict(each) for each in found]}

    def mark_one(self) -> Json:
        kind, device = self.body.get("kind", ""), self.body.get("device_id")
        where = *self._receipt_target(), self.code
        return self._json(self.service.receipt(*where, kind, device=device, viewing=self.viewing))

    def mark_up_to(self) -> Json:
        return dict(self.service.bulk(*self._receipt_target(), self.body, viewing=self.viewing))

    def create_group(self) -> Json:
        title, others = self.body.get("title", ""), self.body.get("members", ())
        return {"conversation": self.service.create_group(self.account, title, others)}

    def members(self) -> Json:
        return {"members": self.service.members(*self._target(), viewing=self.viewing)}

    def add_member(self) -> Json:
        self.service.add_member(self._target()[1], self.member, by=self.account)
        return {"added": self.member}

    def remove_member(self) -> Json:
        self.service.remove_member(self._target()[1], self.member, by=self.account)
        return {"removed": self.member}

    def feed(self) -> Json:
        after, limit = self.number("after", 0), self.number("limit", 100)
        page = self.service.feed(self.account, after=after, limit=limit)
        return {"events": list(map(self._json, page)), "cursor": page[-1].id if page else after}

    def number(self, name: str, default: int) -> int:
        if not re.fullmatch("[0-9]{1,18}", text := self.query.get(name, str(default))):
            raise invalid(f"{name} must be a whole number")
        return int(text)

    def _target(self, *, create: bool = False) -> tuple[str, str]:
        """The caller, and the stored name of the conversation in the path."""
        reader = self.viewing or self.account
        return self.account, self.service.resolve(reader, self.conversation, create=create)

    def _receipt_target(self) -> tuple[str, str]:
        """Like `_target`. A custodian that names its ward's conversation is viewing that ward."""
        self.viewing = self.viewing or self.service.ward_in(self.account, self.conversation)
        return self._target()

    def _json(self, value: Message | Summary | Event) -> Json:
        """The value, with its conversation as the reader calls it."""
        reader = self.viewing or self.account
        address = self.conversation or self.service.address_of(reader, value.conversation)
        return to_json(value) | {"conversation": address}


_CONVERSATION = "/conversations/{conversation}"
ROUTES: dict[str, dict[str, Handler]] = {
    _CONVERSATION + "/messages": {"GET": Call.history, "POST": Call.send},
    _CONVERSATION + "/messages/{code}": {"GET": Call.message, "DELETE": Call.delete},
    _CONVERSATION + "/messages/{code}/receipts": {"GET": Call.receipts, "POST": Call.mark_one},
    _CONVERSATION + "/receipts": {"POST": Call.mark_up_to},
    _CONVERSATION + "/members": {"GET": Call.members},
    _CONVERSATION + "/members/{member}": {"PUT": Call.add_member, "DELETE": Call.remove_member},
    _CONVERSATION: {"GET": Call.summary},
    "/conversations": {"GET": Call.summaries},
    "/groups": {"POST": Call.create_group},
    "/feed": {"GET": Call.feed},
    "/me": {"GET": lambda call: {"account": call.account}},
}
