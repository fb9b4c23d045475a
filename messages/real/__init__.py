"""The library on a real folder, which any sync tool may carry between devices. Needs POSIX."""

from messages.real.disk import RealDisk
from messages.real.engine import FolderEngine, open_folder
from messages.real.watching import follow

__all__ = ["FolderEngine", "RealDisk", "follow", "open_folder"]
