import re
import subprocess
import sys
from pathlib import Path

import pytest


def test_the_embedding_example_prints_what_the_page_shows(
    tmp_path: Path, pytestconfig: pytest.Config
) -> None:
    page = (pytestconfig.rootpath / "docs" / "service.md").read_text(encoding="utf-8")
    found = re.search(r"```python\n(.*?)```.*?```text\n(.*?)```", page, re.DOTALL)
    assert found is not None
    example, shown = found.groups()
    printed = subprocess.check_output([sys.executable, "-c", example], cwd=tmp_path, text=True)
    assert printed == shown
