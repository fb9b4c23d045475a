"""Parsing arguments and printing lines, for the `messages` and `dm` commands alike.

Every printed line passes through `escaped`, so other people's text cannot steer a terminal.
"""

import io
import json
import os
import sys
from argparse import Action, ArgumentParser, ArgumentTypeError
from codecs import BOM_UTF8
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, NoReturn

from messages.text import printable
from messages.version import version

DONE, REFUSED, BAD_INPUT, FAULT, INTERRUPTED = 0, 1, 2, 3, 130  # exit statuses


class BadInput(Exception):
    """The command line or the environment cannot be acted on."""


class OutputFailed(Exception):
    """The answer could not be written to stdout."""

    @property
    def pipe_closed(self) -> bool:
        return isinstance(self.__cause__, BrokenPipeError)


class Parser(ArgumentParser):
    def __init__(self, prog: str | None = None, **settings: Any) -> None:
        super().__init__(prog, allow_abbrev=False, **settings)

    def error(self, message: str) -> NoReturn:
        raise BadInput(f"{message}. See `{self.prog} --help`.")

    def add_version(self) -> None:
        self.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")


class _Version(Action):
    """Unlike argparse's own action, it looks the version up only when asked."""

    def __call__(self, parser: ArgumentParser, *_: object, **__: object) -> NoReturn:
        print_lines([f"{parser.prog} {version()}"])
        parser.exit()


def duration_ms(text: str) -> int:
    from messages.real import times  # Slow to import, and `dm` seldom needs it.

    try:
        return times.duration_ms(text)
    except ValueError as error:  # argparse would replace its message with a vaguer one.
        raise ArgumentTypeError(str(error)) from None


def read_stdin(max_bytes: int) -> str | None:
    """The text that is piped in, without a byte order mark. None if it is over the limit."""
    data = sys.stdin.buffer.read(len(BOM_UTF8) + max_bytes + 1) if sys.stdin else b""
    data = data.removeprefix(BOM_UTF8)
    return None if len(data) > max_bytes else data.decode(errors="surrogateescape")


def print_lines(lines: Iterable[str]) -> None:
    if sys.stdout is None:
        raise OutputFailed("The answer could not be printed: stdout is closed.")
    try:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        # Line by line: Python does not report a pipe that closes partway through one large write.
        for line in lines:
            sys.stdout.write(escaped(line))
            sys.stdout.write("\n")
        sys.stdout.flush()
    except OSError as error:
        with suppress(AttributeError, OSError):  # Python would try the same write again at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise OutputFailed(f"The answer could not be printed: {error.strerror}.") from error


def print_to_stderr(line: str) -> bool:
    """Returns whether the line was written."""
    if sys.stderr is not None:
        with suppress(OSError):
            print(escaped(line), file=sys.stderr, flush=True)
            return True
    return False


def json_line(answer: Mapping[str, object]) -> str:
    return json.dumps(answer)  # Unlike orjson it keeps to ASCII, so C1 controls are escaped too.


def escaped(line: str) -> str:
    """The whole line, with whatever is not printable spelt out."""
    return printable(line, sys.maxsize - 1)
