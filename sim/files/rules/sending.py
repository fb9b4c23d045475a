"""Sending, and refusals."""

import orjson

from messages.text import quoted
from sim.checks import Answer, Catalogue
from sim.files.events import Removed, Wrote
from sim.files.stored import (
    MESSAGE_BYTES,
    fields_of,
    is_id,
    is_name,
    nfc,
    place_of,
    slug,
)
from sim.files.truth.follow import Change, Truth
from sim.files.truth.scene import BEGAN, RETURNED, Scene
from sim.files.verbs.calls import MarkChat, Post, Read, Receipts, Send, Unread
from sim.files.verbs.lookups import Load, Resolve, Stamp
from sim.files.verbs.sessions import Forget, Frame, Join, Rename
from sim.scenario.values import DAY, spelt_out

checks = Catalogue()


def intended(scene: Scene) -> dict[str, object]:
    """The fields of the file that a send or a post is to write."""
    verb, me = scene.verb, scene.me
    fields: dict[str, object] = {"from": nfc(me.name), "kind": me.kind, "account": me.account}
    if type(verb) is Send:
        fields["to"] = "*" if verb.to == "*" else recipients(verb)
        if verb.reply_to is not None:
            fields["replyTo"] = scene.history.id_of(verb.reply_to)
    return fields | {"at": scene.now_ms, "body": spelt_out(verb.body)}


def recipients(verb: Send | Resolve) -> list[str]:
    given = [] if verb.to == "*" else [verb.to] if isinstance(verb.to, str) else verb.to
    return list(dict.fromkeys(map(nfc, given)))


def _grounds(scene: Scene) -> set[str]:
    """Every reason that there is to refuse a call."""
    verb, site = scene.verb, scene.site
    grounds: dict[str, bool] = {}
    if type(verb) in (Send, Resolve):
        holders = [len(site.holders(name)) for name in recipients(verb)]
        grounds["no-recipients"] = verb.to == ()
        grounds["unknown-name"] = 0 in holders
        grounds["ambiguous-name"] = any(count > 1 for count in holders)
    if type(verb) is Send:
        grounds["bad-id"] = verb.reply_to is not None and not is_id(
            scene.history.id_of(verb.reply_to)
        )
    if type(verb) in (Send, Post):
        grounds["disk"] = site.read_only
        grounds["too-large"] = len(orjson.dumps(intended(scene))) > MESSAGE_BYTES
        grounds["clock-behind"] = site.run.peers.would_remove_sends(scene.now_ms)
    elif type(verb) in (Join, Rename, Frame):
        ignored = type(verb) is Frame and f"agent-{verb.agent}" not in site.seats
        grounds["bad-name"] = not ignored and not is_name(nfc(verb.name))
        grounds["unknown-agent"] = type(verb) is Rename and scene.me.key.startswith("caller-")
    elif type(verb) is Forget:
        grounds["unknown-engine"] = verb.other not in site.run.peers.cards
    elif type(verb) in (Receipts, Load, Stamp):
        grounds["bad-id"] = not is_id(scene.target)
        grounds["bad-receipt"] = type(verb) is Stamp and not -scene.now_ms <= verb.at <= DAY
    elif type(verb) is MarkChat:
        grounds["bad-id"] = not all(is_id(scene.history.id_of(label)) for label in verb.ids)
    return {code for code, applies in grounds.items() if applies}


@checks.rule(
    "refusal.grounds",
    "A call is refused exactly when the roster, a limit or the clocks give grounds.",
    on=BEGAN,
)
def grounds(_: Truth, scene: Scene) -> Answer:
    refusal = scene.call.refusal
    if scene.call.crashed or type(scene.verb) in (Read, Unread):
        return None
    wanted = _grounds(scene)
    if refusal in wanted or (refusal is None and not wanted):
        return bool(wanted) or type(scene.verb) in (Send, Post)
    verdict = f"was refused. {scene.call.reason}" if refusal else "was not refused."
    text = f"{scene.who}'s {scene.verb.word} {verdict}"
    return scene.finding(
        text, None, " or ".join(sorted(wanted)) or "no refusal", refusal or "no refusal"
    )


def _mentions(scene: Scene) -> list[str]:
    """What the text of a refusal has to hold."""
    site, refusal = scene.site, scene.call.refusal
    if refusal == "unknown-engine":
        return [quoted(engine) for engine in site.run.peers.cards] or ["none"]
    if refusal not in ("unknown-name", "ambiguous-name"):
        return []
    name = next((each for each in recipients(scene.verb) if len(site.holders(each)) != 1), "")
    if refusal == "ambiguous-name":
        return [quoted(seat.key) for seat in site.holders(name)]
    listed, unlisted = [quoted(each) for each in site.names()[:50]], len(site.names()) - 50
    folded = "".join(name.split()).casefold()
    near = [each for each in site.names() if "".join(each.split()).casefold() == folded]
    ending = f'" and {unlisted} more.' if unlisted > 0 else f"{listed[-1]}."
    return [*listed, ending, *(f"mean {quoted(each)}" for each in near[:1])]


@checks.rule(
    "refusal.explains",
    "A refusal over a name says who is there, or who holds the name, and hints at a near miss.",
    on=[Send, Resolve, Forget],
)
def explains(_: Truth, scene: Scene) -> Answer:
    mentions = _mentions(scene)
    for each in mentions:
        if each not in scene.call.reason:
            return scene.finding(f"The refusal leaves out {each}.", seen=scene.call.reason)
    return bool(mentions)


@checks.rule(
    "refusal.writes-nothing",
    "A refused call writes nothing, beyond the upkeep of a walk.",
    on=BEGAN,
)
def writes_nothing(_: Truth, scene: Scene) -> Answer:
    if scene.call.refusal is None:
        return None
    for op in scene.call.ops:
        # Other rules judge a walk's upkeep, and a device's note that it is not alone.
        if type(op) in (Wrote, Removed) and not scene.walks and place_of(op.path).area != "device":
            return scene.finding(f"{scene.who}'s call was refused, yet changed {quoted(op.path)}.")
    return True


@checks.rule(
    "send.file",
    "A send or a post writes one new file, with the id and the fields that the format gives.",
    on=[(Wrote, "messages"), (Wrote, "chat"), (RETURNED, Send), (RETURNED, Post)],
)
def file(_: Truth, subject: Change | Scene) -> Answer:
    if isinstance(subject, Scene):
        call = subject.call
        ids = [place_of(op.path).id for op in call.ops if type(op) is Wrote]
        if call.refusal or list(filter(None, ids)) == [call.answer]:
            return None
        return subject.finding(
            f"{subject.who} was given an id with no file of its own.", call.answer
        )
    scene, place = subject.scene, subject.place
    if type(scene.verb) is not (Send if place.area == "messages" else Post):
        return scene.finding(f"{quoted(subject.path)} was written by no send or post.", place.id)
    if subject.path in scene.site.replica.files:
        return scene.finding(f"{scene.who} wrote over {scene.name(place.id)}.", place.id)
    head = f"{scene.now_ms:013}-{slug(scene.me.name)}-"
    if place.id[:-6] != head:
        return scene.finding("The id is not the sender's stamp and slug.", place.id, head, place.id)
    fields = fields_of(subject.data)
    return fields == intended(scene) or scene.finding(
        f"{scene.who}'s file does not hold what was sent.", place.id, intended(scene), fields
    )
