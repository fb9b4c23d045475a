"""Who may do what, and which requests must leave the database alone."""

from sim.checks import Answer, Catalogue, Finding
from sim.service.requests import FETCHES, Refusal
from sim.service.truth.follow import Truth
from sim.service.truth.refusals import Reason, agree
from sim.service.truth.subjects import AnyExchange, ExchangeKind
from sim.service.wording import request_text, subject_of

checks = Catalogue()


def refusal_sides(reason: Reason | None, refusal: Refusal | None) -> tuple[str, str]:
    return (
        f"{reason.status} {reason.code}, as {reason.text}" if reason else "no refusal",
        f"{refusal.status} {refusal.code}" if refusal else "no refusal",
    )


def _wrong_refusal(truth: Truth, exchange: AnyExchange) -> Finding | None:
    reason, refusal = exchange.reason, exchange.refusal
    if agree(reason, refusal):
        return None
    how = "was not refused" if not refusal else "got the wrong refusal" if reason else "was refused"
    expected, seen = refusal_sides(reason, refusal)
    text = f"{request_text(truth, exchange.request)} {how}."
    return truth.finding(text, subject_of(truth, exchange.request), expected=expected, seen=seen)


def wrote_nothing(truth: Truth, exchange: AnyExchange, although: str) -> Answer:
    if not exchange.wrote:
        return True
    text = f"{request_text(truth, exchange.request)} changed the database, although {although}."
    return truth.finding(text, subject_of(truth, exchange.request))


@checks.rule(
    "custodian.read-only",
    "Only an account's custodian can view its conversations, and viewing changes nothing.",
    on=ExchangeKind.VIEW,
)
def custodian(truth: Truth, exchange: AnyExchange) -> Answer:
    return _wrong_refusal(truth, exchange) or wrote_nothing(truth, exchange, "a view is read only")


@checks.rule(
    "outsider.learns-nothing",
    "A non-member gets the same answer as if the conversation did not exist.",
    on=Reason.OUTSIDER,
)
def outsider(truth: Truth, exchange: AnyExchange) -> Answer:
    if finding := _wrong_refusal(truth, exchange):
        return finding
    first, refusal = truth.first_outsider_refusal, exchange.refusal
    if first is None or refusal is None:
        return None
    return refusal == first or truth.finding(
        "Two refusals of non-members are worded differently, which shows what exists.",
        expected=first.detail,
        seen=refusal.detail,
    )


@checks.rule(
    "refusal.grounds",
    "The service refuses what it should, with the right status and code, and nothing else.",
    on=ExchangeKind.REFUSAL,
)
def grounds(truth: Truth, exchange: AnyExchange) -> Answer:
    return _wrong_refusal(truth, exchange) or True


@checks.rule(
    "refusal.changes-nothing", "A refused request changes nothing.", on=ExchangeKind.REFUSAL
)
def changes_nothing(truth: Truth, exchange: AnyExchange) -> Answer:
    return wrote_nothing(truth, exchange, "it was refused") if exchange.refusal else None


@checks.rule(
    "fetch.marks-nothing",
    "Fetching messages, receipts, a summary or a feed changes nothing.",
    on=[*FETCHES],
)
def fetch(truth: Truth, exchange: AnyExchange) -> Answer:
    return wrote_nothing(truth, exchange, "it is only a fetch")
