"""The `sim` command. Exit 0: all held; 1: something failed; 2: bad input; 3: a fault of our own."""

import gc
import traceback

import click

from sim.cli import fuzzing, scripted
from sim.cli.common import BadInput, complain
from sim.scenario.model import BadScenario

_sim = click.Group(
    help="Run the messages library under simulated faults, and check its rules.",
    commands=[scripted.run, scripted.replay, scripted.rules, fuzzing.fuzz, fuzzing.mutants],
    context_settings={"help_option_names": ["-h", "--help"]},
)


def main() -> int:
    gc.set_threshold(
        50_000
    )  # A trace is many small objects that all stay alive: scans find nothing.
    try:
        return _sim.main(prog_name="sim", standalone_mode=False) or 0
    except click.Abort:
        return 130
    except click.ClickException as error:
        error.show()
        return 2
    except (BadInput, BadScenario) as error:
        complain(str(error))
        return 2
    except Exception:
        traceback.print_exc()
        complain("This is a fault in sim itself, not in the scenario or the module.")
        return 3
