import os
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest
import structlog

from tests.messages.real.devices import Device


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    structlog.reset_defaults()  # Capturing logs in another test leaves it configured.
    for name in [each for each in os.environ if each.startswith(("MESSAGES_", "XDG_"))]:
        monkeypatch.delenv(name)
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@pytest.fixture
def world(tmp_path: Path) -> Path:
    (tmp_path / "world").mkdir()
    return tmp_path / "world"


@pytest.fixture
def ada(world: Path) -> Iterator[Device]:
    yield from _device(world, "Ada")


@pytest.fixture
def bo(world: Path) -> Iterator[Device]:
    yield from _device(world, "Bo")


def _device(world: Path, person: str) -> Iterator[Device]:
    device = Device(world, world.with_name(person), person)
    device.open()
    yield device
    device.end_processes()
