"""A sweep's front page, and its plots as a file of their own."""

from collections.abc import Collection, Sequence

import attrs

from sim.judge import checks_of
from sim.report import sweep_plot, sweep_text
from sim.report.cases import Case
from sim.report.diagram.text_width import width
from sim.report.render import render
from sim.report.wording import verdict
from sim.result import SweepResult

_ROWS_MAX = 1000


def sweep_page(result: SweepResult, cases: Sequence[Case]) -> str:
    hazards = {c.id: c for c in checks_of(result.scenario.protocol) if c.kind == "hazard"}
    return render(
        "sweep.html",
        result=result,
        verdict=verdict(result),
        figures=sweep_plot.figures(result),
        hazards=hazards,
        cases={case.name: case for case in cases},
        points=result.points[:_ROWS_MAX],
        frame=sweep_plot,
        words=sweep_text,
    )


def plot_svg(result: SweepResult, measures: Collection[str] = ()) -> str:
    """The first figure, for a README: all its panels, or those named."""
    figure = sweep_plot.figures(result)[0]
    panels = [each for each in figure.panels if each.measure in measures or not measures]
    columns = max(1, min(2, len(panels)))
    x, row, keys = 24 + width(figure.line_paths), 0, []
    for label in figure.line_labels:
        if x + 36 + width(label) > columns * sweep_plot.WIDTH:
            x, row = 12, row + 1
        keys.append((x, row, label))
        x += 44 + width(label)
    return render(
        "sweep.svg",
        title=result.scenario.title or result.path,
        figure=attrs.evolve(figure, panels=panels),
        keys=keys,
        columns=columns,
        frame=sweep_plot,
    )
