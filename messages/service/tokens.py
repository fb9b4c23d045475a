"""Bearer tokens. Only a hash of each is stored.

A token reads `dm_PROFILE_SECRET`. The profile is random, and the same in all of an account's
tokens. So a client can tell which outbox a token belongs to without asking the service.
"""

import hashlib
import re
import secrets
from sqlite3 import Cursor

from messages.service.errors import unauthorized
from messages.service.store import scalar

_TOKEN = re.compile(r"dm_([0-9a-f]{16})_[0-9a-f]{64}")


def issue(db: Cursor, account: str) -> str:
    profile = stored_profile(db, account) or secrets.token_hex(8)
    token = f"dm_{profile}_{secrets.token_hex(32)}"
    db.execute("INSERT INTO tokens VALUES (?, ?, ?, 0)", (_hash(token), account, profile))
    return token


def revoke(db: Cursor, account: str) -> int:
    query = "UPDATE tokens SET revoked = 1 WHERE account = ? AND NOT revoked"
    return db.execute(query, (account,)).rowcount


def account_of(db: Cursor, token: str) -> str:
    query = "SELECT account FROM tokens WHERE hash = ? AND NOT revoked"
    account: str | None = scalar(db, query, _hash(token)) if isinstance(token, str) else None
    if account is None:
        raise unauthorized()
    return account


def stored_profile(db: Cursor, account: str) -> str | None:
    """None if the account has never had a token."""
    profile: str | None = scalar(db, "SELECT profile FROM tokens WHERE account = ?", account)
    return profile


def profile_of(token: str) -> str:
    if (match := _TOKEN.fullmatch(token)) is None:
        raise unauthorized()
    return match[1]


def _hash(token: str) -> bytes:
    # A token holds 256 random bits, so a slow or salted hash would add nothing.
    return hashlib.sha256(token.encode(errors="replace")).digest()
