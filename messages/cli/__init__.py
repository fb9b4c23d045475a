"""The `messages` command.

It is built on argparse, and imports the rest late, because agents and scripts start it often.
"""

import io
import os
import sys
from collections.abc import Sequence

from messages.cli import show
from messages.cli.arguments import parse
from messages.cli.inputs import BadInput
from messages.errors import Refused
from messages.real import views
from messages.real.views import View

DONE, REFUSED, BAD_INPUT, FAULT = 0, 1, 2, 3
_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return _run(argv)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:  # Stdout itself: whoever read it has gone, or its disk is full.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return DONE
        return _fail(views.failure(error), REFUSED, as_json=False)


def _run(argv: Sequence[str]) -> int:
    as_json = "--json" in argv
    try:
        options = parse(argv)
        as_json = options.json
        if (view := options.run(options)) is not None:
            show.emit(view, options.show, as_json=as_json)
    except BrokenPipeError:
        raise
    except BadInput as error:
        return _fail(views.problem("bad-input", str(error)), BAD_INPUT, as_json=as_json)
    except (Refused, OSError) as error:
        return _fail(views.failure(error), REFUSED, as_json=as_json)
    except Exception as error:
        import traceback

        traceback.print_exc()
        return _fail(views.problem("fault", f"A bug: {error!r}"), FAULT, as_json=as_json)
    return DONE


def _fail(view: View, status: int, *, as_json: bool) -> int:
    print(*show.problem(view), file=sys.stderr)
    if as_json:
        show.emit(view, show.problem, as_json=True)
    return status
