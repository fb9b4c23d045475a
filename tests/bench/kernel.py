"""The kernel beside other simulators, on the workload of `peers`."""

from functools import partial

import attrs
import trio

from sim.kernel.scheduler import Actor, open_kernel
from sim.kernel.trace import Event
from tests.bench import peers
from tests.bench.timing import Row, race

LONG_TICKS, SHORT_TICKS, SHORT_RUNS = 22_222, 44, 100


@attrs.define
class Delivered(Event):
    node: int


class Node(Actor):
    """An actor loop that sends to a peer on each tick. Every delivery goes in the trace."""

    def __init__(self, number, ticks, random, deliver):
        super().__init__(f"n{number}")
        self.number, self.ticks, self.random, self.deliver = number, ticks, random, deliver

    async def run(self, kernel):
        random = self.random
        while True:
            count = await kernel.receive(self)
            if random() >= peers.LOSS:
                peer = peers.peer(self.number, count)
                kernel.after(1 + int(random() * 20), None, self.deliver, peer)
            if count + 1 < self.ticks:
                kernel.send(self, count + 1, 10)


async def workload(seed, ticks):
    got, trace = [0] * peers.N, []
    async with open_kernel(seed, trace) as kernel:

        def deliver(node):
            got[node] += 1
            trace.append(Delivered(kernel.now_ms, node))

        random = kernel.stream("link").random
        for number in range(peers.N):
            kernel.send(Node(number, ticks, random, deliver), 0, 2 * number + 10)
        await kernel.settle()
    return sum(got)


def ours(seeds, ticks):
    async def each_seed():  # in one `trio.run`, as a batch of the fuzzer's is
        return sum([await workload(seed, ticks) for seed in seeds])

    return trio.run(each_seed)


def rows():
    others = peers.PEERS | peers.YARDSTICKS
    sides = [ours, *(partial(_each_seed, run) for run in others.values())]
    for work, seeds, ticks in (
        ("deliveries/s in a long run", [1], LONG_TICKS),
        ("short runs/s", range(SHORT_RUNS), SHORT_TICKS),
    ):
        counts = [side(seeds, ticks) if len(seeds) == 1 else len(seeds) for side in sides]
        times = race([partial(side, seeds, ticks) for side in sides])
        mine, *rates = (count / time for count, time in zip(counts, times, strict=True))
        for name, rate in zip(others, rates, strict=True):
            yield Row(f"Kernel, {work}", f"{mine:,.0f}", f"{name}: {rate:,.0f}", mine / rate)


def _each_seed(run, seeds, ticks):
    return sum(run(seed, ticks) for seed in seeds)
