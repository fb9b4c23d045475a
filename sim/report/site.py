"""A result as a folder of static files, which opens from `file://` with no network."""

import json
from pathlib import Path

from sim.report.as_json import as_json
from sim.report.folder import write_folder
from sim.report.junit import junit_xml
from sim.report.markdown import summary
from sim.report.overview import overview
from sim.report.render import render
from sim.report.run_page import run_page
from sim.result import Result


def write_site(result: Result, folder: Path) -> Path:
    """Returns the front page. Raises `OSError` where someone else's file is in the way."""
    view = overview(result, str(folder))
    files = {}
    for case in view.cases:
        files[case.page] = run_page(case)
        if case.counterexample:
            files[f"{case.stem}.yaml"] = case.source
    files["results.json"] = json.dumps(as_json(result), indent=2) + "\n"
    files["junit.xml"] = junit_xml(result)
    files["summary.md"] = summary(view)
    files["index.html"] = render("index.html", view=view)
    inputs = [Path(row.result.path) for row in view.scenarios]
    write_folder(folder, {name: text.encode() for name, text in files.items()}, inputs)
    return folder / "index.html"
