"""The service's process: it answers requests, and hands events to the transport."""

from collections import defaultdict
from functools import partial
from typing import Any

from messages.service import Handoff, Refused, Send, Service, schema
from sim.service import requests
from sim.service.actors.database import Database, blank, import_backlog
from sim.service.actors.network import Network, Party
from sim.service.events import SERVICE, TRANSPORT, Heard, Offer, Offered, Served, Verdict
from sim.service.requests import BUSY, Refusal, Request
from sim.service.setup import Setup

PAGE = 1000


class Transport(Party):
    def __init__(self, network: Network) -> None:
        super().__init__(network, TRANSPORT)
        self.refusing: set[str] = set()

    def set_accepting(self, account: str, accepting: bool) -> None:
        if accepting == (account in self.refusing):
            self.refusing ^= {account}
            self.switch("accepting" if accepting else "refusing", account)

    def consider(self, server: "Server", offer: Offer, awaited: bool) -> None:
        verdict = Verdict(offer, offer.account not in self.refusing)
        self.network.carry(self, server, verdict, partial(server.hear, verdict), awaited=awaited)


class Server(Party):
    def __init__(self, network: Network, transport: Transport, setup: Setup) -> None:
        super().__init__(network, SERVICE)
        self.busy = False
        self.codes: dict[Request, str] = {}  # what each request stored
        self.makers: dict[tuple[str, str], Request] = {}  # the reverse, by conversation and code
        self.db = Database(blank(schema.SERVICE))
        self._transport = transport
        self._service = Service(self.db, clock=self._now_ms)
        self._answers: dict[object, Any] = {}
        self._owed: defaultdict[str, set[int]] = defaultdict(set)  # event ids, by account
        for name in sorted(setup.accounts, key=lambda each: len(setup.custodians(each))):
            self._service.add_account(name, custodian=setup.accounts[name].custodian)
        for name in setup.conversations:
            self._service.create_conversation(name, setup.members(name), group=setup.is_group(name))

    @property
    def hopeful(self) -> bool:
        """Whether a handoff is owed that could now succeed."""
        return self.alarm_ms is not None and self._can_hand_off()

    def set_busy(self, busy: bool) -> None:
        if busy != self.busy:
            self.busy = busy
            self.switch("busy" if busy else "up")

    def reopen(self) -> None:
        self.db = self.db.reopened()
        self._service = Service(self.db, clock=self._now_ms)
        self._answers.clear()
        self.pump()

    def respond(self, caller: str, request: Request) -> Any:
        return BUSY if self.busy else self.serve(caller, request)

    def respond_once(self, caller: str, request: Request, call: object) -> Any:
        """Every copy of a call gets the first one's answer, so the link cannot change that.

        A single receipt is safe to repeat, so its copies do reach the library.
        """
        if call not in self._answers:
            self._answers[call] = self.respond(caller, request)
        elif type(request) is requests.Mark and type(self._answers[call]) is not Refusal:
            self.respond(caller, request)
        return self._answers[call]

    def serve(self, caller: str, request: Request) -> Any:
        self.db.has_changed()
        try:
            answer = self._ask(request)
        except Refused as error:
            answer = Refusal(error.status, error.code, error.detail)
        wrote = self.db.has_changed()
        self.kernel.trace.append(Served(self.kernel.now_ms, caller, request, answer, wrote))
        if isinstance(request, requests.Store | requests.Import) and type(answer) is not Refusal:
            self.codes[request] = answer.id
            self.makers[request.conversation, answer.id] = request
        if wrote:
            self.pump()
        return answer

    def pump(self) -> None:
        due: defaultdict[str, list[Handoff]] = defaultdict(list)
        while (due_ms := self._service.next_handoff_ms()) and due_ms <= self.kernel.now_ms:
            if not (handoffs := self._service.start_handoffs(limit=PAGE)):
                break
            for handoff in handoffs:
                due[handoff.account].append(handoff)
        for account, owed in due.items():
            self._offer(Offer(account, tuple(owed)))
        self.set_alarm(due_ms, doze=not self._can_hand_off())

    def hear(self, verdict: Verdict) -> None:
        self.kernel.trace.append(Heard(self.kernel.now_ms, verdict))
        for handoff in verdict.offer.handoffs:
            self._service.finish_handoff(handoff, accepted=verdict.accepted)
            if verdict.accepted:
                self._owed[handoff.account].discard(handoff.event.id)
        self.pump()

    def _offer(self, offer: Offer) -> None:
        self.kernel.trace.append(Offered(self.kernel.now_ms, offer))
        self._owed[offer.account].update(each.event.id for each in offer.handoffs)
        # A retry that can succeed is waited for through `hopeful`, and one that cannot, never.
        awaited = any(each.number == 1 for each in offer.handoffs)
        job = partial(self._transport.consider, self, offer, awaited)
        self.network.carry(self, self._transport, offer, job, awaited=awaited)

    def _can_hand_off(self) -> bool:
        refusing = self._transport.refusing
        return self.network.alive and any(
            ids and account not in refusing for account, ids in self._owed.items()
        )

    def _now_ms(self) -> int:
        return self.kernel.now_ms

    def _ask(self, request: Request) -> Any:
        service, viewing = self._service, request.viewing
        account, conversation = where = request.account, request.conversation
        match request:
            case requests.Store(key=key, body=body, folds=folds):
                return service.send(Send(account, conversation, key, body, folds))
            case requests.Mark(code=code, kind=kind, device=device):
                return service.receipt(*where, code, kind, device=device, viewing=viewing)
            case requests.MarkUpTo(code=code, kind=kind, device=device):
                data = {"up_to": code} | ({"device_id": device} if device else {})
                body_json = {"type": f"receipts.{kind}", "data": data}
                return service.bulk(*where, body_json, viewing=viewing)
            case requests.GetSummary():
                return service.summary(*where, viewing=viewing)
            case requests.GetFeed(after=after, limit=limit):
                return service.feed(account, after=after, limit=limit)
            case requests.GetReceipts(code=code):
                return service.receipts(*where, code, viewing=viewing)
            case requests.GetHistory(before=before, limit=limit):
                return service.history(*where, before=before, limit=limit, viewing=viewing)
            case requests.GetMessage(code=code):
                return service.message(*where, code, viewing=viewing)
            case requests.Erase(code=code):
                return service.delete(*where, code)
            case requests.Enrol(member=member):
                (service.add_member if member else service.remove_member)(conversation, account)
                return None
            case requests.Import():
                service.history(*where, limit=1)  # Refuses an outsider.
                import_backlog(self.db, request, self.kernel.now_ms)
                return service.history(*where, limit=1)[0]
        raise TypeError(request)
