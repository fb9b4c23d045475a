"""Who and what a step may name, at each point of a script."""

from collections.abc import Iterable

from sim.scenario.model import BadScenario, Step, unknown
from sim.service.events import SERVICE, TRANSPORT
from sim.service.setup import Setup, account_of
from sim.text import quoted

_SENT_MAX_CHARS = 2**30
_IMPORTED_MAX = 200_000


class ScriptScope:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.devices = {account: setup.devices(account) for account in setup.accounts}
        self.down: set[str] = set()
        self.labels: dict[str, str] = {}  # by label: the device that made the message
        self.expects = False  # whether the step being applied has an `expect`
        self._sent_chars = 0
        self._imported = 0

    def apply(self, step: Step) -> None:
        if isinstance(step.expect, tuple):
            self.require_labels(step.expect)
        elif isinstance(step.expect, dict):
            self.require_labels([step.expect.get("last_read_message_id")])
        self.expects = step.expect is not None
        step.verb.check(self)

    def require_account(self, name: str) -> str:
        if name not in self.devices:
            raise unknown("account", name, self.devices)
        return name

    def require_conversation(self, name: str) -> str:
        if name not in self.setup.conversations:
            raise unknown("conversation", name, self.setup.conversations)
        return name

    def devices_named(self, name: str) -> tuple[str, ...]:
        """One device, or all of an account's."""
        devices = self.devices[self.require_account(account_of(name))]
        if name in self.devices:
            return devices
        if name not in devices:
            raise unknown("device", name, devices)
        return (name,)

    def device(self, by: str, label: str | None = None) -> str:
        """An account means its device that made the message, or else its first device."""
        devices = self.devices_named(by)
        origin = self.labels.get(label or "", "")
        return origin if origin in devices else devices[0]

    def node(self, name: str) -> str:
        """The service, or one device."""
        if name != SERVICE and account_of(name) not in self.devices:
            raise unknown("device", name, [SERVICE, *self.devices])
        return name if name == SERVICE else self.device(name)

    def link_ends(self, name: str) -> list[str]:
        """The service, the transport, one device, or all of an account's."""
        if name in (SERVICE, TRANSPORT):
            return [name]
        if account_of(name) not in self.devices:
            raise unknown("device", name, [SERVICE, TRANSPORT, *self.devices])
        return list(self.devices_named(name))

    def require_running(self, node: str) -> str:
        if node in self.down:
            raise BadScenario(f"{quoted(node)} is not running. Did you mean to start it first?")
        return node

    def require_accounts(self, names: Iterable[str | None]) -> None:
        for name in names:
            if name is not None:
                self.require_account(name)

    def require_labels(self, labels: Iterable[str | None]) -> None:
        for label in labels:
            if label is not None and label not in self.labels:
                raise unknown("label", label, self.labels)

    def add_message(
        self, label: str | None, device: str, *, chars: int = 0, imported: int = 0
    ) -> None:
        if self._sent_chars + chars > _SENT_MAX_CHARS:
            raise BadScenario("a run may send 1 GB at most")
        if self._imported + imported > _IMPORTED_MAX:
            raise BadScenario(f"a run's backlogs may hold {_IMPORTED_MAX:,} messages at most")
        self._sent_chars += chars
        self._imported += imported
        if label is not None:
            self.labels[label] = device
