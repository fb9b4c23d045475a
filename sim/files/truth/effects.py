"""What each call that is not refused must do to a device's participants and readers."""

from collections.abc import Callable
from typing import Any

from sim.files.events import Boot, Collect
from sim.files.stored import Seat, nfc
from sim.files.truth.scene import Scene
from sim.files.verbs.calls import Chat, MarkChat, Read, Unread
from sim.files.verbs.lookups import Stamp
from sim.files.verbs.sessions import Forget, Frame, Join, Leave, Rename, Setting, Watch


def save_marks(scene: Scene) -> None:
    scene.saves += 1
    scene.reader.save(scene.site.horizon_ms())


def _seat(scene: Scene, seat: Seat) -> None:
    site, reader = scene.site, scene.site.readers[seat.key]
    scene.touched = seat.key
    before = site.seats.get(seat.key)
    if before and before.kind == "person" and before.name != seat.name:
        reader.turn_up(before, scene.now_ms, site.horizon_ms())
    if not reader.holds:
        reader.holds = reader.found_under(seat, scene.now_ms)
    site.seats[seat.key] = seat
    scene.history.take_name(site.name, seat.key, seat.name, scene.call.at_ms, site.offset_ms)


def _rename_agent(scene: Scene, handle: str, name: str) -> Seat | None:
    site = scene.site
    seat = site.seats.get(f"agent-{handle}")
    if seat and seat.name != name:
        site.readers[seat.key].rename(seat, name, scene.now_ms, site.horizon_ms())
    return seat and seat._replace(name=name)


def _join(scene: Scene) -> None:
    verb, site = scene.verb, scene.site
    resumed = _rename_agent(scene, verb.agent, nfc(verb.name))
    account = site.person.account if verb.account is None else nfc(verb.account)
    since_ms = resumed.since_ms if resumed else scene.now_ms
    _seat(scene, Seat(f"agent-{verb.agent}", nfc(verb.name), "agent", account, since_ms))
    site.run.owed.setdefault(f"agent-{verb.agent}", [])


def _rename(scene: Scene) -> None:
    handle = scene.verb.agent if type(scene.verb) is Frame else scene.call.handle
    if handle is None:
        scene.site.person = scene.site.person._replace(name=nfc(scene.verb.name))
        _seat(scene, scene.site.person)
    elif seat := _rename_agent(scene, handle, nfc(scene.verb.name)):
        _seat(scene, seat)


def _leave(scene: Scene) -> None:
    site, key = scene.site, f"agent-{scene.verb.agent}"
    site.seats.pop(key, None)
    site.run.owed.pop(key, None)
    scene.history.take_name(site.name, key, None, scene.call.at_ms, site.offset_ms)


def _collect(scene: Scene) -> None:
    run = scene.site.run
    run.handed.update((scene.me.key, notice.id) for notice in scene.call.answer or ())
    run.owed.get(scene.me.key, []).clear()


def _read(scene: Scene) -> None:
    mail = scene.site.replica.find("messages", scene.target, scene.now_ms)
    if mail and scene.is_for_me(mail):
        scene.site.claim(mail.id, scene.me, "read", scene.now_ms)
        scene.claimed.append((mail.id, scene.me.key))
        _mark(scene, scene.reader.read, [mail.id])


def _stamp(scene: Scene) -> None:
    scene.site.claim(scene.target, scene.me, scene.verb.field, scene.now_ms + scene.verb.at)
    scene.claimed.append((scene.target, scene.me.key))


def _watch(scene: Scene) -> None:
    scene.site.run.owed.setdefault(scene.site.person.key, [])


def _unread(scene: Scene) -> None:
    if scene.target in scene.reader.read:
        scene.reader.read.remove(scene.target)
        save_marks(scene)


def _mark(scene: Scene, marks: set[str], ids: list[str]) -> None:
    scene.touched = scene.me.key
    if not marks.issuperset(ids):
        marks.update(ids)
        save_marks(scene)


def _chat(scene: Scene) -> None:
    posts = scene.call.answer.posts if scene.call.answer else ()
    _mark(scene, scene.reader.chat, [post.id for post in posts])


def _forget(scene: Scene) -> None:
    peers = scene.site.run.peers
    peers.hear(scene.verb.other, False, None)
    scene.site.alone = not peers.cards


EFFECTS: dict[Any, Callable[[Scene], None]] = {
    Boot: lambda scene: _seat(scene, scene.site.person),
    Join: _join,
    Rename: _rename,
    Frame: _rename,
    Leave: _leave,
    Collect: _collect,
    Read: _read,
    Unread: _unread,
    Stamp: _stamp,
    Watch: _watch,
    Chat: _chat,
    MarkChat: lambda s: _mark(s, s.reader.chat, [s.history.id_of(label) for label in s.verb.ids]),
    Setting: lambda scene: setattr(scene.site, "shows_agents", scene.verb.show),
    Forget: _forget,
}
