"""People, agents and their names."""

import re
import unicodedata
import zlib
from typing import Literal, Self

import attrs

from messages import codec
from messages.errors import Refused
from messages.keys import check_key, is_key
from messages.text import quoted

EVERYONE: Literal["*"] = "*"
NAME_MAX_CHARS = 64  # Four bytes each at the worst, so a receipt always fits its 1 KB.

Kind = Literal["agent", "person"]

_NAME = re.compile(rf"[^\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]{{1,{NAME_MAX_CHARS}}}")


def normal(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def is_name(name: str) -> bool:
    return name != EVERYONE and not name.isspace() and _NAME.fullmatch(name) is not None


def check_name(name: str) -> str:
    """The name in the form in which it is stored and compared."""
    name = normal(name)
    if not is_name(name):
        raise Refused(
            "bad-name",
            f"{quoted(name)} is not a valid name: use 1 to {NAME_MAX_CHARS} characters,"
            ' without control characters, and not "*".',
        )
    return name


def kind_from(value: object) -> Kind:
    if value == "agent":
        return "agent"
    if value == "person":
        return "person"
    raise ValueError("expected agent or person")


def _account_for(name: str) -> str:
    """The name in lower case, or a checksum of that where it is not fit for a key."""
    lower = name.lower()
    return lower if is_key(f"person-{lower}") else f"{zlib.crc32(lower.encode()):08x}"


def agent_key(handle: str) -> str:
    return check_key(f"agent-{handle}")


@attrs.frozen
class Participant:
    """Someone who can send and read, under the name that they go by now."""

    key: str
    name: str
    kind: Kind
    account: str
    since_ms: int | None = None  # An agent's session start. None: the name is held from the start.

    @classmethod
    def person(cls, name: str, account: str | None = None) -> Self:
        """One account is one person, on every device. It defaults to the name in lower case."""
        name = check_name(name)
        account = check_key(_account_for(name) if account is None else normal(account))
        return cls(check_key(f"person-{account}"), name, "person", account)

    @classmethod
    def agent(cls, handle: str, name: str, account: str, since_ms: int) -> Self:
        account = check_key(normal(account))
        return cls(agent_key(handle), check_name(name), "agent", account, since_ms)

    @classmethod
    def unnamed(cls, caller_key: str, account: str) -> Self:
        """A caller that the roster does not name. It goes by its key."""
        return cls(check_key(f"caller-{caller_key}"), check_name(caller_key), "agent", account)

    @classmethod
    def from_fields(cls, fields: codec.Fields) -> Self:
        name = normal(codec.checked(fields.get("name"), str))
        if not is_name(name):
            raise ValueError("expected a name")
        return cls(
            codec.checked(fields.get("key"), str),
            name,
            kind_from(fields.get("kind")),
            codec.checked(fields.get("account"), str),
            codec.optional_stamp(fields, "since"),
        )

    def to_fields(self) -> codec.Fields:
        fields = {"key": self.key, "name": self.name, "kind": self.kind, "account": self.account}
        return fields if self.since_ms is None else {**fields, "since": self.since_ms}


def participants_from(fields: codec.Fields) -> tuple[Participant, ...]:
    listed = codec.checked(fields.get("participants"), list)
    return tuple([Participant.from_fields(codec.checked(each, dict)) for each in listed])
