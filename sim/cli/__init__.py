"""The `sim` command. Exit 0: all held; 1: something failed; 2: bad input; 3: a fault of our own."""

import gc
import sys
import traceback

import typer

from sim.cli import fuzzing, scripted
from sim.cli.common import BadInput, complain
from sim.scenario.model import BadScenario

app = typer.Typer(
    help="Run the messages library under simulated faults, and check its rules.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (scripted.run, scripted.replay, scripted.rules, fuzzing.fuzz, fuzzing.mutants):
    app.command()(command)


def main() -> None:
    gc.set_threshold(
        50_000
    )  # A trace is many small objects that all stay alive: scans find nothing.
    try:
        app(prog_name="sim")
    except (BadInput, BadScenario) as error:
        complain(str(error))
        sys.exit(2)
    except Exception:
        traceback.print_exc()
        complain("This is a fault in sim itself, not in the scenario or the module.")
        sys.exit(3)
