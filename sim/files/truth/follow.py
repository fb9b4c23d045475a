"""Following a trace: each event changes ground truth, and is shown to the checks."""

import attrs

from sim.checks import Look
from sim.files.events import (
    Boot,
    Call,
    Collect,
    Denied,
    Jumped,
    Loaded,
    Mounted,
    Op,
    Removed,
    Stopped,
    Tick,
    Touched,
    Warned,
    Wrote,
)
from sim.files.stored import IGNORE_PATH, Area, Mail, Place, Seat, is_id, place_of
from sim.files.truth.effects import EFFECTS, save_marks
from sim.files.truth.history import History, Origin
from sim.files.truth.replica import Decoded
from sim.files.truth.scene import BEGAN, CRASHED, END, LANDING, RETURNED, Scene
from sim.files.truth.site import Site
from sim.files.truth.surprise import SURPRISE, surprises
from sim.files.verbs.calls import (
    AboutMessage,
    Chat,
    List,
    Read,
    Unread,
    Writing,
)
from sim.kernel.trace import Event
from sim.kernel.traffic import Landed
from sim.scenario.model import Scenario
from sim.scenario.values import HOUR

_SWEPT: dict[Area, tuple[Area, ...]] = {
    "messages": ("messages", "receipts", "ledger"),
    "chat": ("chat",),
}


@attrs.define
class Change:
    """A file operation of the module, shown before it takes effect."""

    scene: Scene
    path: str
    place: Place
    data: bytes | None


@attrs.define
class Landing:
    scene: Scene
    mail: Mail
    audience: list[Seat]
    waited: bool  # for the clock to admit it, with no jump since the engine's last call


class Truth:
    def __init__(self, scenario: Scenario, look: Look) -> None:
        decoded: Decoded = {}
        self.sites = {name: Site(name, decoded) for name in scenario.setup.engines}
        self.history = History()
        self._engines = scenario.setup.engines
        self._look = look
        self._jumped: set[str] = set()

    def follow(self, event: Event) -> None:
        if type(event) is Call:
            self._call(event)
            return
        self._look((Landed, event.how) if type(event) is Landed else type(event), event)
        if type(event) is Landed:
            self._put(self.sites[event.replica], event.path, event.data)
            self.history.ignore_spoilt |= event.path == IGNORE_PATH and event.how in ("torn", "gap")
        elif type(event) is Touched:
            self._touched(event)
        elif type(event) is Stopped:
            self.sites[event.engine].running = self.sites[event.engine].read_only = False
            self.history.down_since_ms[event.engine] = event.at_ms
        elif type(event) is Mounted:
            self.sites[event.engine].read_only = event.read_only
        elif type(event) is Jumped:
            self._jumped.add(event.engine)

    def conclude(self) -> None:
        self._look(END, None)

    def _touched(self, event: Touched) -> None:
        site, place = self.sites[event.engine], place_of(event.path)
        self._put(site, event.path, event.data)
        self.history.label(event.label, event.path)
        self.history.ignore_spoilt |= place.area == "ignore"
        self.history.forged_presence |= place.area == "presence"
        if place.area == "names":
            site.readers[place.key].take_names(event.data)
        elif place.area == "readers":
            site.readers[place.key].take_marks(event.data)

    def _put(self, site: Site, path: str, data: bytes | None) -> None:
        site.replica.put(path, place_of(path), data)
        site.run.loaded.discard(path)

    def _call(self, call: Call) -> None:
        site, look, kind = self.sites[call.engine], self._look, type(call.verb)
        site.now_ms, site.offset_ms = call.clock_ms, call.clock_ms - call.at_ms
        if abs(site.offset_ms) > HOUR:
            self.history.wrong_clocks.add(site.name)
        scene = Scene(call, site, self.history)
        if kind is Boot:
            self._boot(scene)
        heeds = getattr(call.verb, "heeds", "everything")
        if heeds == "the roster":
            site.hear_roster()
        elif call.refusal not in ("bad-id", "bad-name"):  # These come before a look at the disk.
            self._hear(scene)
        if kind is not Tick:
            scene.me = site.seat_of(call.handle)
            if kind is not Collect and kind is not Boot:
                self._prepare(scene)
                look(BEGAN, scene)
        look(kind, scene)
        if kind is List:
            for cause, surprise in surprises(scene):
                look((SURPRISE, cause), surprise)
        if call.refusal is None and kind in EFFECTS:
            EFFECTS[kind](scene)
        for op in call.ops:
            self._op(scene, op)
        if scene.unsure:
            site.run.loaded -= scene.unsure
        if scene.claimed and (call.crashed or scene.unsure):
            for message_id, _ in scene.claimed:
                site.take_claims(message_id)
        if call.crashed:
            # The call was never acknowledged, so it may have happened in whole, in part or not.
            look(CRASHED, scene)
            site.take_device()
            if scene.touched:
                site.take_reader(scene.touched)
        else:
            look((RETURNED, kind), scene)

    def _boot(self, scene: Scene) -> None:
        account = self._engines[scene.site.name].signed_in()
        person = Seat(f"person-{account}", scene.verb.person, "person", account, None)
        scene.site.begin_run(person)
        self.history.down_since_ms.pop(scene.site.name, None)

    def _hear(self, scene: Scene) -> None:
        site = scene.site
        jumped = site.name in self._jumped
        self._jumped.discard(site.name)
        for mail, waited in site.hear():
            audience = site.audience(mail)
            self._look(LANDING, Landing(scene, mail, audience, waited and not jumped))
            for seat in audience:
                site.run.owed[seat.key].append(mail)
                if mail.to is not None and seat.kind == "agent":
                    site.claim(mail.id, seat, "notified", scene.now_ms)
                    scene.claimed.append((mail.id, seat.key))

    def _prepare(self, scene: Scene) -> None:
        """Work out what the verb's labels mean, and do what every walk does first."""
        site, verb, reader = scene.site, scene.verb, scene.reader
        if isinstance(verb, AboutMessage):
            scene.target = self.history.id_of(verb.id)
            if type(verb) in (Read, Unread) and is_id(scene.target):
                scene.walks = "messages"
        elif type(verb) is List or type(verb) is Chat:
            scene.walks = "messages" if type(verb) is List else "chat"
            if verb.since is not None:
                known = verb.since != "0" or "0" in self.history.ids
                stamp = self.history.id_of(verb.since)[:13] if known else ""
                scene.since_ms = int(stamp) if stamp.isascii() and stamp.isdigit() else 0
        scene.holds = reader.found_under(scene.me, scene.now_ms)
        if scene.walks:
            scene.doomed = {area: site.removable(area) for area in _SWEPT[scene.walks]}
            self.history.swept.update(scene.doomed.get("receipts", ()))
            scene.touched = scene.me.key
            if scene.holds is not reader.holds:
                reader.turn_up(scene.me, scene.now_ms, site.horizon_ms())
                scene.holds = reader.holds
            reader.last_read_ms = scene.now_ms
            if reader.is_stale(scene.now_ms):
                save_marks(scene)

    def _op(self, scene: Scene, op: Op) -> None:
        site, place = scene.site, place_of(op.path)
        if type(op) is Loaded:
            self._look(Loaded, (scene, op))
            site.run.loaded.add(op.path)
        elif type(op) is Warned:
            self._look(Warned, (scene, op))
            site.run.warned.add(op.path)
        elif type(op) is Denied:
            self._look(Denied, op)
            if place.area in ("presence", "ignore") and not isinstance(scene.verb, Writing):
                site.run.denied_ms = scene.now_ms
        elif type(op) is Landed:
            self._look((Landed, "in call"), op)
            self.follow(op)
        else:
            data = op.data if type(op) is Wrote else None
            self._look((type(op), place.area), Change(scene, op.path, place, data))
            self._put(site, op.path, data)
            if op.path == site.presence_path:
                site.run.denied_ms = None
            elif type(op) is Removed and place.area == "ledger":
                site.claims.get(place.id, {}).pop(place.key, None)
            elif data and isinstance(scene.verb, Writing) and place.area in site.replica.mail:
                origin = Origin(site.name, scene.call.at_ms, site.offset_ms, scene.me)
                self.history.origins[place.id] = origin
                self.history.label(scene.verb.as_, op.path)
