"""How accounts name the conversations that they start themselves.

1. `c:NAME` is the caller's direct conversation with that account. It is stored under a name
   that is worked out from the two accounts.
2. `g:TITLE@OWNER` is a group. The name includes the owner, so two accounts never want the same
   name, and a conflict reveals nothing about other people's groups.
3. Any other conversation goes by its stored name. If that name is itself `c:NAME`, it wins for
   its members, who must then call their direct conversation with NAME by its stored name.
"""

import hashlib
from sqlite3 import Cursor

import orjson

from messages.service import checks, members
from messages.service.errors import invalid

_DIRECT, _STORED_DIRECT, _GROUP = "c:", "direct:", "g:"


def resolve(db: Cursor, account: str, address: str, *, create: bool = False) -> str:
    """The stored name. Unless it is created here, the conversation may not exist."""
    checks.address(address)
    if not address.startswith(_DIRECT) or members.is_member(db, address, account):
        return address
    other = address.removeprefix(_DIRECT)
    conversation = _direct_name(account, other)
    if create and not members.is_member(db, conversation, account):
        members.create(db, conversation, tuple({account, other}), group=False)
    return conversation


def address_of(db: Cursor, account: str, conversation: str) -> str:
    if conversation.startswith(_STORED_DIRECT):
        for other in members.in_conversation(db, conversation):
            if conversation == _direct_name(account, other):
                is_taken = members.is_member(db, _DIRECT + other, account)
                return conversation if is_taken else _DIRECT + other
    return conversation


def group_name(title: str, owner: str) -> str:
    if "@" in checks.name(title, "a group's title"):
        raise invalid("a group's title cannot contain '@'")
    return checks.name(f"{_GROUP}{title}@{owner}", "a group's whole name, g:TITLE@OWNER,")


def owner_of(conversation: str) -> str | None:
    return conversation.partition("@")[2] if conversation.startswith(_GROUP) else None


def _direct_name(one: str, other: str) -> str:
    return _STORED_DIRECT + hashlib.sha256(orjson.dumps(sorted((one, other)))).hexdigest()[:32]
