"""The options and the output that several commands share."""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from messages.text import printable
from sim.report.as_json import as_json
from sim.result import Result

SEED = click.IntRange(0, 2**63 - 1)
FILE = click.Path(dir_okay=False, readable=False, path_type=Path)
FOLDER = click.Path(file_okay=False, readable=False, path_type=Path)
_BROKEN_PIPE = 141  # as a shell reports SIGPIPE

mutant_option = click.option("--mutant", metavar="NAME", help="Plant this bug in the module.")
report_option = click.option(
    "--report", type=FOLDER, metavar="DIR", help="Write an HTML report here."
)
junit_option = click.option("--junit", type=FILE, help="Write JUnit XML here.")
json_option = click.option("--json", "json_", is_flag=True, help="Print one JSON object.")


class BadInput(Exception):
    """The command cannot go on with what it was given."""


def say(lines: Iterable[str]) -> None:
    encoding = sys.stdout.encoding
    try:
        for line in lines:
            click.echo(line.encode(encoding, "backslashreplace").decode(encoding))
    except BrokenPipeError:  # Exit 1 would say that a rule failed.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise click.exceptions.Exit(_BROKEN_PIPE) from None


def complain(text: str) -> None:
    for line in text.split("\n"):
        click.echo(printable(line, 4000), err=True)
    if "--json" in sys.argv:
        click.echo(json.dumps({"ok": False, "error": text}))


@contextmanager
def writing() -> Iterator[None]:
    """A place that cannot be written to is bad input."""
    try:
        yield
    except OSError as error:
        raise BadInput(
            f"{error.filename}: {error.strerror}" if error.filename else str(error)
        ) from None


def finish(
    result: Result, lines: Iterable[str], report: Path | None, junit: Path | None, json_: bool
) -> None:
    """Print the result, write the files that were asked for, and exit as the result says."""
    if not json_:
        say(lines)
    with writing():
        if junit:
            from sim.report.junit import write_junit

            write_junit(result, junit)
        if report:
            from sim.report.site import write_site

            click.echo(f"Report: {printable(str(write_site(result, report)), 4000)}", err=json_)
    if json_:
        say([json.dumps(as_json(result), indent=2)])
    raise click.exceptions.Exit(0 if result.ok else 1)
