"""Notices: who is told of what, and how often."""

import unicodedata

from sim.checks import Answer, Catalogue
from sim.files.events import Collect
from sim.files.explain import addressing
from sim.files.stored import Mail
from sim.files.truth.follow import Landing, Truth
from sim.files.truth.scene import LANDING, Scene
from sim.scenario.values import DAY, Duration

checks = Catalogue()


def _handed(scene: Scene) -> list[str]:
    return [notice.id for notice in scene.call.answer or ()]


def _owed(scene: Scene) -> list[Mail]:
    return scene.site.run.owed.get(scene.me.key, [])


def _why(scene: Scene, mail: Mail | None) -> str:
    if mail is None:
        return "It is no message on that replica."
    holds = scene.reader.found_under(scene.me, scene.now_ms)
    return addressing(scene.history, mail, scene.who, scene.site.name, holds)


@checks.rule(
    "announce.once", "An agent is told of an id at most once in an engine run.", on=Collect
)
def once(_: Truth, scene: Scene) -> Answer:
    if not scene.call.answer:
        return None
    seen: set[str] = set()
    for each in _handed(scene):
        if each in seen or (scene.me.key, each) in scene.site.run.handed:
            return scene.finding(f"{scene.who} was told of {scene.name(each)} again.", each)
        seen.add(each)
    return True


@checks.rule("announce.baseline", "What a run finds when it starts is not announced.", on=Collect)
def baseline(_: Truth, scene: Scene) -> Answer:
    found = scene.site.run.baseline
    for each in _handed(scene) if found else ():
        if each in found:
            text = (
                f"{scene.who} was told of {scene.name(each)}, which was there when the run began."
            )
            return scene.finding(text, each)
    return bool(found)


@checks.rule(
    "announce.audience",
    "A notice goes only to an agent that the message was for when it landed.",
    on=Collect,
)
def audience(_: Truth, scene: Scene) -> Answer:
    if not scene.call.answer:
        return None
    run, held = scene.site.run, scene.site.replica.mail
    owed = {mail.id for mail in _owed(scene)}
    for each in _handed(scene):
        if not (each in owed or each in run.baseline or (scene.me.key, each) in run.handed):
            why = _why(scene, held["messages"].get(each) or held["chat"].get(each))
            text = f"{scene.who} was told of {scene.name(each)}, which was not owed to it."
            return scene.finding(f"{text}\n{why}", each)
    return True


@checks.rule(
    "announce.complete",
    "An agent's next tool call carries a notice of everything that has landed for it.",
    on=Collect,
)
def complete(_: Truth, scene: Scene) -> Answer:
    if scene.call.crashed or not _owed(scene):
        return None
    handed = set(_handed(scene))
    for mail in _owed(scene):
        if mail.id not in handed:
            text = f"{scene.who} was not told of {scene.name(mail.id)}."
            return scene.finding(f"{text}\n{_why(scene, mail)}", mail.id)
    return True


@checks.rule(
    "announce.prompt",
    "A file that was too far ahead is announced at the moment when the clock admits it.",
    on=LANDING,
)
def prompt(_: Truth, landing: Landing) -> Answer:
    scene, mail = landing.scene, landing.mail
    if not landing.waited:
        return None
    late_ms = scene.now_ms - (mail.stamp_ms - DAY)
    text = f"The engine woke for {scene.name(mail.id)} {Duration(late_ms)} late."
    return late_ms <= 1 or scene.finding(text, mail.id)  # A fast clock can skip one reading.


@checks.rule(
    "announce.note",
    "A notice is one bounded line with the id, the sender, the first line and the right caution.",
    on=Collect,
)
def note(_: Truth, scene: Scene) -> Answer:
    if not scene.call.answer:
        return None
    owed = {mail.id: mail for mail in _owed(scene)}
    for notice in scene.call.answer:
        if (mail := owed.get(notice.id)) is None:
            continue
        first_line = mail.body[:300].replace("\r", "\n").split("\n")[0]
        text, chat = str(notice), mail.to is None
        if not (
            notice.sender == _tamed(mail.sender)
            and notice.first_line == _tamed(first_line)
            and ("chat" if chat else "message") in notice.note
            and text.startswith("Chat post" if chat else "Message")
            and len(text.splitlines()) == 1
            and text.count('"') == 4
            and mail.id in text
            and notice.note in text
        ):
            return scene.finding(
                f"The notice of {scene.name(mail.id)} is wrong.", mail.id, seen=text
            )
    return True


def _tamed(text: str) -> str:
    """As a notice must show it: escapes spelt as in Python, and 200 characters at most."""

    def is_plain(c: str) -> bool:
        kind = unicodedata.category(c)
        return c in "\u200c\u200d" or kind == "Zs" or kind[0] not in "CZ"

    spelt = "".join(c if is_plain(c) else c.encode("unicode_escape").decode() for c in text[:201])
    return spelt if len(spelt) <= 200 else spelt[:199] + "\N{HORIZONTAL ELLIPSIS}"
