"""The ways in which a call does not succeed."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from messages.service.values import Entry


class Refused(Exception):
    """The call was turned down and changed nothing. Repeating it as it is will not help."""

    def __init__(self, status: int, code: str, detail: str) -> None:
        super().__init__(status, code, detail)
        self.status = status
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.status} {self.code}: {self.detail}"


class Busy(Exception):
    """The other side cannot take the call now. Repeating it later may help."""


class Offline(Exception):
    """Raised by a transport when the service cannot be reached."""


class StoreError(Exception):
    """The database is another program's, from a newer release, damaged or unwritable."""


class SendFailed(Exception):
    """The message that was waited for is Failed. It stays in the outbox as `entry`."""

    def __init__(self, entry: "Entry") -> None:
        super().__init__(entry)
        self.entry = entry

    def __str__(self) -> str:
        return f"the send under key {self.entry.request.key!r} failed: {self.entry.failure}"


def unauthorized() -> Refused:
    return Refused(401, "unauthorized", "the token is missing, unknown or revoked")


def forbidden(detail: str) -> Refused:
    return Refused(403, "forbidden", detail)


def read_only_view() -> Refused:
    return Refused(403, "read_only_view", "a custodian's view is read only")


def not_found(what: str) -> Refused:
    return Refused(404, "not_found", f"no such {what}")


def conflict(detail: str) -> Refused:
    return Refused(409, "conflict", detail)


def too_large(detail: str) -> Refused:
    return Refused(413, "too_large", detail)


def invalid(detail: str) -> Refused:
    return Refused(422, "validation_error", detail)
