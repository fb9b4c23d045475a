"""The specification's two synced formats: a message and a receipt."""

import re
import unicodedata
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import Any

import attrs
import orjson

from sim.files import spec
from sim.files.history.expect import EITHER, NO, SAFE_NO, SAFE_YES, YES, Expect
from sim.files.names import NAME_MAX_CHARS, is_name, nfc
from sim.files.places import Place, is_id, stamp_of

_MESSAGE_FIELDS = frozenset(("from", "kind", "account", "to", "at", "body", "replyTo"))


@attrs.define
class Mail:
    """A file that is named for an id. Its other fields mean nothing if `valid` is NO."""

    id: str
    is_post: bool
    stamp_ms: int
    valid: Expect
    flaw: str = ""  # why `valid` is less than YES
    sender: str = ""
    kind: str = ""
    account: str | None = None
    to: str | tuple[str, ...] | None = None
    at_ms: int = 0
    body: str = ""
    reply_to: str | None = None
    names: tuple[str, ...] = ()  # those in `to`: none for a post, or a message to everyone


@attrs.frozen
class ReceiptFile:
    key: str
    name: str
    notified_at_ms: int | None
    read_at_ms: int | None
    valid: Expect  # by its content alone

    def stamp(self, field: str) -> int | None:
        return self.read_at_ms if field == "readAt" else self.notified_at_ms

    def is_ahead_of(self, now_ms: int) -> bool:
        return max(self.notified_at_ms or 0, self.read_at_ms or 0) > now_ms + spec.FUTURE_BOUND_MS


FIELDS = ("notifiedAt", "readAt")


def _object_in(data: bytes) -> dict[str, Any]:
    try:
        value = orjson.loads(data.removeprefix(BOM_UTF8))
    except ValueError:
        return {}
    return value if type(value) is dict else {}


def _is_time(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 2**63


def mail_in(place: Place, data: bytes, *, is_copy: bool) -> Mail:
    mail = Mail(place.id, place.area == "chat", stamp_of(place.id), NO, "it is over 64 KB")
    if len(data) > spec.MESSAGE_MAX_BYTES:
        return mail
    f = _object_in(data)
    mail.valid, mail.flaw = min(_doubts(mail, f, data, is_copy), default=(YES, ""))
    if mail.valid > NO:
        if not mail.is_post and f.get("to") == spec.EVERYONE:
            mail.to = spec.EVERYONE
        elif not mail.is_post:
            mail.to = mail.names = tuple(map(nfc, f.get("to") or ()))
        mail.sender, mail.kind, mail.account = nfc(f["from"]), f["kind"], f.get("account")
        mail.at_ms = int(f["at"]) if type(f.get("at")) in (int, float) else mail.stamp_ms
        mail.body, mail.reply_to = f["body"], f.get("replyTo")
    return mail


def _doubts(
    mail: Mail, f: dict[str, Any], data: bytes, is_copy: bool
) -> Iterator[tuple[Expect, str]]:
    if not f:
        yield NO, "it is empty, or not a whole JSON object"
        return
    to = f.get("to")
    is_list = type(to) is list and all(type(name) is str for name in to)
    for field, is_sound in (
        ("from", type(f.get("from")) is str),
        ("kind", f.get("kind") in ("agent", "person")),
        ("account", f.get("account") is None or type(f["account"]) is str),
        ("to", to is None or to == spec.EVERYONE or is_list),
        ("body", type(f.get("body")) is str),
        ("replyTo", f.get("replyTo") is None or is_id(f["replyTo"])),
    ):
        if not is_sound:
            yield NO, f"its `{field}` is missing or of the wrong form"
            return
    if any(f.get(field, "") is None for field in ("account", "to", "replyTo")):
        yield SAFE_NO, "one of its fields is null"
    if not _is_time(f.get("at")):
        yield SAFE_NO, "its `at` is not a time"
    if to is None and not mail.is_post:
        yield SAFE_NO, "it has no `to`"
    if is_list and not (to and all(is_name(nfc(name)[:NAME_MAX_CHARS]) for name in to)):
        yield SAFE_NO, "its `to` is not a list of names"
    if doubt := _doubt_about_id(mail.id, f["from"], is_copy):
        yield doubt
    is_unusual = type(f.get("at")) is float or (mail.is_post and to is not None)
    is_unusual |= is_list and any(len(name) > NAME_MAX_CHARS for name in to or ())
    if is_unusual or data.startswith(BOM_UTF8) or not _MESSAGE_FIELDS.issuperset(f):
        yield SAFE_YES, "it is written in an unusual way"


_USUAL_SLUG = re.compile(r"[a-z0-9-]{1,64}-[0-9a-z]{6}")
_ID_WITH_A_TAIL = re.compile(r".+-[0-9a-z]{6}-.+")


def has_id_form(text: str) -> Expect:
    return NO if not is_id(text) else YES if _USUAL_SLUG.fullmatch(text, 14) else EITHER


def _doubt_about_id(message_id: str, sender: str, is_copy: bool) -> tuple[Expect, str] | None:
    """OneDrive calls a conflict copy `<id>-laptop`, which has the form of an id as well.

    The two can be told apart only if the slug comes from the sender's name.
    """
    rest = message_id[14:]
    if has_id_form(message_id) < YES:
        return EITHER, "its id has an unusual slug"
    if not _ID_WITH_A_TAIL.fullmatch(rest):
        return None
    letters = unicodedata.normalize("NFKD", sender).encode("ascii", "ignore").decode().lower()
    slug = "-".join(re.findall("[a-z0-9]+", letters))
    if is_copy and slug.startswith(rest[:-14]) and rest[-13:-7] not in slug:
        return SAFE_NO, "it is a sync tool's conflict copy"
    return None if slug.startswith(rest[:-7]) else (EITHER, "it is named like a conflict copy")


def receipt_in(data: bytes) -> ReceiptFile | None:
    """None if no reading of the specification makes it a receipt."""
    f = _object_in(data) if len(data) <= spec.RECEIPT_MAX_BYTES else {}
    stamps = {field: f[field] for field in FIELDS if f.get(field) is not None}
    if type(f.get("key")) is not str or type(f.get("name")) is not str:
        return None
    if not stamps or not all(map(_is_time, stamps.values())):
        return None
    valid = SAFE_YES if data.startswith(BOM_UTF8) else YES
    if not f["name"] or any(f.get(field, "") is None for field in FIELDS):
        valid = SAFE_NO
    notified, read = (int(stamps[field]) if field in stamps else None for field in FIELDS)
    return ReceiptFile(f["key"], nfc(f["name"]), notified, read, valid)
