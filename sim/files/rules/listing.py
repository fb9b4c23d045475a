"""What is shown: the filters of `list`, and messages as they were written."""

from operator import attrgetter

from sim.checks import Answer, Catalogue
from sim.files.stored import MESSAGE_BYTES, nfc
from sim.files.truth.follow import Truth
from sim.files.truth.replica import in_window
from sim.files.truth.scene import Scene
from sim.files.verbs.calls import Chat, List, Read
from sim.files.verbs.lookups import Load

checks = Catalogue()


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
    if verb.is_filtered():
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


@checks.rule("message.load", "`load_message` gives a file's message, or says why not.", on=Load)
def load(_: Truth, scene: Scene) -> Answer:
    if not scene.answered:
        return None
    replica, folder, answer = scene.site.replica, scene.verb.folder, scene.call.answer
    data = replica.files.get(f"agents/{folder}/{scene.target}.json")
    wanted: object
    if mail := replica.find(folder, scene.target, scene.now_ms):
        wanted = mail[:8]
    elif data is None or not in_window(scene.target, scene.now_ms):
        wanted = "unreadable"
    else:
        wanted = "too_large" if len(data) > MESSAGE_BYTES else "malformed"
    seen = answer if isinstance(answer, str) else (*_head(answer), answer.body, answer.reply_to)
    text = f"Loading {scene.name(scene.target)} gave the wrong answer."
    return wanted == seen or scene.finding(text, scene.target, wanted, seen)


_head = attrgetter("id", "sender", "kind", "account", "to", "at_ms")
