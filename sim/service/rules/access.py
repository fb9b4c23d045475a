"""Who may do what, and which requests must leave the database alone."""

from sim.checks import Catalogue, Finding, Verdict
from sim.service.history.follow import History
from sim.service.history.refusals import Reason, refusal_matches
from sim.service.history.subjects import AnyExchange, ExchangeKind
from sim.service.requests import FETCHES, Refusal
from sim.service.wording import request_text, subject_of

checks = Catalogue()


def expected_and_seen_refusal(reason: Reason | None, refusal: Refusal | None) -> tuple[str, str]:
    return (
        f"{reason.status} {reason.code}, as {reason.text}" if reason else "no refusal",
        f"{refusal.status} {refusal.code}" if refusal else "no refusal",
    )


def _wrong_refusal(history: History, exchange: AnyExchange) -> Finding | None:
    reason, refusal = exchange.reason, exchange.refusal
    if refusal_matches(reason, refusal):
        return None
    how = "was not refused" if not refusal else "got the wrong refusal" if reason else "was refused"
    expected, seen = expected_and_seen_refusal(reason, refusal)
    text = f"{request_text(history, exchange.request)} {how}."
    about = subject_of(history, exchange.request)
    return history.finding(text, about, expected=expected, seen=seen)


def check_no_write(history: History, exchange: AnyExchange, although: str) -> Verdict:
    if not exchange.wrote:
        return True
    text = f"{request_text(history, exchange.request)} changed the database, although {although}."
    return history.finding(text, subject_of(history, exchange.request))


@checks.rule(
    "custodian.read-only",
    "Only an account's custodian can view its conversations, and viewing changes nothing.",
    on=ExchangeKind.VIEW,
)
def custodian(history: History, exchange: AnyExchange) -> Verdict:
    finding = _wrong_refusal(history, exchange)
    return finding or check_no_write(history, exchange, "a view is read only")


@checks.rule(
    "outsider.learns-nothing",
    "A non-member gets the same answer as if the conversation did not exist.",
    on=Reason.OUTSIDER,
)
def outsider(history: History, exchange: AnyExchange) -> Verdict:
    if finding := _wrong_refusal(history, exchange):
        return finding
    first, refusal = history.first_outsider_refusal, exchange.refusal
    if first is None or refusal is None:
        return None
    return refusal == first or history.finding(
        "Two refusals of non-members differ in wording, which reveals what conversations exist.",
        expected=first.detail,
        seen=refusal.detail,
    )


@checks.rule(
    "refusal.grounds",
    "The service refuses exactly the requests that it should, with the right status and code.",
    on=ExchangeKind.REFUSAL,
)
def grounds(history: History, exchange: AnyExchange) -> Verdict:
    return _wrong_refusal(history, exchange) or True


@checks.rule(
    "refusal.changes-nothing", "A refused request changes nothing.", on=ExchangeKind.REFUSAL
)
def changes_nothing(history: History, exchange: AnyExchange) -> Verdict:
    return check_no_write(history, exchange, "it was refused") if exchange.refusal else None


@checks.rule(
    "fetch.marks-nothing",
    "Fetching messages, receipts, a summary or a feed changes nothing.",
    on=[*FETCHES],
)
def fetch(history: History, exchange: AnyExchange) -> Verdict:
    return check_no_write(history, exchange, "it is only a fetch")
