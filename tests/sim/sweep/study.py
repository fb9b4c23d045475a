"""Draws the README's study. From the project's root: `python -m tests.sim.sweep.study`."""

from pathlib import Path

from sim.fuzz import workers
from sim.report.sweep_page import plot_svg
from sim.report.sweep_text import table_lines
from sim.scenario.load import load, without_expectations
from sim.sweep.campaign import sweep
from sim.sweep.grid import Axis, grid
from sim.target import DRIFTPOST

ROOT = Path(__file__).parents[3]
SCENARIO = "scenarios/studies/laptop-and-server.yaml"
PLOT = ROOT / "reports" / "sample" / "laptop-and-server.svg"
VARY = ("engines.laptop.skew=0s,1s,2s,5s,10s,30s", "link.delay=1s,10s,1m,10m")
SEEDS = 100


def study(vary, running):
    points = grid(without_expectations(load(ROOT / SCENARIO)), list(map(Axis.parse, vary)))
    return sweep(SCENARIO, points, range(SEEDS), DRIFTPOST, running)


def plot(result):
    return plot_svg(result, ("undelivered", "skew.wrong-holder", "roster.stale", "notice"))


if __name__ == "__main__":
    with workers.local(None) as running:
        result = study(VARY, running)
    PLOT.write_bytes(plot(result).encode())
    print(*table_lines(result), PLOT.relative_to(ROOT), sep="\n")
