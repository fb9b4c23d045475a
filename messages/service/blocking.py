"""Drivers for a program that can block, built on the public calls alone."""

import time
from collections.abc import Callable
from typing import TypeAlias

from messages.service import checks
from messages.service.errors import Busy, Offline, Refused, SendFailed, not_found
from messages.service.outbox import Outbox
from messages.service.service import Service
from messages.service.values import Handoff, Message, Outcome, Send, State

SendTransport: TypeAlias = Callable[[Send], Message]
HandoffTransport: TypeAlias = Callable[[Handoff], bool]

# Any other exception is a bug in the transport, and is passed on. That attempt then times out.
_TRANSPORT_ERRORS = (Refused, Busy, Offline, OSError)
# Another process may finish the send at any moment, so no sleep is longer than this.
_POLL_MS = 250


def pump_outbox(outbox: Outbox, transport: SendTransport) -> int:
    """Make attempts until none is due, and say how many ended in Sent."""
    sent = 0
    while (outcome := _attempt_one(outbox, transport)) is not None:
        sent += isinstance(outcome, Message)
        if isinstance(outcome, Offline):
            break  # Being offline uses no attempt, so the loop might never end.
    return sent


def wait_until_sent(
    outbox: Outbox,
    key: str,
    transport: SendTransport,
    *,
    timeout_ms: int | None = None,
    sleep: Callable[[float], object] = time.sleep,
) -> Message:
    """Drive the outbox until the message under `key` is Sent. `sleep` takes seconds.

    Raises `SendFailed` if it fails, and `TimeoutError` if it is still Waiting after `timeout_ms`.
    """
    end_ms = None if timeout_ms is None else outbox.clock() + _checked_timeout(timeout_ms)
    while (message := _answer_if_sent(outbox, key)) is None:
        if end_ms is not None and outbox.clock() >= end_ms:
            raise TimeoutError(f"the message under key {key!r} is still Waiting")
        if _attempt_one(outbox, transport) is None:
            sleep(_pause_ms(outbox, end_ms) / 1000)
    return message


def send_and_wait(
    outbox: Outbox,
    conversation: str,
    body: str,
    transport: SendTransport,
    *,
    key: str | None = None,
    timeout_ms: int | None = None,
    sleep: Callable[[float], object] = time.sleep,
) -> Message:
    """Queue a message, then `wait_until_sent`."""
    timeout_ms = None if timeout_ms is None else _checked_timeout(timeout_ms)
    key = outbox.queue(conversation, body, key=key).request.key
    return wait_until_sent(outbox, key, transport, timeout_ms=timeout_ms, sleep=sleep)


def pump_handoffs(service: Service, transport: HandoffTransport) -> int:
    """Offer the transport each handoff that is due, and say how many it accepted."""
    accepted = 0
    declined: set[tuple[str, int]] = set()  # by account and event id
    declined_since_new: set[tuple[str, int]] = set()  # since the latest new handoff
    while due := service.start_handoffs(limit=1):
        (handoff,) = due
        was_accepted = _offer(handoff, transport)
        service.finish_handoff(handoff, accepted=was_accepted)
        key = handoff.account, handoff.event.id
        accepted += was_accepted
        if key not in declined:
            declined_since_new.clear()
        if not was_accepted:
            # With a slow transport, declined handoffs keep coming due. Stop when the same one
            # is declined twice with no new handoff in between.
            if key in declined_since_new:
                break
            declined.add(key)
            declined_since_new.add(key)
    return accepted


def _attempt_one(outbox: Outbox, transport: SendTransport) -> Outcome | None:
    # One at a time, or a slow attempt would use up the deadlines of those behind it.
    for attempt in outbox.start_attempts(limit=1):
        outcome: Outcome
        try:
            outcome = transport(attempt.request)
        except _TRANSPORT_ERRORS as error:
            outcome = error
        outbox.finish_attempt(attempt, outcome)
        return outcome
    return None


def _offer(handoff: Handoff, transport: HandoffTransport) -> bool:
    try:
        return bool(transport(handoff))
    except _TRANSPORT_ERRORS:
        return False


def _answer_if_sent(outbox: Outbox, key: str) -> Message | None:
    if (entry := outbox.entry(key)) is not None:
        if entry.state is State.FAILED:
            raise SendFailed(entry)
        return None
    if (message := outbox.answer(key)) is None:
        raise not_found("message in the outbox")
    return message


def _pause_ms(outbox: Outbox, end_ms: int | None) -> int:
    now_ms = outbox.clock()
    due_ms = outbox.next_attempt_ms()
    if due_ms is None:
        return 0
    wake_ms = due_ms if end_ms is None else min(due_ms, end_ms)
    return max(0, min(wake_ms - now_ms, _POLL_MS))


def _checked_timeout(timeout_ms: int) -> int:
    return checks.integer(timeout_ms, "timeout_ms", 1)
