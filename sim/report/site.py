"""A result as a folder of static files, which opens from `file://` with no network."""

import json
from collections.abc import Iterable
from pathlib import Path

from sim.report.as_json import as_json
from sim.report.cases import cases_of
from sim.report.folder import write_folder
from sim.report.junit import junit_xml
from sim.report.markdown import summary, sweep_summary
from sim.report.overview import overview
from sim.report.render import render
from sim.report.run_page import run_page
from sim.report.sweep_page import plot_svg, sweep_page
from sim.result import Result, SweepResult


def write_site(result: Result, folder: Path, inputs: Iterable[Path] = ()) -> Path:
    """Returns the front page. Raises `OSError` where someone else's file is in the way."""
    if isinstance(result, SweepResult):
        cases = cases_of(result, str(folder))
        files = {"index.html": sweep_page(result, cases), "plot.svg": plot_svg(result)}
        files["summary.md"] = sweep_summary(result)
    else:
        view = overview(result, str(folder))
        cases, inputs = view.cases, [*inputs, *(Path(row.result.path) for row in view.scenarios)]
        files = {"index.html": render("index.html", view=view), "summary.md": summary(view)}
    for case in cases:
        files[case.page] = run_page(case)
        if case.counterexample:
            files[f"{case.stem}.yaml"] = case.source
    files["results.json"] = json.dumps(as_json(result), indent=2) + "\n"
    files["junit.xml"] = junit_xml(result)
    write_folder(folder, {name: text.encode() for name, text in files.items()}, inputs)
    return folder / "index.html"
