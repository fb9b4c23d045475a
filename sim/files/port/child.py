"""A child process that is spoken to in lines, and that cannot hang or flood the simulator."""

import os
import select
import shlex
import signal
import subprocess
import time
from contextlib import suppress

from sim.target import BadTarget

LINE_MAX_BYTES = 64 * 2**20
_STDERR_KEPT_BYTES = 2000
_CHUNK_BYTES = 65_536


class Misbehaved(Exception):
    """What the program did, as the rest of a sentence that begins with its name."""


class TimedOut(Misbehaved):
    """The deadline passed."""


class Child:
    def __init__(self, command: str) -> None:
        try:
            words, pipe = shlex.split(command) or [""], subprocess.PIPE
            # In a session of its own, so that whatever it starts can be ended with it.
            self._process = subprocess.Popen(
                words, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, start_new_session=True
            )
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise BadTarget(f"--exec {shlex.quote(command)} cannot be run: {reason}") from None
        assert self._process.stdin and self._process.stdout and self._process.stderr
        self._stdin = self._process.stdin.fileno()
        self._stdout = self._process.stdout.fileno()
        self._stderr = self._process.stderr.fileno()
        os.set_blocking(self._stdin, False)
        self._poll = select.poll()
        self._poll.register(self._stdout, select.POLLIN)
        self._poll.register(self._stderr, select.POLLIN)
        self._buffer = bytearray()
        self._errors = b""
        self.alive = True

    def exchange(self, line: bytes, deadline: float) -> bytes:
        """Write a line, and wait for one."""
        self._write(line, deadline)
        searched = 0
        while (end := self._buffer.find(b"\n", searched)) < 0:
            searched = len(self._buffer)
            self._wait(deadline)
        answer = bytes(self._buffer[:end])
        del self._buffer[: end + 1]
        return answer

    def _write(self, line: bytes, deadline: float) -> None:
        rest = memoryview(line)
        while rest:
            try:
                rest = rest[os.write(self._stdin, rest) :]
            except BrokenPipeError:
                return  # Its output, or the end of that, says more.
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
        self._buffer += chunk
        if len(self._buffer) > LINE_MAX_BYTES:
            raise Misbehaved(f"printed over {LINE_MAX_BYTES // 2**20} MB in one answer")

    def _read_stderr(self) -> None:
        if chunk := os.read(self._stderr, _CHUNK_BYTES):
            self._errors = (self._errors + chunk)[-_STDERR_KEPT_BYTES:]
        else:
            self._poll.unregister(self._stderr)

    def _how_it_ended(self) -> str:
        try:
            code = self._process.wait(1)
        except subprocess.TimeoutExpired:
            return "closed its standard output"
        return f"exited with code {code}" if code >= 0 else f"was ended by signal {-code}"

    def end(self) -> str:
        """Kill it, with all that it started. Gives the end of what it wrote to stderr."""
        if self.alive:
            self.alive = False
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            os.set_blocking(self._stderr, False)
            with self._process, suppress(BlockingIOError):
                self._errors += os.read(self._stderr, _CHUNK_BYTES)
        return self._errors[-_STDERR_KEPT_BYTES:].decode(errors="replace")
