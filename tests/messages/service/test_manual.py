import re
from pathlib import Path

PAGE = Path(__file__).parents[3] / "docs" / "service.md"


def test_the_manuals_example_prints_what_the_manual_says(tmp_path, monkeypatch, capsys):
    example, output = re.findall(r"```(?:python|text)\n(.*?)```", PAGE.read_text(), re.DOTALL)
    monkeypatch.chdir(tmp_path)
    exec(example, {})
    assert capsys.readouterr().out == output
