"""The service's calls. Each checks its input and its caller, and is one transaction."""

from collections.abc import Mapping, Sequence
from sqlite3 import Connection

from messages.service import (
    checks,
    feed,
    handoffs,
    history,
    limits,
    members,
    receipts,
    sending,
    summaries,
)
from messages.service.errors import invalid
from messages.service.schema import SERVICE
from messages.service.store import prepare, reading, writing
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
    """Where Sent, Delivered and Read live.

    All state is in `db`, so a new `Service` on the same database is a restart. `account` is
    the caller, whom the embedding program has authenticated. `viewing` names an account in
    the caller's custody to look through. Every call that writes is safe to repeat, apart from
    `start_handoffs`, which moves on to the next ones.
    """

    def __init__(self, db: Connection, *, clock: Clock) -> None:
        prepare(db, SERVICE)
        self._db = db
        self._clock = clock

    # Administration: the embedding program decides who may ask for these.

    def add_account(self, account: str, *, custodian: str | None = None) -> None:
        """Register an account. Its custodian, if any, must be registered already."""
        with writing(self._db) as db:
            members.add_account(db, checks.name(account, "account"), custodian)

    def create_conversation(
        self, conversation: str, accounts: Sequence[str], *, group: bool = False
    ) -> None:
        """Start a conversation. Only a group's members can change afterwards."""
        accounts = checks.names(accounts, "accounts", limits.MEMBERS_MAX)
        with writing(self._db) as db:
            members.create(db, conversation, accounts, bool(group))

    def add_member(self, conversation: str, account: str) -> None:
        with writing(self._db) as db:
            members.add(db, conversation, account)

    def remove_member(self, conversation: str, account: str) -> None:
        with writing(self._db) as db:
            members.remove(db, conversation, account)

    # Writing

    def send(self, request: Send) -> Message:
        """Store a message or a bundle, or return the one already stored under the key."""
        request = checks.send(request)
        with writing(self._db) as db:
            return sending.send(db, request, self._clock())

    def delete(self, account: str, conversation: str, code: str) -> Message:
        """Turn one of the caller's messages into a tombstone."""
        with writing(self._db) as db:
            members.require_writer(db, account, conversation)
            seq = history.locate(db, conversation, code)
            sending.delete(db, account, conversation, seq, self._clock())
            return history.at(db, conversation, seq)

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
        with writing(self._db) as db:
            writer = members.require_writer(db, account, conversation, viewing)
            kind = checks.kind(kind)
            device = checks.device(device, kind)
            word = receipts.Word(writer, conversation, kind, device, self._clock())
            seq = history.locate(db, conversation, code)
            receipts.mark_one(db, word, seq)
            return history.at(db, conversation, seq)

    def bulk(
        self,
        account: str,
        conversation: str,
        request: Mapping[str, object],
        *,
        viewing: str | None = None,
    ) -> BulkAnswer:
        """Answer a body such as `{"type": "receipts.read", "data": {"up_to": "01f"}}`."""
        with writing(self._db) as db:
            writer = members.require_writer(db, account, conversation, viewing)
            kind, up_to, device = checks.bulk(request)
            word = receipts.Word(writer, conversation, kind, device, self._clock())
            return BulkAnswer(
                updated=receipts.mark_up_to(db, word, history.locate(db, conversation, up_to)),
                unread_count=summaries.unread_count(db, writer, conversation),
                last_read_message_id=summaries.last_read(db, writer, conversation),
            )

    # Fetching

    def message(
        self, account: str, conversation: str, code: str, *, viewing: str | None = None
    ) -> Message:
        with reading(self._db) as db:
            members.require_reader(db, account, conversation, viewing)
            return history.at(db, conversation, history.locate(db, conversation, code))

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
        with reading(self._db) as db:
            members.require_reader(db, account, conversation, viewing)
            if before is None:
                end = history.length(db, conversation)
            else:
                end = history.locate(db, conversation, before)
            return history.page(db, conversation, end, checks.page_size(limit))

    def receipts(
        self, account: str, conversation: str, code: str, *, viewing: str | None = None
    ) -> tuple[Receipt, ...]:
        """Every recipient's receipt for the sender; for anyone else, only the caller's own."""
        with reading(self._db) as db:
            reader = members.require_reader(db, account, conversation, viewing)
            seq = history.locate(db, conversation, code)
            return receipts.seen_by(db, reader, conversation, seq)

    def summary(self, account: str, conversation: str, *, viewing: str | None = None) -> Summary:
        with reading(self._db) as db:
            reader = members.require_reader(db, account, conversation, viewing)
            return summaries.summary(db, reader, conversation)

    def summaries(self, account: str, *, viewing: str | None = None) -> tuple[Summary, ...]:
        """A summary of each of the account's conversations, by name."""
        with reading(self._db) as db:
            reader = members.viewed(db, account, viewing)
            members.require_account(db, reader)
            conversations = members.conversations(db, reader)
            return tuple(summaries.summary(db, reader, each) for each in conversations)

    def feed(self, account: str, *, after: int = 0, limit: int = 100) -> tuple[Event, ...]:
        """The events that follow the one with id `after`. Reading consumes nothing."""
        with reading(self._db) as db:
            members.require_account(db, account)
            after = checks.integer(after, "after", 0)
            return feed.read(db, account, after, checks.page_size(limit))

    # Handoffs

    def next_handoff_ms(self) -> int | None:
        """When `start_handoffs` will next have something, maybe in the past. None: no debts."""
        with reading(self._db) as db:
            return handoffs.next_due_ms(db, self._clock())

    def start_handoffs(self, *, limit: int = 100) -> tuple[Handoff, ...]:
        """Take handoffs that are due. One that is never finished comes due again."""
        with writing(self._db) as db:
            return handoffs.start(db, checks.page_size(limit), self._clock())

    def finish_handoff(self, handoff: Handoff, *, accepted: bool) -> None:
        """Record the transport's answer. Late and repeated answers are safe."""
        if not isinstance(handoff, Handoff):
            raise invalid("expected a Handoff from start_handoffs")
        with writing(self._db) as db:
            finish = handoffs.accept if accepted else handoffs.decline
            finish(db, handoff, self._clock())
