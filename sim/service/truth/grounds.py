"""Why a request ought to be refused."""

from enum import Enum

from sim.service import requests
from sim.service.requests import Refusal, Request, Store
from sim.service.truth.ledger import Ledger
from sim.service.truth.posts import Conversation

BODY_MAX_BYTES = 64 * 1024
FOLDS_MAX = 100
PAGE_MAX = 1000


class Ground(Enum):
    OUTSIDER = 404, "not_found", "the account is no member"
    NO_CUSTODY = 404, "not_found", "the viewed account is not in the caller's custody"
    NO_MESSAGE = 404, "not_found", "there is no such message"
    NOT_QUEUED = 404, "not_found", "the message is not in the outbox"
    VIEW = 403, "read_only_view", "a custodian's view cannot mark"
    NOT_SENDER = 403, "forbidden", "the message is someone else's"
    KEY_TAKEN = 409, "conflict", "the key stands for other content"
    NOT_FOLDABLE = 409, "conflict", "a message is deleted or folded already"
    NOT_FAILED = 409, "conflict", "the message is not Failed"
    TOO_LARGE = 413, "too_large", "the body is over the limit"
    OWN_MESSAGE = 422, "validation_error", "the message is the caller's own"
    MALFORMED = 422, "validation_error", "a field is out of range"

    def __init__(self, status: int, code: str, reason: str) -> None:
        self.status, self.code, self.reason = status, code, reason


def agree(ground: Ground | None, refusal: Refusal | None) -> bool:
    return (ground and (ground.status, ground.code)) == (refusal and (refusal.status, refusal.code))


def against_content(request: Store) -> Ground | None:
    if not request.body or any("\ud800" <= c <= "\udfff" for c in set(request.body)):
        return Ground.MALFORMED
    if len(request.body.encode()) > BODY_MAX_BYTES:
        return Ground.TOO_LARGE
    if len(request.folds) > min(FOLDS_MAX, len(set(request.folds))):
        return Ground.MALFORMED
    return None


def against(ledger: Ledger, request: Request) -> Ground | None:
    if type(request) is requests.GetFeed:
        return _against_limit(request.limit)
    if type(request) is requests.Enrol:
        return None
    if type(request) is Store:
        if ground := against_content(request):
            return ground
        if first := ledger.by_key.get((request.account, request.key)):
            return None if first.request == request else Ground.KEY_TAKEN
    if request.viewing and ledger.custodians[request.viewing] != request.account:
        return Ground.NO_CUSTODY
    conversation = ledger.conversations.get(request.conversation)
    if conversation is None or request.reader not in conversation.members:
        return Ground.OUTSIDER
    return _against_member(conversation, request)


def _against_member(conversation: Conversation, request: Request) -> Ground | None:
    if request.viewing and not isinstance(request, requests.FETCHES):
        return Ground.VIEW
    if isinstance(request, requests.OnMessage):
        if (post := conversation.find(request.code)) is None:
            return Ground.NO_MESSAGE
        if type(request) is requests.Mark and post.sender == request.account:
            return Ground.OWN_MESSAGE
        if type(request) is requests.Erase and post.sender != request.account:
            return Ground.NOT_SENDER
    if type(request) is requests.GetHistory:
        if request.before and not conversation.find(request.before):
            return Ground.NO_MESSAGE
        return _against_limit(request.limit)
    for post in map(conversation.find, request.folds if type(request) is Store else ()):
        if post is None:
            return Ground.NO_MESSAGE
        if post.body is None or post.folded_into:
            return Ground.NOT_FOLDABLE
    return None


def _against_limit(limit: int) -> Ground | None:
    return None if 1 <= limit <= PAGE_MAX else Ground.MALFORMED
