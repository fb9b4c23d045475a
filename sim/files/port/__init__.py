"""The port: all that the simulator knows of an implementation. See docs/own-implementation.md."""

from sim.files.port import answers, requests
from sim.files.port.host import DiskError, FileTooLarge, Host, Refusal, RosterEntry

__all__ = ["DiskError", "FileTooLarge", "Host", "Refusal", "RosterEntry", "answers", "requests"]
