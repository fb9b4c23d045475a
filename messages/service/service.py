"""The service's calls. Each checks its input and its caller, and is one transaction."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from sqlite3 import Connection

from messages.service import (
    addresses,
    checks,
    feed,
    handoffs,
    history,
    limits,
    members,
    receipts,
    sending,
    summaries,
    tokens,
)
from messages.service.errors import conflict, forbidden, invalid
from messages.service.schema import SERVICE
from messages.service.store import prepare, querying, reading, writing
from messages.service.values import (
    BulkAnswer,
    Clock,
    Event,
    Handoff,
    Message,
    Receipt,
    Send,
    Summary,
)


class Service:
    """Stores messages, and keeps track of whether each is Sent, Delivered or Read.

    All state is in `db`, so a new `Service` on the same database is a restart. `account` is
    the caller, whom the embedding program has authenticated. With `viewing`, a custodian sees
    what that account, its ward, sees. Every call that writes is safe to repeat, except
    `sign_up`, `issue_token` and `start_handoffs`.
    """

    def __init__(self, db: Connection, *, clock: Clock) -> None:
        prepare(db, SERVICE)
        self._querying, self._reading, self._writing = querying(db), reading(db), writing(db)
        self._clock = clock
        self._rotation = handoffs.Rotation()

    def transaction(self, *, write: bool = True) -> AbstractContextManager[object]:
        """Make the calls in a block one transaction, with one flush to disk."""
        return self._writing if write else self._reading

    # Administration: the embedding program decides who may ask for these.

    def add_account(self, account: str, *, custodian: str | None = None) -> None:
        """Register an account. Its custodian, if any, must be registered already."""
        with self._writing as db:
            members.add_account(db, checks.name(account, "account"), custodian)

    def create_conversation(
        self, conversation: str, accounts: Sequence[str], *, group: bool = False
    ) -> None:
        """Start a conversation. Only a group's members can change afterwards."""
        accounts = checks.names(accounts, "accounts", limits.MEMBERS_MAX)
        with self._writing as db:
            members.create(db, conversation, accounts, bool(group))

    def add_member(self, conversation: str, account: str, *, by: str | None = None) -> None:
        """Add an account to a group. `by` is an account that asks for it, and must be a member."""
        with self._writing as db:
            if by is not None:
                members.require_writer(db, by, conversation)
            members.add(db, conversation, account)

    def remove_member(self, conversation: str, account: str, *, by: str | None = None) -> None:
        """Take an account out of a group. `by` must be that account, or the group's owner."""
        with self._writing as db:
            if by is not None:
                members.require_writer(db, by, conversation)
                if by not in (account, addresses.owner_of(conversation)):
                    raise forbidden("only a group's owner can remove another member")
            members.remove(db, conversation, account)

    def sign_up(self, account: str, *, custodian: str | None = None) -> str:
        """Register an account and issue its first token. It may exist, if it never had one."""
        with self._writing as db:
            if tokens.stored_profile(db, checks.name(account, "account")):
                raise conflict(f"the account {account!r} exists already")
            if custodian is not None or not members.has_account(db, account):
                members.add_account(db, account, custodian)
            return tokens.issue(db, account)

    def issue_token(self, account: str) -> str:
        """One more bearer token for the account. It cannot be looked up later."""
        with self._writing as db:
            members.require_account(db, account)
            return tokens.issue(db, account)

    def revoke_tokens(self, account: str) -> int:
        """Revoke all of the account's tokens, and return their number."""
        with self._writing as db:
            members.require_account(db, account)
            return tokens.revoke(db, account)

    # Callers, and their names for conversations

    def authenticate(self, token: str) -> str:
        """The account that a token belongs to."""
        with self._querying as db:
            return tokens.account_of(db, token)

    def resolve(self, account: str, address: str, *, create: bool = False) -> str:
        """The stored name for an address such as `c:bo`. `create` makes it if it is new."""
        with self._writing if create else self._reading as db:
            return addresses.resolve(db, checks.name(account, "account"), address, create=create)

    def address_of(self, account: str, conversation: str) -> str:
        """The reverse of `resolve`."""
        with self._reading as db:
            checks.name(conversation, "conversation")
            return addresses.address_of(db, checks.name(account, "account"), conversation)

    def ward_in(self, account: str, address: str) -> str | None:
        """The ward through which a custodian sees a conversation that it is not in itself."""
        with self._reading as db:
            for each in (account, *members.wards(db, checks.name(account, "account"))):
                if members.is_member(db, addresses.resolve(db, each, address), each):
                    return None if each == account else each
            return None

    def create_group(self, account: str, title: str, others: Sequence[str]) -> str:
        """Start a group that the caller owns and is a member of, and return its name."""
        conversation = addresses.group_name(title, checks.name(account, "account"))
        accounts = {account, *checks.names(others, "members", limits.MEMBERS_MAX)}
        self.create_conversation(conversation, sorted(accounts), group=True)
        return conversation

    # Writing

    def send(self, request: Send) -> Message:
        """Store a message or a bundle, or return the one already stored under the key."""
        request = checks.send(request)
        with self._writing as db:
            return sending.send(db, request, self._clock())

    def delete(self, account: str, conversation: str, code: str) -> Message:
        """Turn one of the caller's messages into a tombstone."""
        with self._writing as db:
            members.require_writer(db, account, conversation)
            seq = history.position_of(db, conversation, code)
            sending.delete(db, account, conversation, seq, self._clock())
            return history.message_at(db, conversation, seq)

    def receipt(
        self,
        account: str,
        conversation: str,
        code: str,
        kind: str,
        *,
        device: str | None = None,
        viewing: str | None = None,
    ) -> Message:
        """Say that a message was `"delivered"` to a device, which must be named, or `"read"`."""
        with self._writing as db:
            writer = members.require_writer(db, account, conversation, viewing)
            kind = checks.kind(kind)
            device = checks.device(device, kind)
            receipt = receipts.ReceiptRequest(writer, conversation, kind, device, self._clock())
            seq = history.position_of(db, conversation, code)
            receipts.mark_one(db, receipt, seq)
            return history.message_at(db, conversation, seq)

    def bulk(
        self,
        account: str,
        conversation: str,
        request: Mapping[str, object],
        *,
        viewing: str | None = None,
    ) -> BulkAnswer:
        """Answer a body such as `{"type": "receipts.read", "data": {"up_to": "01f"}}`."""
        with self._writing as db:
            writer = members.require_writer(db, account, conversation, viewing)
            bulk, now_ms = checks.bulk(request), self._clock()
            receipt = receipts.ReceiptRequest(writer, conversation, bulk.kind, bulk.device, now_ms)
            up_to = history.position_of(db, conversation, bulk.up_to)
            return BulkAnswer(
                updated=receipts.mark_up_to(db, receipt, up_to),
                unread_count=summaries.unread_count(db, writer, conversation),
                last_read_message_id=summaries.last_read(db, writer, conversation),
            )

    # Fetching

    def message(
        self, account: str, conversation: str, code: str, *, viewing: str | None = None
    ) -> Message:
        with self._reading as db:
            members.require_reader(db, account, conversation, viewing)
            return history.message_at(db, conversation, history.position_of(db, conversation, code))

    def history(
        self,
        account: str,
        conversation: str,
        *,
        before: str | None = None,
        limit: int = 100,
        viewing: str | None = None,
    ) -> tuple[Message, ...]:
        """The last `limit` messages, or the last ones below the code `before`, oldest first."""
        with self._reading as db:
            members.require_reader(db, account, conversation, viewing)
            if before is None:
                end = history.length(db, conversation)
            else:
                end = history.position_of(db, conversation, before)
            return history.page(db, conversation, end, checks.page_size(limit))

    def receipts(
        self, account: str, conversation: str, code: str, *, viewing: str | None = None
    ) -> tuple[Receipt, ...]:
        """Every recipient's receipt for the sender; for anyone else, only the caller's own."""
        with self._reading as db:
            reader = members.require_reader(db, account, conversation, viewing)
            seq = history.position_of(db, conversation, code)
            return receipts.visible_to(db, reader, conversation, seq)

    def summary(self, account: str, conversation: str, *, viewing: str | None = None) -> Summary:
        with self._reading as db:
            reader = members.require_reader(db, account, conversation, viewing)
            return summaries.summary(db, reader, conversation)

    def summaries(
        self, account: str, *, after: str = "", limit: int | None = None, viewing: str | None = None
    ) -> tuple[Summary, ...]:
        """A summary of each of the account's conversations, by name: all of them, or a page."""
        with self._reading as db:
            reader = members.viewed_account(db, account, viewing)
            members.require_account(db, reader)
            size = None if limit is None else checks.page_size(limit)
            if after != "":
                checks.name(after, "after")
            conversations = members.conversations_of(db, reader, after, size)
            return tuple(summaries.summary(db, reader, each) for each in conversations)

    def members(self, account: str, conversation: str, *, viewing: str | None = None) -> list[str]:
        with self._reading as db:
            members.require_reader(db, account, conversation, viewing)
            return members.in_conversation(db, conversation)

    def feed(self, account: str, *, after: int = 0, limit: int = 100) -> tuple[Event, ...]:
        """The events that follow the one with id `after`. Reading consumes nothing."""
        with self._querying as db:  # No account is ever removed, so the check cannot go stale.
            members.require_account(db, account)
            after = checks.integer(after, "after", 0)
            return feed.read(db, account, after, checks.page_size(limit))

    # Handoffs

    def next_handoff_ms(self) -> int | None:
        """When `start_handoffs` will next have something, maybe in the past. None: none is left."""
        with self._querying as db:
            return handoffs.next_due_ms(db, self._clock())

    def start_handoffs(self, *, limit: int = 100) -> tuple[Handoff, ...]:
        """Take handoffs that are due. One that is never finished comes due again."""
        with self._writing as db:
            return handoffs.start(db, self._rotation, checks.page_size(limit), self._clock())

    def finish_handoff(self, handoff: Handoff, *, accepted: bool) -> None:
        """Record the transport's answer. Late and repeated answers are safe."""
        if not isinstance(handoff, Handoff):
            raise invalid("expected a Handoff from start_handoffs")
        with self._writing as db:
            if accepted:
                handoffs.accept(db, handoff.account, handoff.event, self._clock())
                self._rotation.add_turn(handoff.account)
            else:
                handoffs.decline(db, handoff, self._clock())

    def complete_handoffs(self) -> set[str]:
        """Accept all handoffs and return their accounts, for a host that has no transport."""
        with self._writing as db:
            return handoffs.accept_all(db, self._clock())
