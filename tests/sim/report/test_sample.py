from tests.sim.report.sample import FOLDER, sample
from tests.sim.sweep import study


def test_the_committed_sample_is_not_stale():
    committed = {path.name: path.read_text("utf-8") for path in FOLDER.glob("[!.]*")}
    del committed[study.PLOT.name]  # It takes a minute, so its own test checks one point.
    assert committed == sample(), "Run: python -m tests.sim.report.sample"
