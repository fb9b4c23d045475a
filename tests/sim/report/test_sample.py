from tests.sim.report.sample import FOLDER, sample


def test_the_committed_sample_is_not_stale():
    committed = {path.name: path.read_text("utf-8") for path in FOLDER.glob("[!.]*")}
    assert committed == sample(), "Run: python -m tests.sim.report.sample"
