"""The disk: what syncs, what enters history, and how much is read."""

from messages.text import printable, quoted
from sim.checks import Answer, Catalogue, Finding
from sim.files.events import Loaded, Staged, Warned, Wrote
from sim.files.stored import IGNORE_PATH, MESSAGE_BYTES, RECEIPT_BYTES, place_of
from sim.files.truth.follow import Change, Truth
from sim.files.truth.replica import in_window
from sim.files.truth.scene import END, RETURNED, Scene
from sim.files.verbs.calls import Chat, List

checks = Catalogue()

_SYNCED = ("messages", "chat", "receipts", "presence")


@checks.rule(
    "local.private",
    "Reader state and settings are written under `local/`, which never syncs, and nowhere else.",
    on=[(Wrote, area) for area in ("stray", "names", "readers", "settings", "device", "ledger")],
)
def private(_: Truth, change: Change) -> Answer:
    return change.place.area != "stray" or change.scene.finding(
        f"{quoted(change.path)} is none of the protocol's files."
    )


@checks.rule(
    "history.ignore-first",
    "`.zmignore` is in place, with all that it held before, when any synced file is written.",
    on=[(Wrote, area) for area in (*_SYNCED, "ignore")],
)
def ignore_first(_: Truth, change: Change) -> Answer:
    scene = change.scene
    patterns = scene.site.replica.files.get(IGNORE_PATH, b"").split()
    if IGNORE_PATH in scene.unsure:
        return None
    if change.place.area == "ignore":
        needed = patterns[-1:] != [b"*"] and (change.data or b"").split() == [*patterns, b"*"]
        return needed or scene.finding("`.zmignore` was written with no need, or lost a line.")
    return b"*" in patterns or scene.finding(
        f"{quoted(change.path)} was written where staging would take it."
    )


@checks.rule(
    "history.clean",
    "The world's history gets `.zmignore`, and no message, receipt or presence file.",
    on=Staged,
)
def clean(truth: Truth, staged: Staged) -> Answer:
    if truth.history.ignore_spoilt or not truth.sites[staged.engine].replica.files:
        return None
    for path in staged.paths:
        if place_of(path).area in _SYNCED:
            return Finding(f"{quoted(path)} entered the world's history.", staged.engine)
    return IGNORE_PATH in staged.paths


@checks.rule("converge.replicas", "Once healed, all replicas hold the same synced files.", on=END)
def replicas(truth: Truth, _: None) -> Answer:
    first, *rest = (
        (name, {p: data for p, data in site.replica.files.items() if not p.startswith("local/")})
        for name, site in truth.sites.items()
    )
    for name, files in rest:
        if files != first[1]:
            path = min(path for path, _ in files.items() ^ first[1].items())
            return Finding(
                f"{printable(name)} and {printable(first[0])} differ on {quoted(path)}.", name
            )
    return bool(rest)


@checks.rule(
    "cache.once",
    "A run reads a message or a receipt once, until that file is written again.",
    on=Loaded,
)
def once(_: Truth, subject: tuple[Scene, Loaded]) -> Answer:
    scene, loaded = subject
    again = loaded.path in scene.site.run.loaded and loaded.path in scene.site.replica.files
    return not again or scene.finding(f"{quoted(loaded.path)} was read again, unchanged.")


@checks.rule("cache.bounded", "A file past its size limit is never loaded.", on=Loaded)
def bounded(_: Truth, subject: tuple[Scene, Loaded]) -> Answer:
    scene, loaded = subject
    limit = RECEIPT_BYTES if loaded.path.startswith("agents/receipts/") else MESSAGE_BYTES
    if loaded.size_bytes > limit:
        return scene.finding(
            f"All {loaded.size_bytes:,} bytes of {quoted(loaded.path)} were loaded."
        )
    return len(scene.site.replica.files.get(loaded.path, b"")) > limit


@checks.rule(
    "oversize.warning",
    "A message file past 64 KB draws one warning in a run, and no other file draws any.",
    on=[Warned, (RETURNED, List), (RETURNED, Chat)],
)
def warning(_: Truth, subject: tuple[Scene, Warned] | Scene) -> Answer:
    if isinstance(subject, tuple):
        scene, warned = subject
        due = warned.path in scene.site.run.oversize and warned.path not in scene.site.run.warned
        return due or scene.finding(f"A warning about {quoted(warned.path)} was not due.")
    run = subject.site.run
    for path in sorted(run.oversize - run.warned) if run.oversize else ():
        place = place_of(path)
        if place.area == subject.walks and in_window(place.id, subject.now_ms):
            return subject.finding(f"{subject.name(place.id)} was skipped in silence.", place.id)
    return None
