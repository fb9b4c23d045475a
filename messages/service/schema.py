"""The two stored formats."""

import attrs


@attrs.frozen
class Format:
    name: str
    application_id: int
    migrations: tuple[str, ...]  # the first makes version 1 of a blank database, and so on


# A message gets one `recipients` row per recipient when it is sent. Each query of a summary or a
# bulk receipt has a partial index with only the rows that it needs. So no call scans read
# messages, the caller's own, tombstones, or those from before the account joined.
# A bookmark is the newest message that an account has read, which may be from before it joined.
_SERVICE_1 = """
    CREATE TABLE accounts (name TEXT PRIMARY KEY, custodian TEXT) WITHOUT ROWID;
    CREATE TABLE conversations (name TEXT PRIMARY KEY, is_group INTEGER) WITHOUT ROWID;
    CREATE TABLE members (
        conversation TEXT, account TEXT, PRIMARY KEY (conversation, account)
    ) WITHOUT ROWID;
    CREATE INDEX memberships ON members (account);

    CREATE TABLE messages (
        conversation TEXT, seq INTEGER, sender TEXT, key TEXT, digest BLOB,
        sent_at_ms INTEGER, delivered_at_ms INTEGER, read_at_ms INTEGER,
        folded_into TEXT, folds TEXT, body TEXT,
        UNIQUE (conversation, seq), UNIQUE (sender, key)
    );
    CREATE INDEX by_sender ON messages (conversation, sender, seq);
    CREATE INDEX live ON messages (conversation, sender, seq) WHERE body NOT NULL;

    CREATE TABLE recipients (
        conversation TEXT, seq INTEGER, account TEXT,
        handed_at_ms INTEGER, delivered_at_ms INTEGER, read_at_ms INTEGER, device TEXT,
        deleted INTEGER DEFAULT 0, folded INTEGER DEFAULT 0,
        PRIMARY KEY (conversation, seq, account)
    ) WITHOUT ROWID;
    CREATE INDEX unmarked_delivered ON recipients (conversation, account, seq)
        WHERE delivered_at_ms IS NULL AND NOT deleted;
    CREATE INDEX unmarked_read ON recipients (conversation, account, seq)
        WHERE read_at_ms IS NULL AND NOT deleted;
    CREATE INDEX unread ON recipients (conversation, account, seq, read_at_ms, deleted, folded)
        WHERE read_at_ms IS NULL AND NOT deleted AND NOT folded;
    CREATE TABLE bookmarks (
        conversation TEXT, account TEXT, seq INTEGER, PRIMARY KEY (conversation, account)
    ) WITHOUT ROWID;

    CREATE TABLE events (
        account TEXT, id INTEGER, type TEXT, at_ms INTEGER,
        conversation TEXT, seq INTEGER, status TEXT,
        PRIMARY KEY (account, id)
    ) WITHOUT ROWID;
    CREATE TABLE handoffs (
        account TEXT, id INTEGER, attempts INTEGER DEFAULT 0, due_ms INTEGER,
        PRIMARY KEY (account, id)
    ) WITHOUT ROWID;
    CREATE INDEX by_due ON handoffs (due_ms)
"""
_SERVICE_2 = """
    CREATE INDEX by_account ON handoffs (account, due_ms);
    CREATE INDEX wards ON accounts (custodian) WHERE custodian NOT NULL;
    CREATE TABLE tokens (
        hash BLOB PRIMARY KEY, account TEXT, profile TEXT, revoked INTEGER
    ) WITHOUT ROWID
"""
SERVICE = Format("service", int.from_bytes(b"dpSv"), (_SERVICE_1, _SERVICE_2))

_OUTBOX_1 = """
    CREATE TABLE owner (account TEXT);
    CREATE TABLE entries (
        id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT UNIQUE, conversation TEXT,
        failed INTEGER DEFAULT 0, in_flight INTEGER DEFAULT 0, due_ms INTEGER,
        attempts INTEGER DEFAULT 0, serial INTEGER DEFAULT 0,
        failure BLOB, folds BLOB, body TEXT
    );
    CREATE INDEX lines ON entries (conversation, in_flight DESC, id) WHERE NOT failed;
    CREATE TABLE answers (id INTEGER PRIMARY KEY, key TEXT UNIQUE, message BLOB)
"""
# A conversation's head is the entry whose turn it is: the one in flight, or else the oldest that
# is Waiting. Only heads are indexed by due time, so finding the next attempt is one lookup.
_OUTBOX_2 = """
    ALTER TABLE entries ADD COLUMN is_head INTEGER DEFAULT 0;
    UPDATE entries SET is_head = 1 WHERE id = (
        SELECT id FROM entries AS other WHERE NOT failed AND conversation = entries.conversation
        ORDER BY in_flight DESC, id LIMIT 1
    );
    CREATE INDEX heads ON entries (due_ms) WHERE is_head;
    CREATE INDEX in_flight ON entries (due_ms) WHERE in_flight
"""
OUTBOX = Format("outbox", int.from_bytes(b"dpOb"), (_OUTBOX_1, _OUTBOX_2))
