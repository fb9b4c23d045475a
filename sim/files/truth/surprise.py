"""Where the name periods and true time disagree about whose a message is, and why."""

from collections.abc import Iterator

import attrs

from sim.files.stored import Mail
from sim.files.truth.scene import Scene
from sim.scenario.values import SECOND

SURPRISE = "the periods and true time disagree"


@attrs.define
class Surprise:
    scene: Scene
    mail: Mail
    listed: bool


def surprises(scene: Scene) -> Iterator[tuple[str, Surprise]]:
    """Each disagreement and its cause, when a reader's `list` first covers the message."""
    weighed = scene.reader.weighed
    for mail in scene.live():
        if mail.id not in weighed:
            weighed.add(mail.id)
            if cause := _cause(scene, mail):
                yield cause, Surprise(scene, mail, scene.is_for_me(mail))


def _cause(scene: Scene, mail: Mail) -> str | None:
    me, site, history = scene.me, scene.site, scene.history
    origin = history.origins.get(mail.id)
    if origin is None or origin.sender.key == me.key:
        return None
    if scene.is_own(mail):
        return "own"
    if not isinstance(mail.to, tuple):
        return None
    tenures = [t for t in history.tenures[me.key] if t.name in mail.to and t.engine == site.name]
    if not tenures:
        return None
    gap_ms = min(max(t.since_ms - origin.at_ms, origin.at_ms - t.until_ms) for t in tenures)
    listed = scene.is_for_me(mail)
    if gap_ms <= SECOND if listed else gap_ms > 0:
        return None
    if me.kind == "person":
        return "inherited" if listed else None
    offsets_ms = [offset_ms for tenure in tenures for offset_ms in tenure.offsets_ms]
    if any(
        abs(each) > max(abs(site.offset_ms), abs(origin.offset_ms)) + SECOND for each in offsets_ms
    ):
        return "misplaced"
    if any(abs(each - origin.offset_ms) > SECOND for each in offsets_ms):
        return "skew"
    return "returned" if listed and me.key in history.returned else None
