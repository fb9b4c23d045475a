"""Presence files, and the roster that they add up to."""

from collections.abc import Iterable

from messages.text import quoted
from sim.checks import Answer, Catalogue
from sim.files.events import Boot, Tick, Wrote
from sim.files.rules.sending import recipients
from sim.files.stored import (
    Seat,
)
from sim.files.truth.follow import Change, Truth
from sim.files.truth.scene import BEGAN, RETURNED, Scene
from sim.files.verbs.lookups import Engines, Resolve, Who
from sim.files.verbs.sessions import Frame, Join, Leave, Rename
from sim.scenario.values import HOUR, MINUTE, time_text

checks = Catalogue()


@checks.rule(
    "roster.published",
    "An engine's presence file lists its participants, with a reading at most an hour old.",
    on=[BEGAN, *((RETURNED, verb) for verb in (Boot, Tick, Join, Rename, Frame, Leave))],
)
def published(_: Truth, scene: Scene) -> Answer:
    site = scene.site
    if site.run.denied_ms is not None and 0 <= scene.now_ms - site.run.denied_ms < MINUTE:
        return None  # It has a minute in which to try again.
    if site.presence_path in scene.unsure or getattr(scene.verb, "arrive_at", None) == 0:
        return None
    card = site.replica.card(site.presence_path)
    if card is None or card.engine != site.name:
        return scene.finding("The engine is running with no presence file of its own.")
    if not 0 <= scene.now_ms - card.clock_ms < HOUR:
        text = f"The clock shows {time_text(scene.now_ms)}, but the presence file says"
        return scene.finding(f"{text} {time_text(card.clock_ms)}.")
    if len(card.seats) == len(site.seats) and all(site.seats.get(s.key) == s for s in card.seats):
        return True
    text = "The presence file does not list who is there."
    return scene.finding(text, None, _listed(site.seats.values()), _listed(card.seats))


def _listed(seats: Iterable[Seat]) -> str:
    return ", ".join(" ".join(map(str, seat)) for seat in sorted(seats))


@checks.rule(
    "roster.quiet",
    "An engine writes only its own presence file, and only hourly unless something changed.",
    on=(Wrote, "presence"),
)
def quiet(_: Truth, change: Change) -> Answer:
    scene, site = change.scene, change.scene.site
    if change.path != site.presence_path:
        return scene.finding(f"{quoted(change.path)} belongs to another engine.")
    old = site.replica.card(change.path)
    fresh = old and old.engine == site.name and 0 <= scene.now_ms - old.clock_ms < HOUR
    if old and fresh and list(old.seats) == sorted(site.seats.values()) and not scene.unsure:
        return scene.finding("The presence file was rewritten with nothing new to say.")
    return True


@checks.rule(
    "roster.names",
    "The roster is the union of the replica's presence files.",
    on=[Who, Engines, Resolve],
)
def names(_: Truth, scene: Scene) -> Answer:
    if not scene.answered:
        return None
    site, verb, answer = scene.site, scene.verb, scene.call.answer
    wanted: object
    seen: object
    if type(verb) is Resolve:
        wanted, seen = "*" if verb.to == "*" else tuple(recipients(verb)), answer
    elif type(verb) is Engines:
        wanted = {
            name: card and card.clock_ms for name, card in sorted(site.run.peers.cards.items())
        }
        seen = {name: presence and presence.clock_ms for name, presence in sorted(answer.items())}
    else:
        holders = {name: site.holders(name) for name in site.names()}
        members = sorted((seat.key, name) for name in holders for seat in holders[name])
        wanted = members, tuple(holders), tuple(name for name in holders if len(holders[name]) > 1)
        seen = sorted((m.key, m.name) for m in answer.members), answer.names, answer.ambiguous
    return wanted == seen or scene.finding(f"{scene.who} saw another roster.", None, wanted, seen)
