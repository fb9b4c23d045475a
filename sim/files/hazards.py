"""What the specification allows, and people do not expect. Each is judged against true time."""

from messages.text import printable, quoted
from sim.checks import Answer, Catalogue, Finding
from sim.files.events import Stopped, Wrote
from sim.files.explain import clock_text
from sim.files.rules.names import explained
from sim.files.stored import Mail, nfc
from sim.files.truth.follow import Change, Truth
from sim.files.truth.replica import WEEK, before, in_window
from sim.files.truth.scene import RETURNED, Scene
from sim.files.truth.surprise import SURPRISE, Surprise
from sim.files.verbs.calls import Chat, List, Send
from sim.files.verbs.sessions import Join
from sim.scenario.values import DAY, time_text

checks = Catalogue()


def _surprised(_: Truth, surprise: Surprise) -> Answer:
    scene, mail = surprise.scene, surprise.mail
    sent = time_text(scene.history.origins[mail.id].at_ms)
    got, held = ("gets", "did not hold") if surprise.listed else ("misses", "held")
    text = (
        f"{scene.who} {got} {scene.name(mail.id)}, though at {sent} true time it {held} the name."
    )
    return explained(scene, text, mail)


checks.hazard(
    "skew.wrong-holder",
    "Skew beyond a second gives a message to the wrong holder of a name, or to none.",
    on=(SURPRISE, "skew"),
)(_surprised)

checks.hazard(
    "clock.misplaced-period",
    "A join or a rename made on a wrong clock misplaces the name period.",
    on=(SURPRISE, "misplaced"),
)(_surprised)

checks.hazard(
    "name.returning-agent",
    "A returning agent lists mail that was sent to its name while it was away.",
    on=(SURPRISE, "returned"),
)(_surprised)

checks.hazard(
    "name.person-inherits",
    "A person who takes a display name inherits a namesake's mail.",
    on=(SURPRISE, "inherited"),
)(_surprised)


@checks.hazard(
    "name.taken-for-own",
    "A reader takes a namesake's message for its own.",
    on=(SURPRISE, "own"),
)
def taken_for_own(_: Truth, surprise: Surprise) -> Answer:
    scene, mail = surprise.scene, surprise.mail
    sender = printable(scene.history.origins[mail.id].sender.key)
    return explained(
        scene, f"{scene.who} takes {scene.name(mail.id)}, from {sender}, for its own.", mail
    )


@checks.hazard(
    "roster.stale",
    "A sender with a stale roster addresses a name that was given up.",
    on=(RETURNED, Send),
)
def stale_roster(truth: Truth, scene: Scene) -> Answer:
    for name in _addressed(scene):
        holders = scene.site.holders(name)
        tenures = [t for seat in holders for t in truth.history.tenures[seat.key][-8:]]
        if tenures and not any(t.name == name and t.until_ms > scene.call.at_ms for t in tenures):
            text = f"{scene.who} sent {scene.name(scene.call.answer)} to {quoted(name)}"
            return scene.finding(f"{text}, whose holder had given it up.", scene.call.answer)
    return None


def _addressed(scene: Scene) -> list[str]:
    to = scene.verb.to
    return (
        []
        if scene.call.refusal or to == "*"
        else [nfc(n) for n in ([to] if isinstance(to, str) else to)]
    )


@checks.hazard(
    "announce.landed-while-down",
    "A message that lands while an engine is down is never announced, though it is listed unread.",
    on=(RETURNED, Join),
)
def landed_while_down(_: Truth, scene: Scene) -> Answer:
    site = scene.site
    for message_id in sorted(site.missed) if scene.me.key in site.seats else ():
        mail = site.replica.find("messages", message_id, scene.now_ms)
        if mail and scene.me in site.audience(mail):
            text = f"{scene.name(message_id)} landed while the engine was down"
            return scene.finding(f"{text}, so {scene.who} is not told of it.", message_id)
    return None


@checks.hazard(
    "announce.lost-in-crash",
    "A crash after `notifiedAt` loses a notice that the receipt claims.",
    on=Stopped,
)
def lost_in_crash(truth: Truth, stopped: Stopped) -> Answer:
    site = truth.sites[stopped.engine]
    for key, owed in site.run.owed.items():
        for mail in owed:
            if key.startswith("agent-") and key in site.claims.get(mail.id, ()):
                called = truth.history.called(mail.id)
                text = (
                    f"{printable(key)} never got the notice of {called} that its receipt records."
                )
                return Finding(text, site.name, called)
    return None


@checks.hazard(
    "roster.gone-engine",
    "An engine that is gone keeps its names, and may hold up removals, until it is forgotten.",
    on=[(RETURNED, Send), List],
)
def gone_engine(truth: Truth, scene: Scene) -> Answer:
    site = scene.site
    for engine, since_ms in truth.history.down_since_ms.items():
        card = site.run.peers.cards.get(engine)
        if card is None or scene.call.at_ms - since_ms < DAY:
            continue
        gone = f"{printable(engine)} has been down since {time_text(since_ms)}"
        if type(scene.verb) is Send:
            if any(seat.name in _addressed(scene) for seat in card.seats):
                return scene.finding(f"{gone}, and its names still take mail.", scene.call.answer)
            continue
        ids = site.replica.ids["messages"]
        outside = (
            ids[: before(ids, scene.now_ms - WEEK)] + ids[before(ids, scene.now_ms + DAY + 1) :]
        )
        for each in outside:
            if each not in scene.doomed["messages"] and not in_window(each, scene.call.at_ms):
                return scene.finding(f"{gone}, and {scene.name(each)} cannot be removed.", each)
    return None


@checks.hazard(
    "since.misses-late",
    "Polling with `since` misses a late arrival.",
    on=[List, Chat],
)
def misses_late(truth: Truth, scene: Scene) -> Answer:
    if not scene.since_ms or not scene.walks or getattr(scene.verb, "sent", False):
        return None
    order = scene.site.run.landed
    polled = order.get(truth.history.id_of(scene.verb.since))
    for each in reversed(order) if polled is not None else ():
        if order[each] <= (polled or 0):
            break
        mail = scene.site.replica.find(scene.walks, each, scene.now_ms)
        if mail and mail.stamp_ms <= scene.since_ms and _is_news(scene, mail):
            text = (
                f"{scene.name(each)} landed after {printable(scene.verb.since)} with no later stamp"
            )
            return scene.finding(f"{text}, so {scene.who}'s poll does not find it.", each)
    return None


def _is_news(scene: Scene, mail: Mail) -> bool:
    if mail.to is None:
        return mail.id not in scene.reader.chat and not scene.is_own(mail)
    return mail.id not in scene.reader.read and scene.is_for_me(mail)


@checks.hazard(
    "clock.sender-outside-window",
    "A sender whose clock is outside the window cannot tell, and what it sends is hidden or lost.",
    on=[(Wrote, "messages"), (Wrote, "chat")],
)
def sender_outside_window(_: Truth, change: Change) -> Answer:
    scene, message_id = change.scene, change.place.id
    if in_window(message_id, scene.call.at_ms):
        return None
    text = (
        f"{scene.who} sent with a {clock_text(scene.site.offset_ms)}: a true clock hides the file."
    )
    return scene.finding(text, getattr(scene.verb, "as_", None) or message_id)
