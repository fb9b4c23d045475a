"""The `sim` command. Exit 0: all held; 1: something failed; 2: bad input; 3: a fault of our own."""

import gc
import traceback
from collections.abc import Sequence

import click

from sim.cli import exploring, fuzzing, replaying, scripted, shrinking, sweeping
from sim.cli.output import BadInput, complain
from sim.scenario.model import BadScenario
from sim.target import BadTarget

_sim = click.Group(
    help="Run driftpost, or your own implementation, under simulated faults and check its rules.",
    commands=[
        scripted.run,
        replaying.replay,
        scripted.rules,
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
    # A trace is many small objects that all stay alive, so the collector's scans find nothing.
    gc.set_threshold(50_000)
    try:
        return _sim.main(words, prog_name="sim", standalone_mode=False) or 0
    except click.Abort:
        return 130
    except click.ClickException as error:
        error.show()
        return 2
    except (BadInput, BadScenario, BadTarget) as error:
        complain(str(error))
        return 2
    except Exception:
        traceback.print_exc()
        complain("This is a fault in sim itself, not in the scenario or the implementation.")
        return 3
