"""The faults that really fired, and the rare situations that a run reached.

A rule that holds over runs which never got near its edge proves little, so these are counted.
"""

from sim.checks import Answer, Catalogue
from sim.files.events import Boot, Denied, Jumped, Removed, Stopped, Touched, Wrote
from sim.files.stored import MESSAGE_BYTES, RECEIPT_BYTES, RECORD_BYTES, place_of
from sim.files.truth.follow import Change, Landing, Truth
from sim.files.truth.replica import RECEIPTS_READ, WEEK, before, receipt_path
from sim.files.truth.scene import CRASHED, LANDING, RETURNED, Scene
from sim.files.verbs.calls import Chat, List, Read, Receipts, Send
from sim.files.verbs.sessions import Forget, Frame, Join, Rename
from sim.kernel.traffic import Landed, Lost, Stalled
from sim.scenario.values import DAY, MINUTE, SECOND

checks = Catalogue()
fault, situation = checks.fault, checks.situation


@fault("link.loss", "A transfer was lost.", on=Lost)
def loss(_: Truth, lost: Lost) -> Answer:
    return not lost.cut


@fault("link.cut-in-flight", "A route was cut with a file on its way.", on=Lost)
def cut_in_flight(_: Truth, lost: Lost) -> Answer:
    return lost.cut


@fault("link.partition", "A partition or a one-way cut kept a file from a replica.", on=Stalled)
def partition(_: Truth, stalled: Stalled) -> Answer:
    return not stalled.held


@fault("link.hold", "One file was held back from a replica.", on=Stalled)
def hold(_: Truth, stalled: Stalled) -> Answer:
    return stalled.held


@fault("link.delay", "A file took over a second to arrive.", on=(Landed, "whole"))
def delay(_: Truth, landed: Landed) -> Answer:
    return landed.at_ms - landed.sent_ms > SECOND


@fault("link.reorder", "A message landed after one with a later stamp.", on=LANDING)
def reorder(_: Truth, landing: Landing) -> Answer:
    ids = landing.scene.site.replica.ids["chat" if landing.mail.to is None else "messages"]
    return int(ids[-1][:13]) > landing.mail.stamp_ms


def _always(_: Truth, __: object) -> Answer:
    return True


fault("link.duplicate", "A file landed a second time.", on=(Landed, "again"))(_always)
fault("link.torn", "A file landed empty or half-written.", on=(Landed, "torn"))(_always)
fault("link.copy", "A conflict or temporary copy appeared.", on=(Landed, "copy"))(_always)
fault("link.restore", "A removed file came back.", on=(Landed, "restored"))(_always)
fault("link.in-call", "A file landed in the middle of a call.", on=(Landed, "in call"))(_always)
fault("link.gap", "A file was absent while it was replaced.", on=(Landed, "gap"))(_always)
fault("link.upset", "The earlier of two colliding writes won.", on=(Landed, "upset"))(_always)
fault("disk.read-only", "A read-only disk refused a write.", on=Denied)(_always)
fault("engine.crash", "An engine run was ended.", on=Stopped)(_always)
fault("engine.crash-in-call", "A crash fell inside a call.", on=CRASHED)(_always)
fault("clock.jump", "A wall clock was stepped.", on=Jumped)(_always)


@fault("clock.skew", "A message was sent on a clock that is not true.", on=Send)
def skew(_: Truth, scene: Scene) -> Answer:
    return scene.site.offset_ms != 0


@fault("file.planted", "A synced file was written by hand.", on=Touched)
def planted(_: Truth, touched: Touched) -> Answer:
    return touched.data is not None and not touched.path.startswith("local/")


@fault("file.deleted", "A synced file was removed by hand.", on=Touched)
def deleted(_: Truth, touched: Touched) -> Answer:
    return touched.data is None


@fault("file.damaged", "A reader's local record was damaged.", on=Touched)
def damaged(_: Truth, touched: Touched) -> Answer:
    return touched.path.startswith("local/")


@situation(
    "receipt-overtakes-message", "A receipt arrived before its message.", on=(Landed, "whole")
)
def overtakes(truth: Truth, landed: Landed) -> Answer:
    place, run = place_of(landed.path), truth.sites[landed.replica].run
    return place.area == "receipts" and bool(landed.data) and place.id not in run.landed


@situation(
    "receipt-collision", "A stamp lost to another write was put back.", on=(Wrote, "receipts")
)
def collision(_: Truth, change: Change) -> Answer:
    return not change.scene.claimed and change.scene.site.replica.stub(change.path) is not None


@situation(
    "read-on-two-devices", "One person read one message on two devices.", on=(RETURNED, Read)
)
def two_devices(truth: Truth, scene: Scene) -> Answer:
    claims = (site.claims.get(scene.target, ()) for site in truth.sites.values())
    return bool(scene.claimed) and sum(scene.me.key in each for each in claims) > 1


@situation("crash-before-mark", "A crash fell between a receipt and its read mark.", on=CRASHED)
def crash_before_mark(_: Truth, scene: Scene) -> Answer:
    writes = [op.path for op in scene.call.ops if type(op) is Wrote]
    return type(scene.verb) is Read and writes[-1:] == [receipt_path(scene.target, scene.me.key)]


@situation("crash-in-rename", "A crash fell between the writes of a rename.", on=CRASHED)
def crash_in_rename(_: Truth, scene: Scene) -> Answer:
    return type(scene.verb) in (Rename, Frame) and any(type(op) is Wrote for op in scene.call.ops)


def _gaps_ms(scene: Scene) -> list[float]:
    """How far outside the caller's periods the mail to their names is stamped."""
    return [
        max(hold.since_ms - mail.stamp_ms, mail.stamp_ms - hold.until_ms)
        for mail in scene.live()[-8:]
        if isinstance(mail.to, tuple)
        for hold in scene.holds[-4:]
        if hold.name in mail.to
    ]


@situation("send-near-handover", "Mail was a reader's by the one-second reach alone.", on=List)
def near_handover(_: Truth, scene: Scene) -> Answer:
    return any(0 < gap_ms <= SECOND for gap_ms in _gaps_ms(scene))


@situation("reach-edge", "Mail was stamped exactly a second outside a period.", on=List)
def reach_edge(_: Truth, scene: Scene) -> Answer:
    return SECOND in _gaps_ms(scene)


@situation(
    "found-under-new-name", "A reader turned up under an unrecorded name.", on=(Wrote, "names")
)
def found_under_new_name(_: Truth, change: Change) -> Answer:
    return change.scene.walks is not None


@situation("agent-returns", "An agent came back after leaving.", on=(RETURNED, Join))
def returns(truth: Truth, scene: Scene) -> Answer:
    return scene.touched in truth.history.returned


@situation("name-record-full", "A name record came within a period of 64 KB.", on=(Wrote, "names"))
def record_full(_: Truth, change: Change) -> Answer:
    return len(change.data or b"") > RECORD_BYTES - 330


@situation("ambiguous-name", "A send was refused for a name with two holders.", on=Send)
def ambiguous(_: Truth, scene: Scene) -> Answer:
    return scene.call.refusal == "ambiguous-name"


@situation("clock-behind", "A send was refused for a clock a week behind.", on=Send)
def clock_behind(_: Truth, scene: Scene) -> Answer:
    return scene.call.refusal == "clock-behind"


@situation("size-edge", "A message of exactly 64 KB was sent.", on=(Wrote, "messages"))
def size_edge(_: Truth, change: Change) -> Answer:
    return len(change.data or b"") == MESSAGE_BYTES


@situation("receipt-size-edge", "A receipt of exactly 1 KB was shown.", on=(RETURNED, Receipts))
def receipt_size_edge(_: Truth, scene: Scene) -> Answer:
    paths = (receipt_path(scene.target, receipt.key) for receipt in scene.call.answer or ())
    return any(len(scene.site.replica.files.get(path, b"")) == RECEIPT_BYTES for path in paths)


@situation("receipts-cap", "A message had more receipts than are read.", on=Receipts)
def receipts_cap(_: Truth, scene: Scene) -> Answer:
    return len(scene.site.replica.folders["receipts"].get(scene.target, ())) > RECEIPTS_READ


@situation("age-edge", "A walk met a message exactly seven days old.", on=[List, Chat])
def age_edge(_: Truth, scene: Scene) -> Answer:
    return bool(scene.live()) and scene.now_ms - scene.live()[0].stamp_ms == WEEK


@situation("future-edge", "A walk met a message exactly a day ahead.", on=[List, Chat])
def future_edge(_: Truth, scene: Scene) -> Answer:
    return bool(scene.live()) and scene.live()[-1].stamp_ms - scene.now_ms == DAY


@situation(
    "throttle-edge", "A read came exactly a minute after the saved one.", on=(Wrote, "readers")
)
def throttle_edge(_: Truth, change: Change) -> Answer:
    scene = change.scene
    return b'"lastRead":%d' % (scene.now_ms - MINUTE) in scene.site.replica.files.get(
        change.path, b""
    )


@situation("removal-withheld", "A walk hid a file that no second clock let it remove.", on=List)
def withheld(_: Truth, scene: Scene) -> Answer:
    ids = scene.site.replica.ids["messages"]
    return bool(ids) and before(ids, scene.now_ms - WEEK) > len(scene.doomed["messages"])


@situation(
    "ahead-removed", "The clocks agreed to remove a file from the future.", on=(Removed, "messages")
)
def ahead_removed(_: Truth, change: Change) -> Answer:
    return int(change.place.id[:13]) > change.scene.now_ms and not change.scene.site.alone


@situation(
    "alone-again", "Forgetting the last other engine left a device alone.", on=(RETURNED, Forget)
)
def alone_again(_: Truth, scene: Scene) -> Answer:
    return scene.answered and scene.site.alone


@situation("clock-admits", "A hidden arrival was admitted as time passed.", on=LANDING)
def admits(_: Truth, landing: Landing) -> Answer:
    return landing.waited and bool(landing.audience)


@situation(
    "announced-file-restored", "A message came back after its notice.", on=(Landed, "restored")
)
def restored(truth: Truth, landed: Landed) -> Answer:
    site, place = truth.sites[landed.replica], place_of(landed.path)
    return place.area == "messages" and place.id in site.claims


@situation("torn-then-whole", "A message was seen half-written, then whole.", on=(Landed, "whole"))
def torn_then_whole(truth: Truth, landed: Landed) -> Answer:
    site = truth.sites[landed.replica]
    old = site.replica.files.get(landed.path)
    seen = (
        old is not None
        and landed.path in site.run.loaded
        and place_of(landed.path).area == "messages"
    )
    return seen and len(old or b"") < len(landed.data or b"")


@situation("restart-with-mail", "A run began with messages that came while it was down.", on=Boot)
def restart_with_mail(_: Truth, scene: Scene) -> Answer:
    return bool(scene.site.missed)


@situation("post-hidden", "The chat setting hid a post.", on=Chat)
def post_hidden(_: Truth, scene: Scene) -> Answer:
    return not scene.site.shows_agents and not all(map(scene.site.shows, scene.live()))


@situation("late-post", "A post was read after one with a later stamp.", on=Chat)
def late_post(_: Truth, scene: Scene) -> Answer:
    posts, marked = scene.call.answer.posts if scene.answered else [], scene.reader.chat
    return bool(posts and marked) and posts[0].id not in marked and posts[0].id < max(marked)
