"""A last look at everything, so that the rules also judge what no step asked about."""

from sim.service.actors.server import PAGE, Server
from sim.service.events import AUDIT
from sim.service.requests import GetFeed, GetHistory, GetReceipts, GetSummary, Refusal
from sim.service.setup import NAME_MAX_CHARS, Setup

# Of a long conversation only the two ends are fetched. The feeds show every change in between.
_END = 36
_CODE_AFTER_FIRST_END = "010"
_FIRST_PAGE = 3  # short, so that most runs turn a page
_NOWHERE = "?" * NAME_MAX_CHARS


def audit(server: Server, setup: Setup) -> None:
    for account in setup.accounts:
        after, limit = 0, _FIRST_PAGE
        while len(server.serve(AUDIT, GetFeed(account, "", after, limit))) == limit:
            after, limit = after + limit, PAGE
    for conversation in dict.fromkeys(each for each, _ in server.makers):
        members = [
            account
            for account in setup.accounts
            if type(server.serve(AUDIT, GetSummary(account, conversation))) is not Refusal
        ]
        if members:
            _audit_messages(server, conversation, members[0])
    server.serve(AUDIT, GetSummary(next(iter(setup.accounts)), _NOWHERE))


def _audit_messages(server: Server, conversation: str, member: str) -> None:
    newest = server.serve(AUDIT, GetHistory(member, conversation, None, _END))
    if type(newest) is Refusal:
        return
    if len(newest) == _END:
        server.serve(AUDIT, GetHistory(member, conversation, _CODE_AFTER_FIRST_END, _END))
    for message in newest:
        server.serve(AUDIT, GetReceipts(message.sender, conversation, message.id))
