"""Removals: each has a second clock behind it, and none that is due is left."""

from typing import get_args

from messages.text import quoted
from sim.checks import Answer, Catalogue
from sim.files.events import Removed, Wrote
from sim.files.stored import Area, fields_of
from sim.files.truth.follow import Change, Truth
from sim.files.truth.replica import WEEK
from sim.files.truth.scene import RETURNED, Scene
from sim.files.verbs.calls import Chat, List, Read, Unread
from sim.files.verbs.sessions import Forget
from sim.scenario.values import HOUR, Duration, time_text

checks = Catalogue()


def _clocks(scene: Scene, message_id: str) -> str:
    cards = scene.site.run.peers.cards
    others = [
        f"{quoted(e)} {time_text(c.clock_ms) if c else 'unreadable'}" for e, c in cards.items()
    ]
    none = "it is alone" if scene.site.alone else "it has no other engine's reading"
    second = f"the others say {', '.join(others)}" if others else none
    return (
        f"{scene.name(message_id)} is stamped {time_text(int(message_id[:13]))}. The engine's clock"
        f" shows {time_text(scene.now_ms)}; {second}."
    )


@checks.rule(
    "retention.one-clock",
    "By true time, one wrong clock among several engines costs nobody else their live mail.",
    on=[(Removed, "messages"), (Removed, "chat")],
)
def one_clock(truth: Truth, change: Change) -> Answer:
    scene, history = change.scene, truth.history
    origin = history.origins.get(change.place.id)
    if origin is None or abs(origin.offset_ms) > HOUR or scene.site.alone:
        return None
    if len(history.wrong_clocks) > 1 or history.forged_presence:
        return None
    age_ms = scene.call.at_ms - origin.at_ms
    if age_ms >= WEEK - 2 * HOUR:  # A clock counts as right up to an hour out, at either end.
        return True
    text = f"{scene.name(change.place.id)} was removed for everyone when {Duration(age_ms)} old."
    return scene.finding(f"{text}\n{_clocks(scene, change.place.id)}", change.place.id)


@checks.rule(
    "retention.guard",
    "Only a walk removes a file, and only one that a second clock also puts outside the window.",
    on=[(Removed, area) for area in get_args(Area)],
)
def guard(_: Truth, change: Change) -> Answer:
    scene, place = change.scene, change.place
    if place.id in scene.doomed.get(place.area, ()):
        return True
    if type(scene.verb) is Forget and (place.area, place.key) == ("presence", scene.verb.other):
        return True
    if not place.id:
        return scene.finding(f"{quoted(change.path)} is not the engine's to remove.")
    what = "" if place.area in ("messages", "chat") else "a receipt for "
    text = f"{scene.who}'s call removed {what}{scene.name(place.id)} without grounds."
    return scene.finding(f"{text}\n{_clocks(scene, place.id)}", place.id)


@checks.rule(
    "retention.swept",
    "A walk removes every file, and every receipt, that the clocks agree is outside the window.",
    on=[(RETURNED, verb) for verb in (List, Read, Unread, Chat)],
)
def swept(_: Truth, scene: Scene) -> Answer:
    replica = scene.site.replica
    for area, ids in scene.doomed.items():
        for each in sorted(ids) if area == "ledger" or not scene.site.read_only else ():
            folders = replica.folders.get(area)
            left = (
                each in folders
                if folders is not None
                else f"agents/{area}/{each}.json" in replica.files
            )
            if left and not scene.is_unsure(each):
                what = "" if folders is None else "the receipts of "
                text = f"{scene.who}'s walk left {what}{scene.name(each)} in place."
                return scene.finding(f"{text}\n{_clocks(scene, each)}", each)
    return any(scene.doomed.values())


@checks.rule(
    "retention.alone",
    "A device notes that it is alone only if it founded the world or forgot the last other engine.",
    on=(Wrote, "device"),
)
def alone(_: Truth, change: Change) -> Answer:
    scene = change.scene
    if not fields_of(change.data).get("alone"):
        return None
    noted = fields_of(scene.site.replica.files.get(change.path)).get("alone")
    return bool(noted) or scene.site.alone or scene.finding("The device took itself to be alone.")
