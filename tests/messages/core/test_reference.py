import re
from pathlib import Path

import messages

REFERENCE = (Path(__file__).parents[3] / "docs" / "messages.md").read_text(encoding="utf-8")


def test_the_example_prints_what_the_page_shows(capsys):
    code, output = re.findall(r"```(?:python|text)\n(.*?)```", REFERENCE, re.DOTALL)[:2]
    exec(code, {})
    assert capsys.readouterr().out == output


def test_the_reference_names_every_call():
    calls = {name for name in dir(messages.Engine) + dir(messages.Handle) if name[0] != "_"}
    assert {name for name in calls if f"`{name}(" not in REFERENCE} == set()
