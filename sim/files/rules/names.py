"""Whose a message is: `list`, `read` and `sent` against the name periods."""

from math import inf
from typing import Any

from messages.text import quoted
from sim.checks import Answer, Catalogue, Finding
from sim.files.events import Boot, Wrote
from sim.files.explain import addressing, span
from sim.files.stored import (
    RECORD_BYTES,
    Hold,
    Mail,
    Place,
    file_name,
    holds_in,
    is_id,
    nfc,
)
from sim.files.truth.follow import Change, Truth
from sim.files.truth.reader import reaches
from sim.files.truth.scene import RETURNED, Scene
from sim.files.verbs.calls import Chat, List, Read, Unread
from sim.files.verbs.lookups import Held, Names
from sim.files.verbs.sessions import Frame, Join, Rename
from sim.scenario.values import time_text

checks = Catalogue()


def explained(scene: Scene, text: str, mail: Mail) -> Finding:
    why = addressing(scene.history, mail, scene.who, scene.site.name, scene.holds)
    return scene.finding(f"{text}\n{why}", mail.id)


def _compare(scene: Scene, not_mine: str, mine: str) -> Answer:
    """Both ways, but what a filter leaves out is for `list.filters` to judge."""
    listed = {header.id for header in scene.call.answer}
    belongs = scene.is_own if scene.verb.sent else scene.is_for_me
    filtered = scene.verb.is_filtered()
    for mail in scene.live():
        if mail.id in listed:
            if not belongs(mail):
                return explained(
                    scene, f"{scene.who} listed {scene.name(mail.id)}{not_mine}.", mail
                )
        elif not filtered and belongs(mail):
            return explained(scene, f"{scene.who} did not list {scene.name(mail.id)}{mine}.", mail)
    return bool(scene.live())


@checks.rule(
    "rename.reach",
    "A reader lists exactly the mail that others sent to a name it held, give or take a second.",
    on=List,
)
def reach(_: Truth, scene: Scene) -> Answer:
    if scene.verb.sent or not scene.answered:
        return None
    return _compare(scene, ", which was not another's message to it", ", which was addressed to it")


@checks.rule(
    "rename.sent",
    "Under `sent` a reader lists exactly what bears its kind, its account and a name it then held.",
    on=List,
)
def sent(_: Truth, scene: Scene) -> Answer:
    if not scene.verb.sent or not scene.answered:
        return None
    return _compare(scene, " as sent, which was not its own", " as sent, which was its own")


@checks.rule(
    "rename.read",
    "`read` and `unread` accept exactly the messages that `list` and `sent` allow them.",
    on=[Read, Unread],
)
def read(_: Truth, scene: Scene) -> Answer:
    if scene.call.crashed:
        return None
    mail = scene.site.replica.find("messages", scene.target, scene.now_ms)
    wanted: str | None
    if mail is None:
        wanted = "no-such-message" if is_id(scene.target) else "bad-id"
    elif scene.is_own(mail):
        wanted = "own-message" if type(scene.verb) is Unread else None
    else:
        wanted = None if scene.is_for_me(mail) else "not-yours"
    if scene.call.refusal == wanted:
        return True
    text = f"{scene.who}'s {scene.verb.word} of {scene.name(scene.target)} had the wrong outcome."
    text = explained(scene, text, mail).text if mail else text
    outcomes = [code or "no refusal" for code in (wanted, scene.call.refusal)]
    return scene.finding(text, scene.target, *outcomes)


@checks.rule(
    "rename.record",
    "A name record holds the reader's periods, less those that no message can need, within 64 KB.",
    on=[
        Names,
        (Wrote, "names"),
        *((RETURNED, verb) for verb in (Boot, Join, Rename, Frame, List, Read, Unread, Chat)),
    ],
)
def record(_: Truth, subject: Change | Scene) -> Answer:
    if isinstance(subject, Change):
        scene, key = subject.scene, subject.place.key
        if len(subject.data or b"") > RECORD_BYTES:
            return scene.finding("The name record was written past 64 KB.")
        return key == scene.touched or scene.finding(
            "This call is not one that writes that record."
        )
    scene = subject
    if type(scene.verb) is Names and scene.answered:
        wanted, seen = scene.holds, [_hold(period) for period in scene.call.answer]
    elif scene.touched:
        data = scene.site.replica.files.get(f"local/agents/names/{file_name(scene.touched)}", b"")
        wanted = scene.site.readers[scene.touched].holds
        seen = scene.site.replica.decode(_holds, _RECORD, data)
    else:
        return None
    if wanted == seen:
        return True
    return scene.finding(f"{scene.who}'s name periods are wrong.", None, _told(wanted), _told(seen))


_RECORD = Place("names")


def _holds(_: Place, data: bytes) -> list[Hold]:
    return holds_in(data)


def _hold(period: Any) -> Hold:
    since_ms = -inf if period.since_ms is None else period.since_ms
    return Hold(period.name, since_ms, inf if period.until_ms is None else period.until_ms)


def _told(holds: list[Hold]) -> str:
    return "; ".join(f"{hold.name} {span(hold)}" for hold in holds[-4:]) or "none"


@checks.rule("rename.held", "`held_at` agrees with the stored periods and their reach.", on=Held)
def held(_: Truth, scene: Scene) -> Answer:
    name, stamp_ms = nfc(scene.verb.name), scene.now_ms + scene.verb.at
    wanted = reaches(Mail("", "", "", None, (name,), 0, "", None, stamp_ms), scene.reader.holds)
    text = f"Whether {scene.who} held {quoted(name)} at {time_text(stamp_ms)} is answered wrongly."
    return scene.call.answer == wanted or scene.finding(text, None, wanted, scene.call.answer)
