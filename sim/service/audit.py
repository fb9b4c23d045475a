"""The fetches that end every run, so that the rules also judge what no step asked about."""

from sim.service.actors.server import Server
from sim.service.events import AUDIT
from sim.service.requests import PAGE_MAX, GetFeed, GetHistory, GetReceipts, GetSummary, Refusal
from sim.service.setup import NAME_MAX_CHARS, Setup

# Of a long conversation only the two ends are fetched. The feeds show every change in between.
_MESSAGES_AT_EACH_END = 36
_CODE_AFTER_OLDEST = "010"  # 36 in base 36
_FIRST_PAGE_SIZE = 3  # short, so that most runs fetch a second page
_NO_SUCH_CONVERSATION = "?" * NAME_MAX_CHARS


def audit(server: Server, setup: Setup) -> None:
    for account in setup.accounts:
        _audit_feed(server, account)
    for conversation in dict.fromkeys(each for each, _ in server.requests_by_code):
        members = [
            account
            for account in setup.accounts
            if type(server.serve(AUDIT, GetSummary(account, conversation))) is not Refusal
        ]
        if members:
            _audit_messages(server, conversation, members[0])
    server.serve(AUDIT, GetSummary(next(iter(setup.accounts)), _NO_SUCH_CONVERSATION))


def _audit_feed(server: Server, account: str) -> None:
    after, limit = 0, _FIRST_PAGE_SIZE
    while True:
        page = server.serve(AUDIT, GetFeed(account, "", after, limit))
        if isinstance(page, Refusal) or len(page) != limit:
            return
        after, limit = after + limit, PAGE_MAX


def _audit_messages(server: Server, conversation: str, member: str) -> None:
    newest = server.serve(AUDIT, GetHistory(member, conversation, None, _MESSAGES_AT_EACH_END))
    if isinstance(newest, Refusal):
        return
    if len(newest) == _MESSAGES_AT_EACH_END:
        server.serve(
            AUDIT, GetHistory(member, conversation, _CODE_AFTER_OLDEST, _MESSAGES_AT_EACH_END)
        )
    for message in newest:
        server.serve(AUDIT, GetReceipts(message.sender, conversation, message.id))
