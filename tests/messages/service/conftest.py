from contextlib import ExitStack, closing

import pytest

from messages.service import connect
from tests.messages.service.world import World


@pytest.fixture
def open_db():
    """Like `connect`, and closes the connections after the test."""
    with ExitStack() as stack:
        yield lambda *path: stack.enter_context(closing(connect(*path)))


@pytest.fixture
def world(open_db):
    return World(open_db())


@pytest.fixture
def service(world):
    return world.service
