"""The `messages` command.

Agents and scripts run it often, so it must start fast: it uses argparse, and imports late.
"""

import os
import sys
from collections.abc import Sequence


def main(argv: Sequence[str] | None = None) -> int:
    if not _has_posix():
        print("messages: needs a POSIX system, such as Linux, macOS or WSL.", file=sys.stderr)
        return 2
    from messages.cli.running import run

    return run(sys.argv[1:] if argv is None else argv)


def _has_posix() -> bool:
    try:
        import fcntl  # noqa: F401
    except ImportError:
        return False
    return os.name == "posix"
