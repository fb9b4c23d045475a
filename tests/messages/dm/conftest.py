import asyncio
from contextlib import closing

import pytest


@pytest.fixture
def loop():
    with closing(asyncio.new_event_loop()) as loop:
        yield loop
