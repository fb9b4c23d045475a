"""The model of the service: what each accepted request and handoff should do."""

from typing import Literal

import attrs

from sim.service.history.conversations import (
    BULK_CAP,
    ConversationModel,
    MessageModel,
    Recipient,
    Recipients,
    status_of,
    unmarked,
)
from sim.service.requests import (
    IMPORTED_BODY,
    AnyRequest,
    DeleteMessage,
    ImportBacklog,
    MarkOne,
    MarkUpTo,
    MessageRequest,
    SendMessage,
    SetMembership,
    Status,
)
from sim.service.setup import Setup


@attrs.define
class EventModel:
    """An event that should be in an account's feed."""

    type: Literal["message", "message_status", "message_deleted"]
    message: MessageModel
    at_ms: int
    status: Status | None = None
    accepted: bool = False  # whether the service has heard that the transport took it


@attrs.frozen
class Effect:
    """What a request should have done."""

    changed: int = 0  # messages
    left_over: int = 0  # messages that a bulk receipt did not mark because of the cap
    moved_last_read: bool = False
    marked: tuple[MessageModel, ...] = ()  # by a receipt


NO_EFFECT = Effect()


@attrs.define
class StateChange:
    """A message has reached its present status."""

    message: MessageModel
    before: Status | Literal["waiting"]


class ServiceModel:
    def __init__(self, setup: Setup) -> None:
        self.custodians = {name: each.custodian for name, each in setup.accounts.items()}
        self.conversations = {
            name: ConversationModel(set(setup.members(name))) for name in setup.conversations
        }
        self.feeds: dict[str, list[EventModel]] = {name: [] for name in setup.accounts}
        self.by_key: dict[tuple[str, str], MessageModel] = {}  # by account and key
        self.changes: list[StateChange] = []  # until they have been emitted

    def apply(self, request: AnyRequest, now_ms: int) -> Effect:
        """Carry out a request that should not be refused."""
        if type(request) is SendMessage:
            return self._send(request, now_ms)
        if type(request) is MarkOne or type(request) is MarkUpTo:
            return self._mark(request, now_ms)
        if type(request) is DeleteMessage:
            return self._delete(self.message_of(request), now_ms)
        if type(request) is ImportBacklog:
            return self._import(request, now_ms)
        if type(request) is SetMembership:
            members = self.conversations[request.conversation].members
            (members.add if request.is_member else members.discard)(request.account)
        return NO_EFFECT

    def message_of(self, request: MessageRequest[object]) -> MessageModel:
        """The message that an accepted request names."""
        return self.conversations[request.conversation].messages[int(request.code, 36)]

    def event(self, account: str, event_id: int) -> EventModel | None:
        feed = self.feeds[account]
        return feed[event_id - 1] if 0 < event_id <= len(feed) else None

    def accept_handoff(self, account: str, event: EventModel, now_ms: int) -> None:
        if not event.accepted and event.type == "message":
            message = event.message
            before = message.recipients[account]
            handed = Recipient(now_ms, before.delivered_ms, before.read_ms, before.device)
            message.recipients = {**message.recipients, account: handed}
            self._advance(message, status_of(message.recipients), now_ms)
        event.accepted = True

    def _send(self, request: SendMessage, now_ms: int) -> Effect:
        if (request.account, request.key) in self.by_key:
            return NO_EFFECT
        messages = self.conversations[request.conversation].messages
        recipients = {each: Recipient() for each in self._other_members(request)}
        message = MessageModel(
            request, len(messages), request.body, recipients, now_ms, folds=request.folds
        )
        for code in request.folds:
            messages[int(code, 36)].folded_into = message.code
        messages.append(message)
        self.by_key[request.account, request.key] = message
        self.changes.append(StateChange(message, "waiting"))
        for account in recipients:
            self.feeds[account].append(EventModel("message", message, now_ms))
        return Effect(1)

    def _import(self, request: ImportBacklog, now_ms: int) -> Effect:
        recipients = dict.fromkeys(self._other_members(request), Recipient(now_ms))
        messages = self.conversations[request.conversation].messages
        messages += [
            MessageModel(request, position, IMPORTED_BODY, recipients, now_ms, now_ms, None, False)
            for position in range(len(messages), len(messages) + request.count)
        ]
        messages[-1].has_label = True
        self.changes.append(StateChange(messages[-1], "waiting"))
        return Effect(request.count)

    def _delete(self, message: MessageModel, now_ms: int) -> Effect:
        if message.body is None:
            return NO_EFFECT
        message.body = None
        for account in self._other_members(message.request):
            self.feeds[account].append(EventModel("message_deleted", message, now_ms))
        return Effect(1)

    def _mark(self, request: MarkOne | MarkUpTo, now_ms: int) -> Effect:
        conversation, last = self.conversations[request.conversation], int(request.code, 36)
        named = conversation.messages[0 if type(request) is MarkUpTo else last : last + 1]
        newest_first = list(unmarked(reversed(named), request.account, request.kind))
        marked = tuple(newest_first[:BULK_CAP])
        before: Recipients | None = None  # shared by a backlog, which then also shares `after`
        for message in marked:
            if message.recipients is not before:
                before = message.recipients
                recipient = _with_receipt(before[request.account], request, now_ms)
                after = {**before, request.account: recipient}
                status = status_of(after)
            message.recipients = after
            self._advance(message, status, now_ms)
        moved = request.kind == "read" and conversation.move_last_read(request.account, named)
        return Effect(len(marked), len(newest_first) - len(marked), moved, marked)

    def _advance(self, message: MessageModel, status: Status, now_ms: int) -> None:
        if status != message.status:
            self.changes.append(StateChange(message, message.status))
            message.delivered_ms = message.delivered_ms or now_ms
            message.read_ms = now_ms if status == "read" else None
            self.feeds[message.sender].append(EventModel("message_status", message, now_ms, status))

    def _other_members(self, request: AnyRequest) -> list[str]:
        return sorted(self.conversations[request.conversation].members - {request.account})


def _with_receipt(before: Recipient, request: MarkOne | MarkUpTo, now_ms: int) -> Recipient:
    read_ms = now_ms if request.kind == "read" else None
    device = before.device or request.device or "bulk"
    return Recipient(before.handed_ms, before.delivered_ms or now_ms, read_ms, device)
