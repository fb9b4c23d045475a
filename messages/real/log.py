"""Warnings for whoever runs the program."""

import sys
from contextlib import suppress

from messages.text import printable

_LINE_MAX_CHARS = 2000


class StderrLog:
    """Goes where the program has pointed structlog, and otherwise to stderr.

    Left alone, structlog prints to stdout, which carries answers and the MCP stream.
    """

    def warning(self, event: str, **fields: object) -> None:
        structlog = sys.modules.get("structlog")  # Slow to import, and unconfigured until it is.
        if structlog and structlog.is_configured():
            structlog.get_logger("messages").warning(event, **fields)
        elif sys.stderr is not None:
            parts = (f"{v}" if name == "reason" else f"{name}={v}" for name, v in fields.items())
            with suppress(OSError):
                line = f"messages: {event}: {' '.join(parts)}"
                print(printable(line, _LINE_MAX_CHARS), file=sys.stderr, flush=True)
