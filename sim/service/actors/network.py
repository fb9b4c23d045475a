"""The link between the parties, and what every party has: an actor, an alarm and a switch."""

from heapq import heappop, heappush

from sim.kernel.agenda import Actor, Job, Kernel
from sim.scenario.model import Link
from sim.service.events import Cargo, Carried, Condition, Switched

# A party whose retries cannot succeed sleeps this many times as long as that has been so. Days of
# waiting then cost a handful of rounds, and whatever brings hope back wakes it.
_DOZE_FACTOR = 8


class Network:
    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.link = Link()
        self._random = kernel.stream("link").random
        self._moments_ms: list[int] = []

    @property
    def alive(self) -> bool:
        return self.link.loss < 1

    def later(self, delay_ms: int, job: Job, *args: object, awaited: bool = False) -> None:
        heappush(self._moments_ms, self.kernel.now_ms + delay_ms)
        self.kernel.after(delay_ms, None, job, *args, awaited=awaited)

    async def advance(self) -> None:
        """For the script: go to the next millisecond in which something is scheduled."""
        while self._moments_ms[0] <= self.kernel.now_ms:
            heappop(self._moments_ms)
        await self.kernel.sleep(self._moments_ms[0] - self.kernel.now_ms)

    def carry(
        self,
        source: "Party",
        target: "Party",
        cargo: Cargo,
        job: Job,
        *,
        awaited: bool = True,
        run: Actor | None = None,
    ) -> None:
        """Have the target do `job` when the cargo arrives: never, once or twice.

        It is for one `run` of the target, by default the present one, and no later run gets it.
        """
        kernel, link, actor = self.kernel, self.link, run or target.actor
        sent_ms, sent_after = kernel.now_ms, len(kernel.trace) - 1
        lost = self._random() < link.loss
        arrived = False

        def arrive() -> None:
            nonlocal arrived
            event = Carried(
                kernel.now_ms, source.name, target.name, cargo, sent_ms, sent_after, "lost"
            )
            kernel.trace.append(event)
            if lost:
                return
            if actor.stopped or not target.online:
                event.fate = "cut"
            else:
                event.fate, arrived = "repeated" if arrived else "arrived", True
                kernel.after(0, actor, job)

        low, high = link.delay.low, link.delay.high
        for _ in range(2 if not lost and self._random() < link.duplicate else 1):
            self.later(low + int(self._random() * (high - low + 1)), arrive, awaited=awaited)


class Party:
    def __init__(self, network: Network, name: str) -> None:
        self.network = network
        self.kernel = network.kernel
        self.name = name
        self.actor = Actor(name)
        self.online = True
        self.alarm_ms: int | None = None
        self._dozing_since_ms: int | None = None

    @property
    def running(self) -> bool:
        return not self.actor.stopped

    def pump(self) -> None:
        """Do what is due, and set the alarm again."""

    def crash(self) -> None:
        self.switch("down")
        self.kernel.stop(self.actor)
        self.alarm_ms = None

    def start(self) -> None:
        self.switch("running")
        self.actor = Actor(self.name)
        self.soon(self.reopen)

    def reopen(self) -> None:
        """Begin a run from what the store holds."""

    def switch(self, to: Condition, account: str = "") -> None:
        self.kernel.trace.append(Switched(self.kernel.now_ms, self.name, to, account))

    def soon(self, job: Job, *args: object) -> None:
        self.kernel.after(0, self.actor, job, *args)

    def set_alarm(self, due_ms: int | None, *, doze: bool) -> None:
        now_ms = self.kernel.now_ms
        self._dozing_since_ms = (self._dozing_since_ms or now_ms) if doze and due_ms else None
        if due_ms is not None:
            dozed_ms = now_ms - (self._dozing_since_ms or now_ms)
            due_ms = max(due_ms, now_ms + _DOZE_FACTOR * dozed_ms)
            if due_ms != self.alarm_ms:
                self.network.later(due_ms - now_ms, self._ring)
        self.alarm_ms = due_ms

    def _ring(self) -> None:
        if self.alarm_ms == self.kernel.now_ms:
            self.alarm_ms = None
            self.soon(self.pump)
