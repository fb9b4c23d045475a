"""One workload on each peer simulator. Each function runs one seed and returns deliveries.

5 nodes, staggered 2 ms, tick every 10 ms; each tick sends 8 bytes to one peer
(round robin). The link loses 10% and delays 1-20 ms. Delivery bumps a counter.
22222 ticks make a long run (100,000 deliveries), 44 a short one (200).
"""

import asyncio
import heapq
import random

import detangle
import seedloop
import simloom
import simloop
import simpy

N, TICK, STAGGER, LO, HI, LOSS, MSG, DRAIN = 5, 0.010, 0.002, 0.001, 0.020, 0.10, b"12345678", 0.05


def peer(i, k):
    return (i + 1 + k % (N - 1)) % N


def bare_heapq(seed, ticks):
    rng, got, seq = random.Random(seed), [0] * N, N
    heap = [(i * STAGGER + TICK, i, i, 0) for i in range(N)]
    while heap:
        now, _, i, k = heapq.heappop(heap)
        if k is MSG:
            got[i] += 1
            continue
        seq += 2
        if rng.random() >= LOSS:
            heapq.heappush(heap, (now + rng.uniform(LO, HI), seq, peer(i, k), MSG))
        if k + 1 < ticks:
            heapq.heappush(heap, (now + TICK, seq + 1, i, k + 1))
    return sum(got)


def simpy_(seed, ticks):
    env, rng, got = simpy.Environment(), random.Random(seed), [0] * N

    def deliver(event):
        got[event.value[0]] += 1

    def node(i):
        yield env.timeout(i * STAGGER)
        for k in range(ticks):
            yield env.timeout(TICK)
            if rng.random() >= LOSS:
                env.timeout(rng.uniform(LO, HI), (peer(i, k), MSG)).callbacks.append(deliver)

    for i in range(N):
        env.process(node(i))
    env.run()
    return sum(got)


class Counter(asyncio.DatagramProtocol):
    def __init__(self, got, i):
        self.got, self.i = got, i

    def datagram_received(self, data, addr):
        self.got[self.i] += 1


async def udp_node(i, ticks, got):
    """Only ever run on a simulated loop: these hosts exist in memory."""
    transport, _ = await asyncio.get_running_loop().create_datagram_endpoint(
        lambda: Counter(got, i), local_addr=(f"n{i}", 9000)
    )
    addrs = [(f"n{j}", 9000) for j in range(N)]
    await asyncio.sleep(i * STAGGER)
    for k in range(ticks):
        await asyncio.sleep(TICK)
        transport.sendto(MSG, addrs[peer(i, k)])
    await asyncio.sleep(DRAIN)
    transport.close()


def simloop_(seed, ticks):
    got = [0] * N

    async def main():
        net = asyncio.get_running_loop().net
        net.set_defaults(latency=(LO, HI), drop=LOSS)
        await asyncio.gather(
            *[net.host(f"n{i}").create_task(udp_node(i, ticks, got)) for i in range(N)]
        )

    report = simloop.explore(main, [seed])
    assert report is None, report.render()
    return sum(got)


def simloom_(seed, ticks, **kw):
    got = [0] * N

    async def main(world):
        world.net.set_latency(LO, HI)
        world.net.set_datagram_loss(10)
        await asyncio.gather(
            *[world.host(f"n{i}").spawn(lambda i=i: udp_node(i, ticks, got)) for i in range(N)]
        )

    simloom.run(main, seed=seed, **kw)
    return sum(got)


def simloom_nogc(seed, ticks):
    return simloom_(seed, ticks, gc_interval=10**9)


def detangle_(seed, ticks):
    got = [0] * N

    async def main():
        await asyncio.gather(
            *[detangle.spawn(udp_node(i, ticks, got), host=f"n{i}") for i in range(N)]
        )

    detangle.run(
        main,
        seed=seed,
        max_steps=10**8,
        net={"latency": (LO, HI), "latency_steps": 64, "drop": LOSS},
    )
    return sum(got)


def seedloop_(seed, ticks):
    got = [0] * N

    async def main(world):  # latency is fixed at 1-20 ms; receiving needs a task
        ends = [world.net.bind(i, loss=LOSS) for i in range(N)]

        async def receive(i):
            while True:
                await ends[i].recv()
                got[i] += 1

        async def node(i):
            await asyncio.sleep(i * STAGGER)
            for k in range(ticks):
                await asyncio.sleep(TICK)
                await ends[i].send(peer(i, k), MSG)
            await asyncio.sleep(DRAIN)

        receivers = [asyncio.create_task(receive(i)) for i in range(N)]
        await asyncio.gather(*map(node, range(N)))
        for task in receivers:
            task.cancel()

    seedloop.replay(main, seed=seed)
    return sum(got)


PEERS = {
    "seedloop": seedloop_,
    "detangle": detangle_,
    "simloop": simloop_,
    "simloom": simloom_,
    "simloom, no collections": simloom_nogc,
}
YARDSTICKS = {"SimPy": simpy_, "bare heap": bare_heapq}
