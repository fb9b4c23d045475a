"""What a running MCP server costs in CPU time, with 100,000 messages held and with 1,000.

Both servers run at once and take turns. The clock is each process's own CPU clock, so this needs
Linux. "Idle" lasts a minute. The rarer full scans add at most 0.1% for each large folder.
"""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from messages.real import open_folder
from tests.bench.maildir import lay_down
from tests.bench.timing import Row

CALLS, ROUNDS, IDLE_S = 100, 5, 60
EMPTY_CALLS = {
    "`me`": ("me", {}),
    "`unread_count`": ("unread_count", {}),
    "`list` of what it sent": ("list", {"sent": True}),
    "`list` of the unread": ("list", {"unread": True}),
    "`read_chat`": ("read_chat", {}),
}


class Server:
    def __init__(self, process, root):
        self._process, self._count = process, 0
        self._sender = open_folder(root / "world", state=root / "other-state", announcing=False)
        hello = {"name": "bench", "version": "1"}
        self._ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=hello)
        self.start_s = self.cpu_s()
        self._tell(method="notifications/initialized")

    def cpu_s(self):
        return time.clock_gettime(~self._process.pid << 3 | 2)  # as `clock_getcpuclockid` gives

    def call_s(self, tool, arguments, *, arrivals=False):
        before_s = self.cpu_s()
        for _ in range(CALLS):
            if arrivals:
                self._sender.caller().send("Ada", "For somebody else.")
            result = self._ask("tools/call", name=tool, arguments=arguments)
            assert not result["isError"]
            assert not json.loads(result["content"][0]["text"]).get("messages")
        return (self.cpu_s() - before_s) / CALLS

    def _tell(self, **fields):
        print(json.dumps({"jsonrpc": "2.0", **fields}), file=self._process.stdin, flush=True)

    def _ask(self, method, **params):
        self._count += 1
        self._tell(id=self._count, method=method, params=params)
        return json.loads(self._process.stdout.readline())["result"]


@contextmanager
def serving(count, read_share):
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        engine = open_folder(root / "world", state=root / "state", person="Ada", announcing=False)
        open_folder(root / "world", state=root / "other-state", person="Bo")
        lay_down(root, engine.agent("scout").me(), count, read_share)
        command = [Path(sys.executable).with_name("messages"), "mcp", "--as", "scout"]
        command += ["--world", root / "world", "--state", root / "state"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, text=True, **pipes) as process:
            yield Server(process, root)


def compared(work, servers, measure):
    for server in servers:
        measure(server)  # The first query of a kind tests every message once.
    rounds = [[measure(server) for server in servers] for _ in range(ROUNDS)]
    large_s, small_s = (sum(times) / ROUNDS for times in zip(*rounds, strict=True))
    return Row(work, f"{large_s * 1e3:.2f} ms", f"1,000: {small_s * 1e3:.2f} ms", large_s / small_s)


def rows():
    for read_share, shape in ((0.0, "none read"), (1.0, "all read")):
        with ExitStack() as running:
            servers = [running.enter_context(serving(n, read_share)) for n in (100_000, 1000)]
            held = f"100,000 held, {shape}"
            yield Row(f"Start; {held}", f"{servers[0].start_s:.1f} s")
            for name, call in EMPTY_CALLS.items():
                if read_share or "unread" not in call[1]:
                    yield compared(f"{name}; {held}", servers, lambda s, c=call: s.call_s(*c))
            yield compared(
                f"`unread_count` after each arrival; {held}",
                servers,
                lambda server: server.call_s("unread_count", {}, arrivals=True),
            )
            before_s = [server.cpu_s() for server in servers]
            time.sleep(IDLE_S)
            large, small = (
                (s.cpu_s() - b) / IDLE_S for s, b in zip(servers, before_s, strict=True)
            )
            yield Row(f"Idle; {held}", f"{large:.2%} of a core", f"1,000: {small:.2%}")
