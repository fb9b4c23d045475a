"""What a command prints and writes, and how it exits."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, redirect_stdout
from pathlib import Path
from typing import NoReturn, TextIO

import attrs
import click

from sim.report.as_json import as_json
from sim.result import Result
from sim.text import printable

PRINTED_MAX = 4000  # characters of a path, or of one line of an error

_BROKEN_PIPE = 141  # as a shell reports SIGPIPE


class BadInput(Exception):
    """The command cannot go on with what it was given."""


@attrs.frozen
class Output:
    report: Path | None
    junit: Path | None
    json: bool
    inputs: tuple[Path, ...] = ()  # the files that were read, which a report must not remove
    _stdout: TextIO = attrs.field(init=False, factory=lambda: sys.stdout)

    def reserving_stdout(self) -> AbstractContextManager[object]:
        """Under `--json`, whatever the implementation prints goes to stderr."""
        return redirect_stdout(sys.stderr if self.json else sys.stdout)

    def say_json(self, value: object) -> None:
        if self.json:
            with redirect_stdout(self._stdout):
                say([json.dumps(value, indent=2)])

    def say(self, lines: Iterable[str]) -> None:
        if not self.json:
            say(lines)

    def finish(self, result: Result, lines: Iterable[str]) -> NoReturn:
        """Print the result, write the files that were asked for, and exit as the result says."""
        self.say(lines)
        with writing():
            if self.junit:
                from sim.report.junit import write_junit

                write_junit(result, self.junit)
            if self.report:
                from sim.report.site import write_site

                front_page = write_site(result, self.report, self.inputs)
                click.echo(f"Report: {printable(str(front_page), PRINTED_MAX)}", err=self.json)
        self.say_json(as_json(result))
        raise click.exceptions.Exit(0 if result.ok else 1)


def say(lines: Iterable[str]) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    try:
        for line in lines:
            click.echo(line.encode(encoding, "backslashreplace").decode(encoding))
    except BrokenPipeError:  # Exit 1 would say that a rule failed.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise click.exceptions.Exit(_BROKEN_PIPE) from None


@contextmanager
def writing() -> Iterator[None]:
    """Report a file or folder that cannot be written as bad input."""
    try:
        yield
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        raise BadInput("\n".join([cause, *getattr(error, "__notes__", ())])) from None


@contextmanager
def progress_bar(
    label: str, total: int, *, is_guess: bool = False
) -> Iterator[Callable[[float, str], None]]:
    """A bar on a terminal's stderr. It has no thread of its own, since workers are forked.

    If the total is a guess, it shows the time spent in place of a percentage and the time left.
    """
    if not sys.stderr.isatty():
        yield lambda done, words: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    columns = (BarColumn(20), TimeElapsedColumn(), "{task.description}") if is_guess else ()
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, auto_refresh=False) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done, words: bar.update(task, completed=done, description=words, refresh=True)
