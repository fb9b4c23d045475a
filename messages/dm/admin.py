"""The commands that open the service's database: `dm serve` and `dm accounts`."""

import ipaddress
import os
import signal
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager

from messages.dm import show
from messages.dm.device import clock
from messages.service import Service, StoreError, connect


class BadInput(Exception):
    """The command line or the environment cannot be acted on."""


def serve(options: Namespace) -> None:
    try:
        from messages.dm import server
    except ModuleNotFoundError:
        raise BadInput('serve needs the server extra: pip install "driftpost[server]"') from None
    try:
        listener = server.listen(options.host, options.port)
    except (OSError, OverflowError, TypeError) as error:
        raise BadInput(f"cannot listen on {options.host}:{options.port}: {error}") from None
    # Exit through `close`, which moves the write-ahead log into the database file.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    if not os.path.exists(options.db):
        show.note(f"{options.db} is a new database. Add accounts with `dm accounts add`")
    # All requests stand still while one waits for another program's lock, so that wait is short.
    with listener, _open(options.db, create=True, lock_wait_ms=500) as service:
        host, port = listener.getsockname()[:2]
        if not ipaddress.ip_address(host).is_loopback:
            show.note("tokens and messages cross the network in the clear unless TLS is in front")
        url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        show.emit(options, {"url": url}, [f"Listening on {url}"])
        server.Server(service).run([listener])


def add(options: Namespace) -> None:
    with _open(options.db, create=True) as service:
        token = service.sign_up(options.account, custodian=options.custodian)
    show.emit(options, {"token": token}, [token])


def issue_token(options: Namespace) -> None:
    with _open(options.db) as service:
        token = service.issue_token(options.account)
    show.emit(options, {"token": token}, [token])


def revoke(options: Namespace) -> None:
    with _open(options.db) as service:
        count = service.revoke_tokens(options.account)
    show.emit(options, {"revoked": count}, [f"Tokens revoked: {count}"])


@contextmanager
def _open(path: str, *, create: bool = False, lock_wait_ms: int = 5_000) -> Iterator[Service]:
    if not (create or os.path.exists(path)):
        raise BadInput(f"{path}: there is no such database")
    with closing(connect(os.path.abspath(path))) as db:  # So that `:memory:` is a file too.
        try:
            service = Service(db, clock=clock)
            with service.transaction():  # Refuse a read-only file now, not at the first send.
                db.execute("DELETE FROM tokens WHERE 0")
        except StoreError as error:
            raise StoreError(f"{path}: {error}") from None
        db.execute(f"PRAGMA busy_timeout = {lock_wait_ms}")
        yield service
