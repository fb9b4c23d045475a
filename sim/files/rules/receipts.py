"""Receipts: every stamp is true, none is lost, and the sender gets to see them."""

from collections.abc import Iterable
from typing import Any

from messages.text import printable
from sim.checks import Answer, Catalogue, Finding
from sim.files.events import Boot, Collect, Tick, Wrote
from sim.files.explain import stamps_text
from sim.files.stored import Stub, fields_of, stub_in
from sim.files.truth.follow import Change, Truth
from sim.files.truth.replica import in_window, receipt_path
from sim.files.truth.scene import END, RETURNED, Scene
from sim.files.verbs.calls import Chat, List, Read, Receipts, Unread
from sim.files.verbs.lookups import Stamp
from sim.files.verbs.sessions import Join

checks = Catalogue()


def _told(stubs: Iterable[Stub | None]) -> str:
    return "; ".join(f"{stub.name}: {stamps_text(stub)}" for stub in stubs if stub) or "no receipt"


def covers(stub: Stub | None, other: Stub) -> bool:
    """Whether a receipt holds each stamp of the other, or an earlier one."""
    return (
        stub is not None
        and (
            other.notified is None
            or (stub.notified is not None and stub.notified <= other.notified)
        )
        and (other.read is None or (stub.read is not None and stub.read <= other.read))
    )


@checks.rule(
    "receipt.true",
    "Each stamp stands for a real notice to an agent or a real first read, of a direct message.",
    on=(Wrote, "receipts"),
)
def true(_: Truth, change: Change) -> Answer:
    scene, place = change.scene, change.place
    if change.path in scene.unsure:
        return None
    replica = scene.site.replica
    new = replica.decode(stub_in, place, change.data or b"")
    old = replica.valid_stub(change.path, scene.now_ms)
    claim = scene.site.claims.get(place.id, {}).get(place.key)
    sources = [each for each in (old, claim) if each]
    if (
        new
        and claim
        and new.name == sources[0].name
        and new.notified in (None, *(each.notified for each in sources))
        and new.read in (None, *(each.read for each in sources))
    ):
        if new != replica.stub(change.path):
            return True
        return scene.finding(
            f"A receipt for {scene.name(place.id)} was written again unchanged.", place.id
        )
    text = f"A receipt for {scene.name(place.id)} says what did not happen."
    return scene.finding(text, place.id, _told(sources), _told([new]) if new else change.data)


@checks.rule(
    "receipt.never-back",
    "No write takes a stamp off a receipt or makes it later.",
    on=(Wrote, "receipts"),
)
def never_back(_: Truth, change: Change) -> Answer:
    scene, place = change.scene, change.place
    old = scene.site.replica.valid_stub(change.path, scene.now_ms)
    if old is None or change.path in scene.unsure:
        return None
    new = scene.site.replica.decode(stub_in, place, change.data or b"")
    return covers(new, old) or scene.finding(
        f"A receipt for {scene.name(place.id)} moved back.", place.id, _told([old]), _told([new])
    )


def _stamped(scene: Scene, text: str) -> Answer:
    if scene.site.read_only:
        return None  # `receipt.put-back` sees to it that the stamp follows.
    for message_id, key in scene.claimed:
        path, claim = receipt_path(message_id, key), scene.site.claims[message_id].get(key)
        found = scene.site.replica.stub(path)
        if path not in scene.unsure and not (claim and covers(found, claim)):
            text = text.format(key=printable(key), message=scene.name(message_id))
            return scene.finding(text, message_id, _told([claim]), _told([found]))
    return bool(scene.claimed)


@checks.rule(
    "receipt.notified",
    "Posting an agent's notice of a direct message writes `notifiedAt`.",
    on=[(RETURNED, verb) for verb in (Tick, Collect, List, Chat, Join, Stamp)],
)
def notified(_: Truth, scene: Scene) -> Answer:
    return bool(scene.claimed) and _stamped(
        scene, "The notice of {message} to {key} left no stamp."
    )


@checks.rule(
    "receipt.first-read",
    "A recipient's first read writes `readAt`, and a later one leaves it.",
    on=(RETURNED, Read),
)
def first_read(_: Truth, scene: Scene) -> Answer:
    return _stamped(scene, "{key} read {message}, and the receipt does not show its first read.")


@checks.rule(
    "receipt.before-mark",
    "A message is never marked read before its receipt is written.",
    on=(Wrote, "readers"),
)
def before_mark(_: Truth, change: Change) -> Answer:
    scene = change.scene
    if type(scene.verb) is not Read or not scene.claimed or scene.unsure or scene.site.read_only:
        return None
    before, after = (
        fields_of(d).get("read", ())
        for d in (scene.site.replica.files.get(change.path), change.data)
    )
    if scene.target in before or scene.target not in after:
        return None
    stub = scene.site.replica.stub(receipt_path(scene.target, scene.me.key))
    return bool(stub and stub.read is not None) or scene.finding(
        f"{scene.name(scene.target)} was marked first: a crash here would lose its receipt.",
        scene.target,
    )


def _is_thorough(scene: Scene) -> bool:
    """A walk, the start of a run, or a presence refresh."""
    refreshes = (type(op) is Wrote and op.path == scene.site.presence_path for op in scene.call.ops)
    return bool(scene.walks) or type(scene.verb) is Boot or any(refreshes)


@checks.rule(
    "receipt.put-back",
    "A device puts back a stamp that it recorded: at once, or for a lost file within the hour.",
    on=[(RETURNED, verb) for verb in (Boot, Tick, Collect, List, Read, Unread, Chat, Receipts)],
)
def put_back(_: Truth, scene: Scene) -> Answer:
    site, judged = scene.site, False
    for message_id in sorted(site.unchecked) if site.unchecked and not site.read_only else ():
        claims = site.claims.get(message_id)
        if claims and (not in_window(message_id, scene.now_ms) or scene.is_unsure(message_id)):
            continue
        waiting = False
        for key, claim in claims.items() if claims else ():
            path = receipt_path(message_id, key)
            found = site.replica.stub(path)
            if found is None and not _is_thorough(scene):
                waiting = True  # It may be in the middle of a transfer.
            elif not covers(found, claim):
                text = f"A stamp recorded here for {scene.name(message_id)} was not put back."
                return scene.finding(text, message_id, _told([claim]), _told([found]))
            judged = True
        if not waiting:
            site.unchecked.remove(message_id)
    return judged


@checks.rule(
    "receipt.view",
    "A sender is shown the valid ones among a message's first 256 receipts; a recipient none.",
    on=[(RETURNED, verb) for verb in (List, Read, Receipts)],
)
def view(_: Truth, scene: Scene) -> Answer:
    if not scene.answered:
        return None
    answer, kind = scene.call.answer, type(scene.verb)
    shown: list[tuple[str, bool, Any]]
    if kind is List:
        shown = [(header.id, scene.verb.sent, header.receipts) for header in answer]
    elif kind is Read:
        shown = [(scene.target, (scene.target, scene.me.key) not in scene.claimed, answer.receipts)]
    else:
        shown = [(scene.target, True, answer)]
    for message_id, own, receipts in shown:
        if (not own and receipts is None) or scene.is_unsure(message_id):
            continue
        wanted = sorted(scene.site.replica.receipts(message_id, scene.now_ms), key=lambda s: s.name)
        seen = [Stub(r.key, r.name, r.notified_at_ms, r.read_at_ms) for r in receipts or ()]
        if not own or receipts is None or wanted != seen:
            text = f"{scene.who} was shown the wrong receipts for {scene.name(message_id)}."
            return scene.finding(text, message_id, _told(wanted if own else []), _told(seen))
    return any(receipts for _, _, receipts in shown)


@checks.rule(
    "receipt.reaches-sender",
    "In the end every replica has each stamp, or an earlier one, unless the message has expired.",
    on=END,
)
def reaches_sender(truth: Truth, _: None) -> Answer:
    judged = False
    for site in truth.sites.values():
        for message_id, claims in site.claims.items():
            live = in_window(message_id, site.now_ms) and message_id not in truth.history.swept
            for key, claim in claims.items() if live else ():
                judged, path = True, receipt_path(message_id, key)
                for other in truth.sites.values():
                    if not covers(found := other.replica.stub(path), claim):
                        called = truth.history.called(message_id)
                        text = f"A stamp for {called} from {printable(site.name)} never arrived."
                        told = [printable(_told([each])) for each in (claim, found)]
                        return Finding(text, other.name, called, *told)
    return judged
