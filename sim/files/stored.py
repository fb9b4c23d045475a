"""The file formats, read a second time and with none of the module's code."""

import functools
import math
import re
import string
import unicodedata
import zlib
from typing import Any, Literal, NamedTuple

import orjson

MESSAGE_BYTES = 65_536
RECEIPT_BYTES = 1024
RECORD_BYTES = 65_536
PRESENCE_BYTES = 1_048_576
IGNORE_PATH = "agents/.zmignore"

Area = Literal[
    "messages", "chat", "receipts", "presence", "ignore", "stray",
    "ledger", "names", "readers", "device", "settings",
]  # fmt: skip
Field = Literal["notified", "read"]

_ID = r"\d{13}-[-a-z\d]{1,64}-[a-z\d]{6}"
_SAFE = frozenset(string.ascii_lowercase + string.digits + "-")
_RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.ASCII)
_PLACES: dict[Area, str] = {
    "messages": rf"agents/messages/(?P<id>{_ID})\.json",
    "chat": rf"agents/chat/(?P<id>{_ID})\.json",
    "receipts": rf"agents/receipts/(?P<id>{_ID})/(?P<name>[^/]+)",
    "presence": r"agents/presence/(?P<name>[^/]+)",
    "ledger": rf"local/agents/receipts/(?P<id>{_ID})/(?P<name>[^/]+)",
    "names": r"local/agents/names/(?P<name>[^/]+)",
    "readers": r"local/agents/readers/(?P<name>[^/]+)",
    "ignore": re.escape(IGNORE_PATH),
    "device": r"local/agents/device\.json",
    "settings": r"local/agents/settings\.json",
}
_PATTERNS = [(area, re.compile(pattern, re.ASCII)) for area, pattern in _PLACES.items()]


class Place(NamedTuple):
    """What a path means."""

    area: Area
    id: str = ""
    key: str = ""  # empty where the file is not named for a key


class Mail(NamedTuple):
    id: str
    sender: str
    kind: str
    account: str | None
    to: str | tuple[str, ...] | None  # "*", names, or None in the chat
    at_ms: int
    body: str
    reply_to: str | None
    stamp_ms: int


class Stub(NamedTuple):
    """A receipt."""

    key: str
    name: str
    notified: int | None
    read: int | None


class Seat(NamedTuple):
    """A participant."""

    key: str
    name: str
    kind: str
    account: str
    since_ms: int | None


class Card(NamedTuple):
    """A presence file."""

    engine: str
    clock_ms: int
    seats: tuple[Seat, ...]


class Hold(NamedTuple):
    """A name period. An open end is infinite."""

    name: str
    since_ms: float
    until_ms: float


def nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def is_id(text: object) -> bool:
    return isinstance(text, str) and bool(re.fullmatch(_ID, text, re.ASCII))


@functools.lru_cache(maxsize=1024)
def is_name(name: str) -> bool:
    plain = all(unicodedata.category(c) not in ("Cc", "Cs", "Zl", "Zp") for c in name)
    return plain and len(name) <= 64 and name != "*" and bool(name.strip())


def is_key(key: str) -> bool:
    return key.isprintable() and 0 < len(key.encode()) < 73


def account_for(name: str) -> str:
    """The account of a person who gives none."""
    lower = name.lower()
    return lower if is_key(f"person-{lower}") else zlib.crc32(lower.encode()).to_bytes(4).hex()


@functools.lru_cache(maxsize=1024)
def slug(name: str) -> str:
    letters = "".join(c for c in unicodedata.normalize("NFKD", name) if c.isascii()).lower()
    return re.sub("[^a-z0-9]+", "-", letters).strip("-")[:24].strip("-") or "anon"


@functools.lru_cache(maxsize=1024)
def file_name(key: str) -> str:
    parts = [chr(byte) if chr(byte) in _SAFE else f"%{byte:02x}" for byte in key.encode()]
    if _RESERVED.fullmatch(key):
        parts[0] = f"%{ord(key[0]):02x}"
    return "".join(parts) + ".json"


@functools.lru_cache(maxsize=1024)
def _key_of(name: str) -> str:
    raw = re.sub(rb"%([0-9a-f]{2})", lambda m: bytes([int(m[1], 16)]), name[:-5].encode())
    key = raw.decode(errors="replace")
    return key if file_name(key) == name else ""


@functools.lru_cache(maxsize=4096)
def place_of(path: str) -> Place:
    for area, pattern in _PATTERNS:
        if found := pattern.fullmatch(path):
            parts = found.groupdict()
            return Place(area, parts.get("id", ""), _key_of(parts.get("name", "")))
    return Place("stray")


def fields_of(data: bytes | None, limit: float = math.inf) -> dict[str, Any]:
    """A file's JSON object. Anything else has no fields."""
    if data is None or len(data) > limit:
        return {}
    try:
        value = orjson.loads(data[3:] if data[:3] == b"\xef\xbb\xbf" else data)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def _is_time(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 2**63


def _is_to(to: object) -> bool:
    names = to if isinstance(to, list) else []
    named = all(isinstance(name, str) and is_name(nfc(name)[:64]) for name in names)
    return to == "*" or (bool(names) and named)


def flaw_in(place: Place, data: bytes) -> str | None:
    """Why a file with an id for a name is no message, if it is none."""
    if len(data) > MESSAGE_BYTES:
        return "it is past 64 KB"
    return _flaw(place, fields_of(data))


def _flaw(place: Place, f: dict[str, Any]) -> str | None:
    if not f:
        return "it is empty, or not a whole JSON object"
    sound = {
        "from": isinstance(f.get("from"), str),
        "kind": f.get("kind") in ("agent", "person"),
        "account": isinstance(f.get("account", ""), str),
        "to": _is_to(f.get("to", None if place.area == "messages" else "*")),
        "at": _is_time(f.get("at")),
        "body": isinstance(f.get("body"), str),
        "replyTo": "replyTo" not in f or is_id(f["replyTo"]),
    }
    if not all(sound.values()):
        return f"its `{min(sound, key=sound.__getitem__)}` is missing or of the wrong form"
    own, parts = slug(nfc(f["from"])).split("-"), place.id.split("-")[1:]
    if parts[: len(own)] == own and len(parts) > len(own) + 1 and len(parts[len(own)]) == 6:
        return "its name is that of a sync tool's conflict copy"
    return None


def mail_in(place: Place, data: bytes) -> Mail | None:
    f = fields_of(data, MESSAGE_BYTES)
    if _flaw(place, f):
        return None
    to = None if place.area == "chat" else "*" if f["to"] == "*" else tuple(map(nfc, f["to"]))
    rest = (int(f["at"]), f["body"], f.get("replyTo"), int(place.id[:13]))
    return Mail(place.id, nfc(f["from"]), f["kind"], f.get("account"), to, *rest)


def stub_in(place: Place, data: bytes) -> Stub | None:
    f = fields_of(data, RECEIPT_BYTES)
    stamps = {name: f[name] for name in ("notifiedAt", "readAt") if name in f}
    if not place.key or f.get("key") != place.key or not isinstance(f.get("name"), str):
        return None
    if not f["name"] or not stamps or not all(map(_is_time, stamps.values())):
        return None
    stamps = {name: int(value) for name, value in stamps.items()}
    return Stub(place.key, nfc(f["name"]), stamps.get("notifiedAt"), stamps.get("readAt"))


def seats_in(fields: dict[str, Any]) -> tuple[Seat, ...] | None:
    listed, seats = fields.get("participants"), []
    for f in listed if isinstance(listed, list) else [None]:
        if not (
            isinstance(f, dict)
            and all(isinstance(f.get(name), str) for name in ("key", "name", "account"))
            and is_name(nfc(f["name"]))
            and f.get("kind") in ("agent", "person")
            and _is_time(f.get("since", 0))
        ):
            return None
        since_ms = int(f["since"]) if "since" in f else None
        seats.append(Seat(f["key"], nfc(f["name"]), f["kind"], f["account"], since_ms))
    return tuple(seats)


def card_in(_: Place, data: bytes) -> Card | None:
    f = fields_of(data, PRESENCE_BYTES)
    seats = seats_in(f)
    if seats is None or not isinstance(f.get("engine"), str) or not _is_time(f.get("clock")):
        return None
    return Card(f["engine"], int(f["clock"]), seats)


def holds_in(data: bytes | None) -> list[Hold]:
    periods = fields_of(data, RECORD_BYTES).get("periods", [])
    return [Hold(p["name"], p.get("since", -math.inf), p.get("until", math.inf)) for p in periods]


def record_bytes(holds: list[Hold]) -> int:
    """The size of a name record that holds these periods."""
    names = ("name", "since", "until")
    periods = [{k: v for k, v in zip(names, h, strict=True) if v not in _OPEN} for h in holds]
    return len(orjson.dumps({"periods": periods}))


_OPEN = (math.inf, -math.inf)
