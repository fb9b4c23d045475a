"""Why a request should be refused."""

import re
from enum import Enum

from sim.service import requests
from sim.service.history.conversations import ConversationModel
from sim.service.history.service import ServiceModel
from sim.service.requests import PAGE_MAX, AnyRequest, Refusal, SendMessage

BODY_MAX_BYTES = 64 * 1024
FOLDS_MAX = 100

_SURROGATE = re.compile("[\ud800-\udfff]")


class Reason(Enum):
    """A status, a code and the reason in words. Each is also a topic for checks."""

    OUTSIDER = 404, "not_found", "the account is not a member"
    NO_CUSTODY = 404, "not_found", "the viewed account is not in the caller's custody"
    NO_MESSAGE = 404, "not_found", "there is no such message"
    NOT_QUEUED = 404, "not_found", "the message is not in the outbox"
    VIEW = 403, "read_only_view", "a custodian's view is read only"
    NOT_SENDER = 403, "forbidden", "the message is someone else's"
    KEY_TAKEN = 409, "conflict", "the key was used for other content"
    NOT_FOLDABLE = 409, "conflict", "a message is deleted or folded already"
    NOT_FAILED = 409, "conflict", "the message is not Failed"
    TOO_LARGE = 413, "too_large", "the body is over the limit"
    OWN_MESSAGE = 422, "validation_error", "the message is the caller's own"
    MALFORMED = 422, "validation_error", "a field is out of range"

    def __init__(self, status: int, code: str, text: str) -> None:
        self.status, self.code, self.text = status, code, text


def refusal_matches(reason: Reason | None, refusal: Refusal | None) -> bool:
    if reason is None or refusal is None:
        return reason is None and refusal is None
    return (reason.status, reason.code) == (refusal.status, refusal.code)


def reason_in_content(request: SendMessage) -> Reason | None:
    if not request.body or (not request.body.isascii() and _SURROGATE.search(request.body)):
        return Reason.MALFORMED
    if len(request.body.encode()) > BODY_MAX_BYTES:
        return Reason.TOO_LARGE
    if len(request.folds) > FOLDS_MAX or len(set(request.folds)) < len(request.folds):
        return Reason.MALFORMED
    return None


def reason_to_refuse(service: ServiceModel, request: AnyRequest) -> Reason | None:
    if type(request) is requests.GetFeed:
        return _reason_in_limit(request.limit)
    if type(request) is requests.SetMembership:
        return None
    if type(request) is SendMessage:
        if reason := reason_in_content(request):
            return reason
        if stored := service.by_key.get((request.account, request.key)):
            return None if stored.request == request else Reason.KEY_TAKEN
    if request.viewing and service.custodians[request.viewing] != request.account:
        return Reason.NO_CUSTODY
    conversation = service.conversations.get(request.conversation)
    if conversation is None or request.reader not in conversation.members:
        return Reason.OUTSIDER
    return _reason_for_member(conversation, request)


def _reason_for_member(conversation: ConversationModel, request: AnyRequest) -> Reason | None:
    if request.viewing and not isinstance(request, requests.FETCHES):
        return Reason.VIEW
    if isinstance(request, requests.MessageRequest):
        if (message := conversation.find(request.code)) is None:
            return Reason.NO_MESSAGE
        if type(request) is requests.MarkOne and message.sender == request.account:
            return Reason.OWN_MESSAGE
        if type(request) is requests.DeleteMessage and message.sender != request.account:
            return Reason.NOT_SENDER
    if type(request) is requests.GetHistory:
        if request.before and not conversation.find(request.before):
            return Reason.NO_MESSAGE
        return _reason_in_limit(request.limit)
    for message in map(conversation.find, request.folds if type(request) is SendMessage else ()):
        if message is None:
            return Reason.NO_MESSAGE
        if message.body is None or message.folded_into:
            return Reason.NOT_FOLDABLE
    return None


def _reason_in_limit(limit: int) -> Reason | None:
    return None if 1 <= limit <= PAGE_MAX else Reason.MALFORMED
