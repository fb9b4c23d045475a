"""What a device, the service and the transport have in common: a task, a timer and crashes."""

from sim.kernel.scheduler import Actor, Kernel
from sim.service.actors.network import Job, Network, Transfer
from sim.service.events import PacketStatus, Trouble, TroubleChanged

# While a node's retries cannot succeed, each pause is this many times as long as they have been
# failing. Days of waiting then cost a few rounds. The node is woken once a retry can succeed.
_SLOW_DOWN_FACTOR = 8


class NodeActor(Actor):
    """One run of a node, from its start to its crash. Its events are jobs to run."""

    def __init__(self, name: str, network: Network) -> None:
        super().__init__(name)
        self._network = network

    async def run(self, kernel: Kernel) -> None:
        while True:
            job: Job = await kernel.receive(self)
            job()
            self._network.wake_script_if_ready()

    def on_dropped(self, event: object) -> None:
        if isinstance(event, Transfer):
            event.record(PacketStatus.UNREACHABLE)


class Node:
    def __init__(self, network: Network, name: str) -> None:
        self.network = network
        self.kernel = network.kernel
        self.name = name
        self.actor = NodeActor(name, network)
        self.online = True
        self.timer_ms: int | None = None
        self._slow_since_ms: int | None = None

    @property
    def running(self) -> bool:
        return not self.actor.stopped

    def on_timer(self) -> None:
        """Do what is due, and set the timer again."""

    def on_restart(self) -> None:
        """Begin a new run from what the database holds."""

    def crash(self) -> None:
        self.record_trouble(Trouble.DOWN, began=True)
        self.kernel.stop(self.actor)
        self.timer_ms = None

    def start(self) -> None:
        self.record_trouble(Trouble.DOWN, began=False)
        self.actor = NodeActor(self.name, self.network)
        self.schedule(self.on_restart)

    def record_trouble(self, trouble: Trouble, *, began: bool, account: str = "") -> None:
        event = TroubleChanged(self.kernel.now_ms, self.name, trouble, began, account)
        self.kernel.trace.append(event)

    def schedule(self, job: Job) -> None:
        """Have the node's own task run the job in this millisecond."""
        self.kernel.send(self.actor, job)

    def clock(self) -> int:
        return self.kernel.now_ms

    def set_timer(self, due_ms: int | None, *, slow_down: bool) -> None:
        """With `slow_down`, no retry can succeed for now, so the timer may fire late."""
        now_ms = self.kernel.now_ms
        if due_ms is not None and slow_down:
            self._slow_since_ms = self._slow_since_ms or now_ms
            due_ms = max(due_ms, now_ms + _SLOW_DOWN_FACTOR * (now_ms - self._slow_since_ms))
        else:
            self._slow_since_ms = None
        if due_ms is not None and (due_ms := max(due_ms, now_ms)) != self.timer_ms:
            self.kernel.after(due_ms - now_ms, None, self._fire_timer, awaited=False)
        self.timer_ms = due_ms

    def _fire_timer(self) -> None:
        if self.timer_ms == self.kernel.now_ms:  # Otherwise it has been set again since.
            self.timer_ms = None
            self.network.note_timer()
            self.schedule(self.on_timer)
