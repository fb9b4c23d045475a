"""Who may do what, and which requests must leave the store alone."""

from sim.checks import Answer, Catalogue, Finding
from sim.service.explain import asked, subject_of
from sim.service.requests import FETCHES
from sim.service.truth.follow import Truth
from sim.service.truth.grounds import Ground, agree
from sim.service.truth.subjects import Exchange

checks = Catalogue()


def _wrongly_answered(truth: Truth, exchange: Exchange) -> Finding | None:
    ground, refusal = exchange.ground, exchange.refusal
    if agree(ground, refusal):
        return None
    return truth.finding(
        f"{asked(truth, exchange.request)} was {'wrongly' if refusal else 'not'} refused.",
        subject_of(truth, exchange.request),
        wanted=f"{ground.status} {ground.code}, as {ground.reason}" if ground else "no refusal",
        seen=f"{refusal.status} {refusal.code}" if refusal else "no refusal",
    )


def wrote_nothing(truth: Truth, exchange: Exchange, though: str) -> Answer:
    if not exchange.wrote:
        return True
    text = f"{asked(truth, exchange.request)} changed the store, though {though}."
    return truth.finding(text, subject_of(truth, exchange.request))


@checks.rule(
    "custodian.read-only",
    "A custodian sees its ward's conversations and changes nothing; nobody else has that view.",
    on=Exchange,
)
def custodian(truth: Truth, exchange: Exchange) -> Answer:
    if not exchange.request.viewing:
        return None
    return _wrongly_answered(truth, exchange) or wrote_nothing(truth, exchange, "it is a view")


@checks.rule(
    "outsider.learns-nothing",
    "Whatever a non-member asks, the answer is the one for a conversation that does not exist.",
    on=Exchange,
)
def outsider(truth: Truth, exchange: Exchange) -> Answer:
    if exchange.ground is not Ground.OUTSIDER:
        return None
    if finding := _wrongly_answered(truth, exchange):
        return finding
    if truth.rebuff is None:
        return None
    return exchange.answer == truth.rebuff or truth.finding(
        "Two refusals of outsiders differ, and so give something away.",
        wanted=truth.rebuff.detail,
        seen=exchange.answer.detail,
    )


@checks.rule(
    "refusal.grounds",
    "A request is refused exactly when there are grounds, with their status and code.",
    on=Exchange,
)
def grounds(truth: Truth, exchange: Exchange) -> Answer:
    return _wrongly_answered(truth, exchange) or exchange.ground is not None


@checks.rule("refusal.changes-nothing", "A refused request leaves the store alone.", on=Exchange)
def changes_nothing(truth: Truth, exchange: Exchange) -> Answer:
    return wrote_nothing(truth, exchange, "it was refused") if exchange.refusal else None


@checks.rule(
    "fetch.marks-nothing", "Fetching a message, a summary or a feed marks nothing.", on=[*FETCHES]
)
def fetch(truth: Truth, exchange: Exchange) -> Answer:
    return wrote_nothing(truth, exchange, "it only fetches")
