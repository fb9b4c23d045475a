"""Accounts, conversations, and who may see or mark what."""

from sqlite3 import Cursor

from messages.service import checks, limits
from messages.service.errors import conflict, invalid, not_found, read_only_view
from messages.service.store import scalar


def add_account(db: Cursor, account: str, custodian: str | None) -> None:
    if custodian is not None:
        require_account(db, custodian)
    added = db.execute("INSERT OR IGNORE INTO accounts VALUES (?, ?)", (account, custodian))
    if not added.rowcount and _custodian(db, account) != custodian:
        raise conflict("the account exists with another custodian")


def create(db: Cursor, conversation: str, accounts: tuple[str, ...], group: bool) -> None:
    if (was_group := _is_group(db, conversation)) is None:
        db.execute("INSERT INTO conversations VALUES (?, ?)", (conversation, group))
        for account in accounts:
            _insert(db, conversation, account)
    elif was_group != group or set(in_conversation(db, conversation)) != set(accounts):
        raise conflict("a conversation of that name exists, but its members or its kind differ")


def add(db: Cursor, conversation: str, account: str) -> None:
    _require_group(db, conversation)
    _insert(db, conversation, account)
    if len(in_conversation(db, conversation)) > limits.MEMBERS_MAX:
        raise invalid(f"a group has at most {limits.MEMBERS_MAX} members")


def remove(db: Cursor, conversation: str, account: str) -> None:
    _require_group(db, conversation)
    require_account(db, account)
    db.execute(
        "DELETE FROM members WHERE conversation = ? AND account = ?", (conversation, account)
    )


def in_conversation(db: Cursor, conversation: str) -> list[str]:
    query = "SELECT account FROM members WHERE conversation = ? ORDER BY account"
    return [account for (account,) in db.execute(query, (conversation,))]


def others(db: Cursor, conversation: str, account: str) -> list[str]:
    return [member for member in in_conversation(db, conversation) if member != account]


def conversations_of(db: Cursor, account: str, after: str, limit: int | None) -> list[str]:
    rows = db.execute(
        "SELECT conversation FROM members WHERE account = ? AND conversation > ?"
        " ORDER BY conversation LIMIT ?",
        (account, after, limit or -1),
    )
    return [conversation for (conversation,) in rows]


def is_member(db: Cursor, conversation: str, account: str) -> bool:
    query = "SELECT 1 FROM members WHERE conversation = ? AND account = ?"
    return db.execute(query, (conversation, account)).fetchone() is not None


def has_account(db: Cursor, account: str) -> bool:
    return db.execute("SELECT 1 FROM accounts WHERE name = ?", (account,)).fetchone() is not None


def wards(db: Cursor, custodian: str) -> list[str]:
    query = "SELECT name FROM accounts WHERE custodian = ?"
    return [name for (name,) in db.execute(query, (custodian,))]


def viewed_account(db: Cursor, account: str, viewing: str | None) -> str:
    """The account whose conversations the caller asks for: its own, or its ward's."""
    checks.name(account, "account")
    if viewing is None:
        return account
    if _custodian(db, checks.name(viewing, "viewing")) != account:
        raise not_found("account in your custody")
    return viewing


def require_reader(db: Cursor, account: str, conversation: str, viewing: str | None) -> str:
    """The viewed account, if it is a member. To others the conversation seems not to exist."""
    reader = viewed_account(db, account, viewing)
    if not is_member(db, checks.name(conversation, "conversation"), reader):
        raise not_found("conversation")
    return reader


def require_writer(db: Cursor, account: str, conversation: str, viewing: str | None = None) -> str:
    """The caller, if it is a member and acts for itself."""
    writer = require_reader(db, account, conversation, viewing)
    if viewing is not None:
        raise read_only_view()
    return writer


def require_account(db: Cursor, account: str) -> None:
    if not has_account(db, checks.name(account, "account")):
        raise not_found(f"account: {account!r}")


def _insert(db: Cursor, conversation: str, account: str) -> None:
    require_account(db, account)
    db.execute("INSERT OR IGNORE INTO members VALUES (?, ?)", (conversation, account))


def _custodian(db: Cursor, account: str) -> str | None:
    custodian: str | None = scalar(db, "SELECT custodian FROM accounts WHERE name = ?", account)
    return custodian


def _is_group(db: Cursor, conversation: str) -> bool | None:
    """None if there is no such conversation."""
    checks.name(conversation, "conversation")
    flag = scalar(db, "SELECT is_group FROM conversations WHERE name = ?", conversation)
    return None if flag is None else bool(flag)


def _require_group(db: Cursor, conversation: str) -> None:
    if (is_group := _is_group(db, conversation)) is None:
        raise not_found("conversation")
    if not is_group:
        raise invalid("only a group's members can change")
