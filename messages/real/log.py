"""Warnings for whoever runs the program."""

import sys
from contextlib import suppress

from messages.text import printable

_LINE_MAX_CHARS = 2000


class StderrLog:
    """Logs through structlog if the program has configured it, and otherwise to stderr.

    Unconfigured, structlog prints to stdout, which carries answers and the MCP stream.
    """

    def warning(self, event: str, **fields: object) -> None:
        structlog = sys.modules.get("structlog")  # If it is not imported, it is not configured.
        if structlog and structlog.is_configured():
            structlog.get_logger("messages").warning(event, **fields)
        elif sys.stderr is not None:
            parts = (f"{v}" if name == "reason" else f"{name}={v}" for name, v in fields.items())
            with suppress(OSError):
                line = f"messages: {event}: {' '.join(parts)}"
                print(printable(line, _LINE_MAX_CHARS), file=sys.stderr, flush=True)
