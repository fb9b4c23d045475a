"""The library on a real folder, which any sync tool may carry between devices. Needs POSIX."""

from messages.real.disk import RealDisk
from messages.real.engine import FolderEngine
from messages.real.opening import open_folder
from messages.real.state import StateUnusable
from messages.real.watching import follow, wait_for_mail

__all__ = ["FolderEngine", "RealDisk", "StateUnusable", "follow", "open_folder", "wait_for_mail"]
