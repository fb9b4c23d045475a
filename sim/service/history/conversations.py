"""The model of a stored message, and of a conversation."""

import functools
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from string import ascii_lowercase, digits
from typing import NamedTuple, TypeAlias

import attrs

from sim.service.requests import AnyRequest, ReceiptKind, Status

UNREAD_CAP = 1000
BULK_CAP = 5000

_DIGITS = digits + ascii_lowercase


class Recipient(NamedTuple):
    handed_ms: int | None = None
    delivered_ms: int | None = None
    read_ms: int | None = None
    device: str | None = None


Recipients: TypeAlias = Mapping[str, Recipient]
"""Never changed in place, so that the messages of a backlog can share one."""


@attrs.define(eq=False)
class MessageModel:
    request: AnyRequest  # the one that stored it
    position: int
    body: str | None
    recipients: Recipients
    sent_ms: int
    delivered_ms: int | None = None
    read_ms: int | None = None
    has_label: bool = True  # In a backlog, only the newest message goes by the step's label.
    folds: tuple[str, ...] = ()
    folded_into: str | None = None

    @property
    def conversation(self) -> str:
        return self.request.conversation

    @property
    def sender(self) -> str:
        return self.request.account

    @property
    def code(self) -> str:
        return code_at(self.position)

    @property
    def status(self) -> Status:
        return "read" if self.read_ms else "delivered" if self.delivered_ms else "sent"


@attrs.define
class ConversationModel:
    members: set[str]
    messages: list[MessageModel] = attrs.Factory(list)
    newest_read: dict[str, int] = attrs.Factory(dict)  # a position, by account

    def find(self, code: str) -> MessageModel | None:
        position = int(code, 36) if code.isascii() and code.isalnum() else len(self.messages)
        return self.messages[position] if position < len(self.messages) else None

    def unread(self, account: str, at_most: int) -> int:
        """How many messages the account has not read. Counting stops at `at_most`."""
        found = (each for each in unmarked(self.messages, account, "read") if not each.folded_into)
        return len(list(islice(found, at_most)))

    def last_read(self, account: str) -> str | None:
        return code_at(self.newest_read[account]) if account in self.newest_read else None

    def move_last_read(self, account: str, messages: list[MessageModel]) -> bool:
        """Move the account's last read message up to the newest of these, and say if it moved."""
        for message in reversed(messages):
            if message.position <= self.newest_read.get(account, -1):
                break
            if message.sender != account and message.body is not None:
                self.newest_read[account] = message.position
                return True
        return False

    def last_status(self, account: str) -> Status | None:
        for message in reversed(self.messages):
            if message.request.account == account:
                return message.status
        return None


def status_of(recipients: Recipients) -> Status:
    all_handed = all_delivered = all_read = True
    for each in recipients.values():
        all_handed &= each.handed_ms is not None
        all_delivered &= each.delivered_ms is not None
        all_read &= each.read_ms is not None
    return "read" if all_read else "delivered" if all_handed or all_delivered else "sent"


def unmarked(
    messages: Iterable[MessageModel], account: str, kind: ReceiptKind
) -> Iterator[MessageModel]:
    """The messages that such a receipt from the account would change."""
    return (
        message
        for message in messages
        if (recipient := message.recipients.get(account))
        and not (recipient.read_ms if kind == "read" else recipient.delivered_ms)
        and message.body is not None
    )


@functools.lru_cache(maxsize=1024)
def code_at(position: int) -> str:
    code = ""
    while position or len(code) < 3:
        code, position = _DIGITS[position % 36] + code, position // 36
    return code
