"""The routes. Each only translates to a call on `Service`, which holds the rules."""

import re
import secrets
from collections.abc import Callable, Mapping

import attrs

from messages.dm.wire import Json, message_to_json
from messages.service import Message, Send, Service
from messages.service.errors import invalid


@attrs.define
class Call:
    """An authenticated request, with one method for each route."""

    service: Service
    account: str
    path: Mapping[str, str]
    query: Mapping[str, str]
    body: Json
    viewing: str | None

    def summaries(self) -> Json:
        after, limit = self.query.get("after", ""), self.number("limit", 100)
        after = after and self.service.resolve(self.viewing or self.account, after)
        page = self.service.summaries(self.account, after=after, limit=limit, viewing=self.viewing)
        return {"conversations": [self._with_address(each) for each in page]}

    def summary(self) -> Json:
        return self._with_address(self.service.summary(*self._target(), viewing=self.viewing))

    def send(self) -> Json:
        key, body = self.body.get("key", secrets.token_hex(16)), self.body.get("body", "")
        request = Send(*self._target(create=True), key, body, self.body.get("folds", ()))
        return self._message_json(self.service.send(request))

    def history(self) -> Json:
        where, before, limit = self._target(), self.query.get("before"), self.number("limit", 100)
        page = self.service.history(*where, before=before, limit=limit, viewing=self.viewing)
        return {"messages": [self._message_json(each) for each in page]}

    def message(self) -> Json:
        code = self.path["code"]
        return self._message_json(self.service.message(*self._target(), code, viewing=self.viewing))

    def delete(self) -> Json:
        return self._message_json(self.service.delete(*self._target(), self.path["code"]))

    def receipts(self) -> Json:
        found = self.service.receipts(*self._target(), self.path["code"], viewing=self.viewing)
        return {"receipts": [attrs.asdict(each) for each in found]}

    def mark_one(self) -> Json:
        kind, device = self.body.get("kind", ""), self.body.get("device_id")
        where = *self._receipt_target(), self.path["code"]
        message = self.service.receipt(*where, kind, device=device, viewing=self.viewing)
        return self._message_json(message)

    def mark_up_to(self) -> Json:
        return dict(self.service.bulk(*self._receipt_target(), self.body, viewing=self.viewing))

    def create_group(self) -> Json:
        title, others = self.body.get("title", ""), self.body.get("members", ())
        return {"conversation": self.service.create_group(self.account, title, others)}

    def members(self) -> Json:
        return {"members": self.service.members(*self._target(), viewing=self.viewing)}

    def add_member(self) -> Json:
        self.service.add_member(self._target()[1], self.path["account"], by=self.account)
        return {"added": self.path["account"]}

    def remove_member(self) -> Json:
        self.service.remove_member(self._target()[1], self.path["account"], by=self.account)
        return {"removed": self.path["account"]}

    def feed(self) -> Json:
        after, limit = self.number("after", 0), self.number("limit", 100)
        events = self.service.feed(self.account, after=after, limit=limit)
        page = [self._with_address(each) for each in events]
        return {"events": page, "cursor": page[-1]["id"] if page else after}

    def number(self, name: str, default: int) -> int:
        if not re.fullmatch("[0-9]{1,18}", text := self.query.get(name, str(default))):
            raise invalid(f"{name} must be a whole number")
        return int(text)

    def _target(self, *, create: bool = False) -> tuple[str, str]:
        """The caller, and the stored name of the conversation in the path."""
        reader, address = self.viewing or self.account, self.path["conversation"]
        return self.account, self.service.resolve(reader, address, create=create)

    def _receipt_target(self) -> tuple[str, str]:
        """Like `_target`. A custodian that names its ward's conversation is viewing that ward."""
        self.viewing = self.viewing or self.service.ward_in(self.account, self.path["conversation"])
        return self._target()

    def _message_json(self, message: Message) -> Json:
        return message_to_json(message) | {"conversation": self.path["conversation"]}

    def _with_address(self, value: attrs.AttrsInstance) -> Json:
        """A summary or an event, with its conversation as the reader calls it."""
        body, reader = attrs.asdict(value, recurse=False), self.viewing or self.account
        return body | {"conversation": self.service.address_of(reader, body["conversation"])}


Handler = Callable[[Call], Json]

_CONVERSATION = "/conversations/{conversation}"
ROUTES: dict[str, dict[str, Handler]] = {
    _CONVERSATION + "/messages": {"GET": Call.history, "POST": Call.send},
    _CONVERSATION + "/messages/{code}": {"GET": Call.message, "DELETE": Call.delete},
    _CONVERSATION + "/messages/{code}/receipts": {"GET": Call.receipts, "POST": Call.mark_one},
    _CONVERSATION + "/receipts": {"POST": Call.mark_up_to},
    _CONVERSATION + "/members": {"GET": Call.members},
    _CONVERSATION + "/members/{account}": {"PUT": Call.add_member, "DELETE": Call.remove_member},
    _CONVERSATION: {"GET": Call.summary},
    "/conversations": {"GET": Call.summaries},
    "/groups": {"POST": Call.create_group},
    "/feed": {"GET": Call.feed},
    "/me": {"GET": lambda call: {"account": call.account}},
}
