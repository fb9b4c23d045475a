"""Read marks, the chat, and unread counts."""

from sim.checks import Answer, Catalogue
from sim.files.events import Wrote
from sim.files.rules.listing import same_ids
from sim.files.stored import Mail, fields_of, file_name
from sim.files.truth.follow import Change, Truth
from sim.files.truth.scene import RETURNED, Scene
from sim.files.verbs.calls import Chat, List, MarkChat, Read, Unread, UnreadCount

checks = Catalogue()


def _unread_posts(scene: Scene, posts: list[Mail]) -> list[Mail]:
    marked = scene.reader.chat
    return [p for p in posts if p.id not in marked and not scene.is_own(p) and scene.site.shows(p)]


@checks.rule(
    "marks.read",
    "A message shows as read exactly when the reader last read it, or sent it.",
    on=List,
)
def read(_: Truth, scene: Scene) -> Answer:
    marked = scene.reader.read
    for header in scene.call.answer or ():
        if header.read != (scene.verb.sent or header.id in marked):
            state = "read" if header.read else "unread"
            return scene.finding(
                f"{scene.name(header.id)} shows as {state} to {scene.who}.", header.id
            )
    return bool(scene.call.answer)


@checks.rule(
    "marks.saved",
    "A reader's file is written when a mark moves, less the marks that have expired.",
    on=[(RETURNED, verb) for verb in (List, Read, Unread, Chat, MarkChat)],
)
def saved(_: Truth, scene: Scene) -> Answer:
    if not scene.saves:
        return None
    reader = scene.reader
    found = fields_of(
        scene.site.replica.files.get(f"local/agents/readers/{file_name(scene.me.key)}")
    )
    wanted = (sorted(reader.read), sorted(reader.chat), reader.saved_read_ms)
    seen = (sorted(found.get("read", ())), sorted(found.get("chat", ())), found.get("lastRead"))
    if wanted == seen:
        return True
    told = [
        f"read {list(map(scene.name, read))}, chat {list(map(scene.name, chat))}, last read {last}"
        for read, chat, last in (wanted, seen)
    ]
    return scene.finding(f"{scene.who}'s file does not hold its marks.", None, *told)


@checks.rule(
    "marks.throttle",
    "When no mark moves, a reader's file is written at most once a minute, and only by a read.",
    on=(Wrote, "readers"),
)
def throttle(_: Truth, change: Change) -> Answer:
    scene = change.scene
    if scene.call.crashed:
        return None
    writes = sum(type(op) is Wrote and op.path == change.path for op in scene.call.ops)
    needed = scene.saves if change.place.key == scene.touched else 0
    return writes <= needed or scene.finding(f"{scene.who}'s file was written with no need.")


@checks.rule(
    "chat.visible",
    "The chat gives the posts that the setting lets through: others' unread ones, or all since.",
    on=Chat,
)
def visible(_: Truth, scene: Scene) -> Answer:
    if not scene.answered:
        return None
    if scene.since_ms is None:
        posts = _unread_posts(scene, scene.live())
    else:
        posts = [post for post in scene.live() if scene.site.shows(post)]
    seen = [post.id for post in scene.call.answer.posts]
    return same_ids(scene, [post.id for post in posts], seen, f"{scene.who} got the wrong posts.")


@checks.rule(
    "unread.count",
    "The unread count is the unread mail from others plus their visible unread posts.",
    on=UnreadCount,
)
def count(_: Truth, scene: Scene) -> Answer:
    if not scene.answered:
        return None
    mail = [m for m in scene.live() if m.id not in scene.reader.read and scene.is_for_me(m)]
    mail += _unread_posts(scene, scene.site.replica.live("chat", scene.now_ms))
    wanted = f"{len(mail)} ({', '.join(scene.name(each.id) for each in mail[:20])})"
    return scene.call.answer == len(mail) or scene.finding(
        f"{scene.who}'s unread count is wrong.", None, wanted, scene.call.answer
    )
