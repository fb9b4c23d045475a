"""The service's process, which answers requests, and the transport that takes its handoffs."""

from collections import defaultdict
from functools import partial
from typing import TypeVar, cast

from messages.service import Handoff, Message, Refused, Send, Service, schema
from sim.service import requests
from sim.service.actors.backlog import import_backlog
from sim.service.actors.database import Database
from sim.service.actors.network import Network
from sim.service.actors.node import Node
from sim.service.events import (
    SERVICE,
    TRANSPORT,
    HandoffAnswerPacket,
    HandoffPacket,
    HandoffsFinished,
    HandoffsStarted,
    RequestServed,
    Trouble,
)
from sim.service.requests import BUSY, PAGE_MAX, AnyRequest, Refusal, Request
from sim.service.setup import Setup

_MAKES_A_MESSAGE = (requests.SendMessage, requests.ImportBacklog)

A = TypeVar("A")


class Transport(Node):
    def __init__(self, network: Network) -> None:
        super().__init__(network, TRANSPORT)
        self.declining: set[str] = set()  # accounts

    def set_accepting(self, account: str, accepting: bool) -> None:
        if accepting == (account in self.declining):
            (self.declining.remove if accepting else self.declining.add)(account)
            self.record_trouble(Trouble.DECLINING, began=not accepting, account=account)

    def on_handoffs(self, server: "Server", offered: HandoffPacket) -> None:
        packet = HandoffAnswerPacket(offered, offered.account not in self.declining)
        on_arrival = partial(server.on_handoff_answer, packet)
        self.network.send(self, server, packet, on_arrival, awaited=offered.has_first_try)


class Server(Node):
    def __init__(self, network: Network, transport: Transport, setup: Setup) -> None:
        super().__init__(network, SERVICE)
        self.busy = False
        self.codes: dict[AnyRequest, str] = {}  # of the message that each request stored
        self.requests_by_code: dict[tuple[str, str], AnyRequest] = {}  # by conversation and code
        self.db = Database.acquire(schema.SERVICE)
        self._transport = transport
        self._will_hand_off = False
        self._service = Service(self.db, clock=self.clock)
        self._answers: dict[object, object] = {}  # by call, for `respond_once`
        self._unaccepted: defaultdict[str, set[int]] = defaultdict(set)  # event ids, by account
        custodians_first = sorted(setup.accounts, key=lambda each: len(setup.custodians(each)))
        for name in custodians_first:
            self._service.add_account(name, custodian=setup.accounts[name].custodian)
        for name in setup.conversations:
            self._service.create_conversation(name, setup.members(name), group=setup.is_group(name))

    @property
    def retry_can_succeed(self) -> bool:
        return self.timer_ms is not None and self._can_hand_off()

    def set_busy(self, busy: bool) -> None:
        if busy != self.busy:
            self.busy = busy
            self.record_trouble(Trouble.BUSY, began=busy)

    def on_restart(self) -> None:
        self.db.rollback()
        self._service = Service(self.db, clock=self.clock)
        self._answers.clear()
        self.on_timer()

    def respond(self, caller: str, request: Request[A]) -> A | Refusal:
        return BUSY if self.busy else self.serve(caller, request)

    def respond_once(self, caller: str, request: Request[A], call: object) -> A | Refusal:
        """Every copy of a call gets the first copy's answer, so the link cannot change it.

        A single receipt is safe to repeat, so its copies do reach the library.
        """
        if call not in self._answers:
            self._answers[call] = self.respond(caller, request)
        elif isinstance(request, requests.MarkOne) and type(self._answers[call]) is not Refusal:
            self.respond(caller, request)
        return cast("A | Refusal", self._answers[call])

    def serve(self, caller: str, request: Request[A]) -> A | Refusal:
        """Put a request to the library, even if the service is busy."""
        self.db.has_changed()  # Forget what earlier handoffs wrote.
        try:
            answer = self._call_library(request)
        except Refused as error:
            answer = refusal_of(error)
        wrote = self.db.has_changed()
        self.kernel.trace.append(RequestServed(self.kernel.now_ms, caller, request, answer, wrote))
        if type(answer) is Message and type(request) in _MAKES_A_MESSAGE:
            self.codes[request] = answer.id
            self.requests_by_code[request.conversation, answer.id] = request
        if wrote:
            self._hand_off_soon()
        return cast("A | Refusal", answer)

    def on_handoff_answer(self, packet: HandoffAnswerPacket) -> None:
        self.kernel.trace.append(HandoffsFinished(self.kernel.now_ms, packet))
        for handoff in packet.offered.handoffs:
            self._service.finish_handoff(handoff, accepted=packet.accepted)
            if packet.accepted:
                self._unaccepted[handoff.account].discard(handoff.event.id)
        self._hand_off_soon()

    def _hand_off_soon(self) -> None:
        """Look for due handoffs once, after all that reaches the service in this millisecond."""
        if not self._will_hand_off:
            self._will_hand_off = True
            self.kernel.send_last(self.actor, self.on_timer)

    def on_timer(self) -> None:
        """Offer the transport what is due, and set the timer for the rest."""
        self._will_hand_off = False
        due_ms = self._service.next_handoff_ms()
        due: dict[str, list[Handoff]] = {}
        while due_ms and due_ms <= self.kernel.now_ms:
            handoffs = self._service.start_handoffs(limit=PAGE_MAX)
            due_ms = self._service.next_handoff_ms()
            for handoff in handoffs:
                due.setdefault(handoff.account, []).append(handoff)
            if not handoffs:
                break
        for account, started in due.items():
            self._offer(account, started)
        self.set_timer(due_ms, slow_down=due_ms is not None and not self._can_hand_off())

    def _offer(self, account: str, handoffs: list[Handoff]) -> None:
        has_first_try = False
        for handoff in handoffs:
            has_first_try |= handoff.number == 1
            self._unaccepted[account].add(handoff.event.id)
        packet = HandoffPacket(account, tuple(handoffs), has_first_try)
        self.kernel.trace.append(HandoffsStarted(self.kernel.now_ms, packet))
        on_arrival = partial(self._transport.on_handoffs, self, packet)
        self.network.send(
            self, self._transport, packet, on_arrival, awaited=has_first_try, can_be_held=False
        )

    def _can_hand_off(self) -> bool:
        for account, event_ids in self._unaccepted.items():
            if event_ids and account not in self._transport.declining:
                return self.network.connects(SERVICE, TRANSPORT)
        return False

    def _call_library(self, request: AnyRequest) -> object:
        service, viewing = self._service, request.viewing
        account, conversation = where = request.account, request.conversation
        match request:
            case requests.GetFeed():
                return service.feed(account, after=request.after, limit=request.limit)
            case requests.GetSummary():
                return service.summary(*where, viewing=viewing)
            case requests.SendMessage():
                return service.send(Send(*where, request.key, request.body, request.folds))
            case requests.GetReceipts():
                return service.receipts(*where, request.code, viewing=viewing)
            case requests.MarkOne(code=code, kind=kind, device=device):
                return service.receipt(*where, code, kind, device=device, viewing=viewing)
            case requests.GetHistory(before=before, limit=limit):
                return service.history(*where, before=before, limit=limit, viewing=viewing)
            case requests.MarkUpTo(code=code, kind=kind, device=device):
                data = {"up_to": code} | ({"device_id": device} if device else {})
                body = {"type": f"receipts.{kind}", "data": data}
                return service.bulk(*where, body, viewing=viewing)
            case requests.GetMessage():
                return service.message(*where, request.code, viewing=viewing)
            case requests.DeleteMessage():
                return service.delete(*where, request.code)
            case requests.SetMembership(is_member=is_member):
                (service.add_member if is_member else service.remove_member)(conversation, account)
                return None
            case requests.ImportBacklog():
                service.history(*where, limit=1)  # Refuses a non-member.
                import_backlog(self.db, request, self.kernel.now_ms)
                return service.history(*where, limit=1)[0]
        raise TypeError(request)


def refusal_of(error: Refused) -> Refusal:
    return Refusal(error.status, error.code, error.detail)
