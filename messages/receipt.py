"""One recipient's receipt for one direct message, and its file."""

from typing import Literal, Self

import attrs

from messages import codec
from messages.keys import decode_key
from messages.participant import normal
from messages.retention import FUTURE_BOUND_MS

RECEIPT_MAX_BYTES = 1024

Field = Literal["notifiedAt", "readAt"]


@attrs.frozen
class Receipt:
    key: str
    name: str
    notified_at_ms: int | None = None
    read_at_ms: int | None = None

    @classmethod
    def decode(cls, stem: str, data: bytes) -> Self:
        fields = codec.decode(data)
        receipt = cls(
            codec.checked(fields.get("key"), str),
            normal(codec.checked(fields.get("name"), str)),
            codec.optional_stamp(fields, "notifiedAt"),
            codec.optional_stamp(fields, "readAt"),
        )
        if receipt.key != decode_key(stem):
            raise ValueError("the key is not the file's name")
        if not receipt.name or (receipt.notified_at_ms is None and receipt.read_at_ms is None):
            raise ValueError("expected a name and a stamp")
        return receipt

    def encode(self) -> bytes:
        return codec.encode(
            {
                "key": self.key,
                "name": self.name,
                "notifiedAt": self.notified_at_ms,
                "readAt": self.read_at_ms,
            }
        )

    def stamp(self, field: Field) -> int | None:
        return self.read_at_ms if field == "readAt" else self.notified_at_ms

    def is_ahead_of(self, now_ms: int) -> bool:
        return max(self.notified_at_ms or 0, self.read_at_ms or 0) > now_ms + FUTURE_BOUND_MS

    def merged(self, other: "Receipt") -> "Receipt":
        """This receipt with the earlier of each pair of stamps."""
        return Receipt(
            self.key,
            self.name,
            _earlier(self.notified_at_ms, other.notified_at_ms),
            _earlier(self.read_at_ms, other.read_at_ms),
        )


def _earlier(one_ms: int | None, other_ms: int | None) -> int | None:
    if one_ms is None or other_ms is None:
        return other_ms if one_ms is None else one_ms
    return min(one_ms, other_ms)
