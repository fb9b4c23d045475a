"""Whose a message is: `list`, `read` and `sent` against the name periods."""

from math import inf
from operator import attrgetter
from typing import Any

from sim.checks import Answer, Catalogue, Finding
from sim.files.events import Boot, Wrote
from sim.files.explain import addressing, span
from sim.files.stored import RECORD_BYTES, Hold, Mail, Place, file_name, holds_in, is_id, nfc
from sim.files.truth.follow import Change, Truth
from sim.files.truth.scene import RETURNED, Scene
from sim.files.verbs.calls import Chat, List, Names, Read, Unread
from sim.files.verbs.sessions import Frame, Join, Rename

checks = Catalogue()


def explained(scene: Scene, text: str, mail: Mail) -> Finding:
    why = addressing(scene.history, mail, scene.who, scene.site.name, scene.holds)
    return scene.finding(f"{text}\n{why}", mail.id)


def _is_filtered(verb: List) -> bool:
    return verb.unread or (verb.from_, verb.to, verb.since) != (None, None, None)


def _compare(scene: Scene, not_mine: str, mine: str) -> Answer:
    """Both ways, but what a filter leaves out is for `list.filters` to judge."""
    listed = {header.id for header in scene.call.answer}
    belongs = scene.is_own if scene.verb.sent else scene.is_for_me
    filtered = _is_filtered(scene.verb)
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


@checks.rule(
    "list.filters",
    "`list` gives each message that passes its filters once, oldest first.",
    on=List,
)
def filters(_: Truth, scene: Scene) -> Answer:
    verb = scene.verb
    if not scene.answered:
        return None
    seen = [header.id for header in scene.call.answer]
    wanted = sorted(set(seen))
    if _is_filtered(verb):
        wanted = [
            mail.id
            for mail in scene.live()
            if (scene.is_own(mail) if verb.sent else scene.is_for_me(mail))
            and not (verb.unread and (verb.sent or mail.id in scene.reader.read))
            and (verb.from_ is None or nfc(verb.from_) == mail.sender)
            and (verb.to is None or (isinstance(mail.to, tuple) and nfc(verb.to) in mail.to))
        ]
    return same_ids(scene, wanted, seen, f"{scene.who}'s list does not follow its filters.")


def same_ids(scene: Scene, wanted: list[str], seen: list[str], text: str) -> Answer:
    if wanted == seen:
        return bool(wanted or scene.live())
    odd = min(set(wanted) ^ set(seen), default=None)
    named = [f"[{', '.join(map(scene.name, ids))}]" for ids in (wanted, seen)]
    return scene.finding(text, odd, *named)


@checks.rule(
    "message.faithful",
    "Only a well-formed file inside the window is shown, as it was written, with its caution.",
    on=[List, Read, Chat],
)
def faithful(_: Truth, scene: Scene) -> Answer:
    if not scene.answered:
        return None
    answer, kind = scene.call.answer, type(scene.verb)
    shown = answer if kind is List else answer.posts if kind is Chat else [answer.message]
    for each in shown:
        mail = scene.site.replica.find(scene.walks or "messages", each.id, scene.now_ms)
        if mail is None:
            text = f"{scene.who} was shown {scene.name(each.id)}, which is no message there now."
            return scene.finding(text, each.id)
        body = None if kind is List and not scene.verb.with_body else mail.body
        wanted = (*mail[:6], body, mail.reply_to)
        seen = (*_head(each), each.body, each.reply_to)
        if wanted != seen:
            return scene.finding(f"{scene.name(mail.id)} was shown changed.", mail.id, wanted, seen)
    if kind is Read and "message" not in answer.note:
        return scene.finding("The read carries no note.", scene.target)
    if kind is Chat and not ("chat" in answer.warning and all(p.untrusted for p in shown)):
        return scene.finding("The chat was read without its warning.")
    return bool(shown)


_head = attrgetter("id", "sender", "kind", "account", "to", "at_ms")
