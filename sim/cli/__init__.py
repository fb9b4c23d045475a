"""The `sim` command. Exit 0: all held; 1: something failed; 2: bad input; 3: a fault of our own."""

import atexit
import gc
import json
import sys
import traceback
from collections.abc import Sequence

import click

from sim.cli import exploring, fuzzing, replaying, running, shrinking, sweeping
from sim.cli.output import PRINTED_MAX, BadInput
from sim.scenario.model import BadScenario
from sim.target import BadTarget
from sim.text import printable

# A trace is many small objects that all stay alive, so frequent collections would find nothing.
GC_THRESHOLD = 50_000

_OWN_FAULT = "This is a fault in sim itself, not in the scenario or the implementation."

_sim = click.Group(
    help="Run driftpost, or your own implementation, under simulated faults and check its rules.",
    commands=[
        running.run,
        replaying.replay,
        running.rules,
        fuzzing.fuzz,
        fuzzing.mutants,
        exploring.explore,
        sweeping.sweep,
        shrinking.shrink,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
click.version_option(package_name="driftpost", message="%(prog)s %(version)s")(_sim)


def main(words: Sequence[str] | None = None) -> int:
    gc.set_threshold(GC_THRESHOLD)
    if words is None:
        words = sys.argv[1:]
        atexit.register(gc.freeze)  # The collections at exit take a seventh of a short command.
    try:
        return _sim.main(words, prog_name="sim", standalone_mode=False) or 0
    except click.Abort:
        return 130
    except click.ClickException as error:
        error.show()
        status, cause = 2, error.format_message()
    except (BadInput, BadScenario, BadTarget) as error:
        status, cause = 2, str(error)
        for line in cause.split("\n"):
            click.echo(printable(line, PRINTED_MAX), err=True)
    except Exception:
        traceback.print_exc()
        status, cause = 3, _OWN_FAULT
        click.echo(cause, err=True)
    if "--json" in words:
        click.echo(json.dumps({"ok": False, "error": cause}))
    return status
