import asyncio
import os
from contextlib import ExitStack, closing

import pytest

from tests.messages.dm.processes import Site


@pytest.fixture
def loop():
    with closing(asyncio.new_event_loop()) as loop:
        yield loop


@pytest.fixture
def empty_site(tmp_path, capsys, monkeypatch):
    with ExitStack() as stack:
        stack.callback(os.umask, os.umask(0o022))
        yield Site(tmp_path, stack, capsys, monkeypatch)


@pytest.fixture
def site(empty_site):
    empty_site.add("ada", "bo")
    return empty_site
