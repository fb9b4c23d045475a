"""The sender's side: what is kept, and when and how it is tried."""

from operator import attrgetter

from sim.checks import Catalogue, Verdict
from sim.scenario.values import time_text
from sim.service.events import Queue, RetryOrDiscard, StartAttempts, request_of
from sim.service.history.follow import History
from sim.service.history.outbox import ATTEMPTS_MAX, NEVER_MS
from sim.service.history.refusals import refusal_matches
from sim.service.history.subjects import OutboxSnapshot, RunEnd, StartedAttempt
from sim.service.requests import SendMessage
from sim.service.rules.access import expected_and_seen_refusal
from sim.service.wording import body_text, differences, joined
from sim.text import quoted

checks = Catalogue()

# The library's entry and the model's hold their request in different types.
_content = attrgetter(
    "request.account", "request.conversation", "request.key", "request.body", "request.folds"
)


def _fields(request: SendMessage, other: SendMessage) -> dict[str, str]:
    return {
        "sender": quoted(request.account),
        "conversation": quoted(request.conversation),
        "key": quoted(request.key),
        "body": body_text(request.body, other.body),
        "folds": joined(request.folds) or "none",
    }


@checks.rule(
    "outbox.same-key",
    "Every attempt carries the key and the content that were queued, even after a retry.",
    on=StartedAttempt,
)
def same_key(history: History, started: StartedAttempt) -> Verdict:
    sent, device = request_of(started.attempt.request), started.outbox.device
    if started.entry and started.entry.request == sent:
        return True
    if (entry := started.entry or started.outbox.head(sent.conversation)) is None:
        return history.finding("The outbox sent a message that is not in it.", sent, place=device)
    queued = entry.request
    expected, seen = differences(_fields(queued, sent), _fields(sent, queued))
    text = f"An attempt to send {history.name(queued)} differs from what was queued."
    return history.finding(text, queued, place=device, expected=expected, seen=seen)


@checks.rule(
    "outbox.order",
    "A conversation's Waiting messages are sent one at a time, oldest first.",
    on=StartedAttempt,
)
def order(history: History, started: StartedAttempt) -> Verdict:
    if (entry := started.entry) is None:
        return None
    head = started.outbox.head(entry.request.conversation)
    if head is entry and not entry.in_flight:
        return True
    reason = "it was Failed"
    if head:
        reason = (
            f"{history.name(head.request)} was {'in flight' if head.in_flight else 'ahead of it'}"
        )
    text = f"{history.name(entry.request)} was tried while {reason}."
    return history.finding(text, entry.request, place=started.outbox.device)


@checks.rule(
    "outbox.kept",
    "A queued message stays in the outbox until the service has it or its sender discards it.",
    on=OutboxSnapshot,
)
def kept(history: History, snapshot: OutboxSnapshot) -> Verdict:
    if (entries := snapshot.seen.entries) is None:
        return None
    models = snapshot.model.entries.values()
    if list(map(_content, entries)) == list(map(_content, models)):
        return True
    seen = [request_of(entry.request) for entry in entries]
    expected = [entry.request for entry in models]
    wrong = next((each for each in expected + seen if (each in seen) != (each in expected)), None)
    text = "The outbox lists its messages in the wrong order."
    if wrong:
        problem = "should not hold" if wrong in seen else "has lost"
        text = f"The outbox {problem} {history.name(wrong)}."
    return history.finding(text, wrong, place=snapshot.model.device)


@checks.rule(
    "outbox.attempts",
    "A message is Failed only after a refusal or five attempts. Tries while offline do not count.",
    on=OutboxSnapshot,
)
def attempts(history: History, snapshot: OutboxSnapshot) -> Verdict:
    for seen in snapshot.seen.entries or ():
        model = snapshot.model.entries.get(seen.request.key)
        if model and (seen.state, seen.attempts) != (model.state, model.attempts):
            return history.finding(
                f"{history.name(model.request)} has the wrong state or count of attempts.",
                model.request,
                place=snapshot.model.device,
                expected=f"{model.state}, with {model.attempts} of {ATTEMPTS_MAX} attempts used",
                seen=f"{seen.state}, with {seen.attempts} of {ATTEMPTS_MAX} attempts used",
            )
    return bool(snapshot.seen.entries)


@checks.rule(
    "outbox.back-off",
    "The pauses between attempts are 1, 2, 4 and 8 s, plus up to 20%. Reconnecting ends a pause.",
    on=[OutboxSnapshot, StartedAttempt],
)
def back_off(history: History, subject: OutboxSnapshot | StartedAttempt) -> Verdict:
    if isinstance(subject, StartedAttempt):
        return _not_too_early(history, subject)
    return _next_attempt_in_time(history, subject)


def _not_too_early(history: History, started: StartedAttempt) -> Verdict:
    if (entry := started.entry) is None or entry.in_flight or entry.earliest_ms <= history.now_ms:
        return None
    return history.finding(
        f"{history.name(entry.request)} was tried again too early.",
        entry.request,
        place=started.outbox.device,
        expected=f"at {time_text(entry.earliest_ms)} or later",
        seen=f"at {time_text(history.now_ms)}",
    )


def _next_attempt_in_time(history: History, snapshot: OutboxSnapshot) -> Verdict:
    if not (heads := snapshot.model.heads()):
        return None
    now_ms, first, earliest_ms = history.now_ms, heads[0], NEVER_MS
    for head in heads:
        first = head if head.latest_ms < first.latest_ms else first
        earliest_ms = min(earliest_ms, head.earliest_ms)
    if first.latest_ms <= now_ms and type(snapshot.seen.call) is StartAttempts:
        text = f"{history.name(first.request)} was due, but the outbox did not try it."
        return history.finding(text, first.request, place=snapshot.model.device)
    earliest_ms, latest_ms = max(now_ms, earliest_ms), max(now_ms, first.latest_ms)
    next_ms = max(now_ms, snapshot.seen.next_attempt_ms or NEVER_MS)
    if earliest_ms <= next_ms <= latest_ms:
        return True
    until = "or later" if latest_ms == NEVER_MS else f"to {time_text(latest_ms)}"
    return history.finding(
        f"{history.name(first.request)}'s next attempt or time-out is set for the wrong time.",
        first.request,
        place=snapshot.model.device,
        expected=time_text(earliest_ms) + f" {until}" * (latest_ms != earliest_ms),
        seen="never" if next_ms == NEVER_MS else time_text(next_ms),
    )


@checks.rule(
    "outbox.refusals",
    "The outbox refuses a bad body, a key that is queued with other content, and a retry or"
    " discard of a message that is not Failed.",
    on=[Queue, RetryOrDiscard],
)
def refusals(history: History, snapshot: OutboxSnapshot) -> Verdict:
    call = snapshot.seen.call
    if refusal_matches(snapshot.reason, snapshot.seen.refusal):
        return True
    expected, seen = expected_and_seen_refusal(snapshot.reason, snapshot.seen.refusal)
    about: SendMessage | None
    if isinstance(call, Queue):
        what, about = "send", call.request
    else:
        assert isinstance(call, RetryOrDiscard)
        what, entry = call.choice, snapshot.model.entries.get(call.key)
        about = entry.request if entry else None
    text = f"The outbox gave the wrong answer to a {what}."
    return history.finding(text, about, place=snapshot.model.device, expected=expected, seen=seen)


@checks.rule("outbox.drains", "Once all faults are healed, no message stays Waiting.", on=RunEnd)
def drains(history: History, _: RunEnd) -> Verdict:
    for outbox in history.outboxes.values():
        for entry in outbox.heads():
            text = f"{history.name(entry.request)} is still Waiting."
            return history.finding(text, entry.request, place=outbox.device)
    return bool(history.outboxes)
