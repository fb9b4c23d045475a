"""The sender's side: what is kept, and when and how it is tried."""

from sim.checks import Answer, Catalogue
from sim.scenario.values import time_text
from sim.service.events import Begin, Decide, Queue, as_store
from sim.service.truth.box import NEVER_MS
from sim.service.truth.follow import Truth
from sim.service.truth.grounds import agree
from sim.service.truth.subjects import END, Departure, Stocktaking

checks = Catalogue()


@checks.rule(
    "outbox.same-key",
    "Every attempt and every retry carries the key and the content that were queued.",
    on=Departure,
)
def same_key(truth: Truth, departure: Departure) -> Answer:
    request, item = as_store(departure.attempt.request), departure.item
    if item and item.request == request:
        return True
    head = departure.box.head(request.conversation)
    text = "An attempt left with a key or a content that is not in the outbox."
    return truth.finding(
        text, head.request if head else None, place=departure.box.device, seen=request.key
    )


@checks.rule(
    "outbox.order",
    "Each conversation has one attempt in flight at most, and the oldest Waiting message is next.",
    on=Departure,
)
def order(truth: Truth, departure: Departure) -> Answer:
    box, item = departure.box, departure.item
    if item is None:
        return None
    head = box.head(item.request.conversation)
    if head is item and not item.flight:
        return True
    turn = (
        f"{truth.name(head.request)} was {'in flight' if head.flight else 'next'}"
        if head
        else "it was Failed"
    )
    text = f"{truth.name(item.request)} was tried while {turn}."
    return truth.finding(text, item.request, place=box.device)


@checks.rule(
    "outbox.kept",
    "A queued message stays in the outbox until the service has it or its sender discards it.",
    on=Stocktaking,
)
def kept(truth: Truth, stock: Stocktaking) -> Answer:
    if stock.kept.entries is None:
        return None
    held = [as_store(entry.request) for entry in stock.kept.entries]
    owed = [item.request for item in stock.box.items.values()]
    if held == owed:
        return True
    odd = next((each for each in owed + held if (each in held) != (each in owed)), None)
    text = "The outbox is out of order."
    if odd:
        text = f"The outbox {'still holds' if odd in held else 'has lost'} {truth.name(odd)}."
    return truth.finding(text, odd, place=stock.box.device)


@checks.rule(
    "outbox.attempts",
    "A message is Failed after a refusal or five attempts, and not before; offline uses none.",
    on=Stocktaking,
)
def attempts(truth: Truth, stock: Stocktaking) -> Answer:
    for entry in stock.kept.entries or ():
        item = stock.box.items.get(entry.request.key)
        if item and (entry.state, entry.attempts) != (item.state, item.used):
            return truth.finding(
                f"The outbox has miscounted {truth.name(item.request)}.",
                item.request,
                place=stock.box.device,
                wanted=f"{item.state} after {item.used} attempts",
                seen=f"{entry.state} after {entry.attempts} attempts",
            )
    return bool(stock.kept.entries)


@checks.rule(
    "outbox.back-off",
    "Attempts are 1, 2, 4 and 8 s apart, plus up to a fifth; reconnecting ends the pause.",
    on=[Stocktaking, Departure],
)
def back_off(truth: Truth, subject: Stocktaking | Departure) -> Answer:
    box, now_ms = subject.box, truth.now_ms
    if isinstance(subject, Departure):
        if (item := subject.item) is None or item.flight or item.earliest_ms <= now_ms:
            return None
        text = f"{truth.name(item.request)} was tried before {time_text(item.earliest_ms)}."
        return truth.finding(text, item.request, place=box.device)
    if not (heads := box.heads()):
        return None
    first = min(heads, key=lambda item: item.latest_ms)
    earliest_ms = max(now_ms, min(item.earliest_ms for item in heads))
    latest_ms = max(now_ms, first.latest_ms)
    wake_ms = max(now_ms, subject.kept.wake_ms or NEVER_MS)
    passed_over = type(subject.kept.deed) is Begin and first.latest_ms <= now_ms
    if earliest_ms <= wake_ms <= latest_ms and not passed_over:
        return True
    return truth.finding(
        f"The outbox has the wrong time for the next attempt at {truth.name(first.request)}.",
        first.request,
        place=box.device,
        wanted=f"{time_text(earliest_ms)} to {time_text(latest_ms)}",
        seen="never" if wake_ms == NEVER_MS else time_text(wake_ms),
    )


@checks.rule(
    "outbox.refusals",
    "The outbox refuses bad content, a key in other use, and deciding on what is not Failed.",
    on=Stocktaking,
)
def refusals(truth: Truth, stock: Stocktaking) -> Answer:
    deed, refusal, ground = stock.kept.deed, stock.kept.refusal, stock.ground
    if not isinstance(deed, Queue | Decide):
        return None
    return agree(ground, refusal) or truth.finding(
        f"The outbox answered a {'send' if isinstance(deed, Queue) else deed.choice} wrongly.",
        place=stock.box.device,
        wanted=f"{ground.code}, as {ground.reason}" if ground else "no refusal",
        seen=refusal.code if refusal else "no refusal",
    )


@checks.rule("outbox.drains", "Once every fault has healed, nothing stays Waiting.", on=END)
def drains(truth: Truth, _: None) -> Answer:
    for box in truth.boxes.values():
        for item in box.heads():
            text = f"{truth.name(item.request)} is still Waiting."
            return truth.finding(text, item.request, place=box.device)
    return bool(truth.boxes)
