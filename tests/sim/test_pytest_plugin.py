import subprocess
import sys

GOOD = "engines: {east: {person: Ada}}\nsteps:\n  - unread_count: {by: Ada}\n    expect: 0\n"


def test_scenario_files_are_tests_in_a_users_project(tmp_path):
    (tmp_path / "scenarios").mkdir()
    (tmp_path / "good.yaml").write_text(GOOD)
    (tmp_path / "wrong.yml").write_text(GOOD.replace("0", "1"))
    (tmp_path / "scenarios/broken.yaml").write_text("stpes: []\nengines: {}")
    (tmp_path / "scenarios/data.yaml").write_text("rows: []")
    (tmp_path / "pipeline.yaml").write_text("steps: [build]")
    command = [sys.executable, "-m", "pytest", "-q"]
    told = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "2 failed, 1 passed" in told
    assert "wrong.yml:3  expect" in told
    assert 'broken.yaml:1: unknown scenario field "stpes". Did you mean "steps"?' in told
    assert "Traceback" not in told
