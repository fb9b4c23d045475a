"""Driftpost on its real disk code, in a temporary folder that mirrors the simulated disk."""

import tempfile
from pathlib import Path

from messages.real.disk import RealDisk
from sim.files.port.driftpost import Driftpost
from sim.files.port.requests import EVERYTHING

IN_MEMORY = "/dev/shm" if Path("/dev/shm").is_dir() else None  # for speed


class MirroredDisk(RealDisk):
    """The engine reads and watches real files. Its changes reach the simulator first."""

    def __init__(self, host, folder):
        for part in ("world", "state"):
            (folder / part).mkdir()
        super().__init__(folder / "world", folder / "state", "sim")
        self._host = host

    def write(self, path, data, *, replace=True):
        self._host.write(path, data, exclusive=not replace)
        super().write(path, data)

    def remove(self, path):
        self._host.remove(path)
        super().remove(path)

    def mirror(self, path, data):
        """Change a file in place, as the least careful sync tool does."""
        is_local = path.startswith("local/")
        real = self.state / path.removeprefix("local/") if is_local else self.world / path
        if data is not None:
            real.parent.mkdir(parents=True, exist_ok=True)
            real.write_bytes(data)
        else:
            real.unlink(missing_ok=True)


class OnRealDisk(Driftpost):
    supports = EVERYTHING - {"diskFaults"}

    def __init__(self, host):
        super().__init__(host)
        self._files = host._files
        self._folder = tempfile.TemporaryDirectory(dir=IN_MEMORY, ignore_cleanup_errors=True)
        self._real = MirroredDisk(host, Path(self._folder.name))
        for path in self._files:
            self.notice_change(path)

    def disk(self):
        return self._real

    def notice_change(self, path):
        self._real.mirror(path, self._files.get(path))

    def warning(self, event, **fields):
        self._host.warn(fields["path"])
