"""A child process that exchanges lines with the simulator, within limits of time and size."""

import codecs
import os
import select
import shlex
import signal
import subprocess
import sys
import time
from contextlib import suppress

from sim.files.port.time_limit import TimedOut
from sim.target import BadTarget
from sim.text import printable

LINE_MAX_BYTES = 64 * 2**20
_STDERR_MAX_BYTES = 16_000  # Its start and its end are kept.
_CHUNK_BYTES = 65_536

# This leads the program's process group, and kills the group when its input ends. That happens
# however the simulator ends, even by a signal that it cannot handle.
_GUARD = ("/bin/sh", "-c", "read _; kill -s KILL 0")


class Misbehaved(Exception):
    """What the program did, as the rest of a sentence that begins with its name."""


class Child:
    def __init__(self, command: str, *, shows_log: bool) -> None:
        pipe, null = subprocess.PIPE, subprocess.DEVNULL
        guard = subprocess.Popen(_GUARD, stdin=pipe, stdout=null, stderr=null, process_group=0)
        try:
            words = shlex.split(command) or [""]
            self._process = subprocess.Popen(
                words, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, process_group=guard.pid
            )
        except (OSError, ValueError) as error:
            guard.communicate()
            reason = f"{words[0]}: {error.strerror}" if isinstance(error, OSError) else error
            raise BadTarget(f"--exec {shlex.quote(command)} cannot be run: {reason}") from None
        assert self._process.stdin and self._process.stdout and self._process.stderr
        self._guard = guard
        self._shows_log = shows_log
        self._stdin = self._process.stdin.fileno()
        self._stdout = self._process.stdout.fileno()
        self._stderr = self._process.stderr.fileno()
        os.set_blocking(self._stdin, False)
        self._poll = select.poll()
        self._poll.register(self._stdout, select.POLLIN)
        self._poll.register(self._stderr, select.POLLIN)
        self.unread = bytearray()  # of its stdout
        self.last_line = b""
        self.log = b""  # its stderr, since this was last emptied
        self.alive = True

    def exchange(self, line: bytes, deadline: float) -> bytes:
        """Write a line, and wait for one that is not blank."""
        self._write(line, deadline)
        while not (answer := self._read_line(deadline).removeprefix(codecs.BOM_UTF8).strip()):
            pass
        self.last_line = answer
        return answer

    def _read_line(self, deadline: float) -> bytes:
        searched = 0
        while (end := self.unread.find(b"\n", searched)) < 0:
            searched = len(self.unread)
            self._wait(deadline)
        line = bytes(self.unread[:end])
        del self.unread[: end + 1]
        return line

    def _write(self, line: bytes, deadline: float) -> None:
        rest = memoryview(line)
        while rest:
            try:
                rest = rest[os.write(self._stdin, rest) :]
            except BrokenPipeError:
                return  # It has exited. Reading its output gives the better error.
            except BlockingIOError:
                self._poll.register(self._stdin, select.POLLOUT)
                self._wait(deadline)
                self._poll.unregister(self._stdin)

    def _wait(self, deadline: float) -> None:
        left = deadline - time.monotonic()
        if left <= 0:
            raise TimedOut
        for descriptor, _ in self._poll.poll(left * 1000):
            if descriptor == self._stderr:
                self._read_stderr()
            elif descriptor == self._stdout:
                self._read_stdout()

    def _read_stdout(self) -> None:
        if not (chunk := os.read(self._stdout, _CHUNK_BYTES)):
            raise Misbehaved(self._how_it_ended())
        self.unread += chunk
        if len(self.unread) > LINE_MAX_BYTES:
            raise Misbehaved(f"printed over {LINE_MAX_BYTES // 2**20} MB in one answer")

    def _read_stderr(self) -> None:
        if chunk := os.read(self._stderr, _CHUNK_BYTES):
            self._add_to_log(chunk)
        else:
            self._poll.unregister(self._stderr)

    def _add_to_log(self, chunk: bytes) -> None:
        log, half = self.log + chunk, _STDERR_MAX_BYTES // 2
        self.log = log[:half] + log[half:][-half:]
        for line in log_lines(chunk) if self._shows_log else ():
            print(printable(line, _CHUNK_BYTES), file=sys.stderr)

    def _how_it_ended(self) -> str:
        try:
            code = self._process.wait(1)
        except subprocess.TimeoutExpired:
            return "closed its standard output"
        return f"exited with code {code}" if code >= 0 else f"was ended by signal {-code}"

    def end(self) -> None:
        """Kill it, and every process that it started."""
        if not self.alive:
            return
        self.alive = False
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._guard.pid, signal.SIGKILL)
        self._process.kill()  # It may have left the group.
        os.set_blocking(self._stderr, False)
        with self._guard, self._process, suppress(BlockingIOError):
            self._add_to_log(os.read(self._stderr, _CHUNK_BYTES))


def log_lines(log: bytes) -> list[str]:
    return log.decode(errors="replace").expandtabs(4).splitlines()
