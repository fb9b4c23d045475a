"""Warnings for whoever runs the program."""

import sys


class StderrLog:
    """Goes where the program has pointed structlog, and otherwise to stderr.

    Left alone, structlog prints to stdout, which carries answers and the MCP stream.
    """

    def warning(self, event: str, **fields: object) -> None:
        import structlog  # Slow to import, and most runs never warn.

        if structlog.is_configured():
            log = structlog.get_logger("messages")
        else:
            render = structlog.processors.KeyValueRenderer(key_order=["level", "event"])
            log = structlog.wrap_logger(
                structlog.PrintLogger(sys.stderr), [structlog.processors.add_log_level, render]
            )
        log.warning(event, **fields)
