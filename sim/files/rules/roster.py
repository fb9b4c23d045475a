"""Who the caller is, and who is on the world."""

from collections import Counter
from math import inf
from typing import Any

from sim.checks import Catalogue, RuleSet, Verdict
from sim.files import spec
from sim.files.history.context import CallContext
from sim.files.history.facts import Facts
from sim.files.history.topics import REMOVED, WRITTEN, FileChange
from sim.files.port import answers, requests
from sim.files.rules.common import field_text, recipients
from sim.scenario.values import HOUR, MINUTE, Duration, time_text
from sim.text import printable, quoted

checks = Catalogue()

_QUIET_MS = MINUTE
_FRESH_MS = 2 * HOUR


@checks.rule(
    "roster.me",
    "A caller's name is its roster name, or else its caller key. Its key is unique and never"
    " changes.",
    on=requests.Me,
    source=spec.ON_CALLERS,
)
def me(_: Facts, call: CallContext[Any]) -> Verdict:
    seen, reader = call.call.me, call.reader
    assert seen
    fields: list[tuple[str, object, object]]
    fields = [("name", reader.names.name, seen.name), ("key", reader.key or seen.key, seen.key)]
    if reader.who.kind != "caller":
        fields += [("kind", reader.kind, seen.kind), ("account", reader.account, seen.account)]
    for field, wanted, given in fields:
        if wanted != given:
            text = f"`me` gives {call.who} the wrong {field}."
            return call.finding(text, None, field_text(wanted), field_text(given))
    for other in call.device.readers.values():
        if other is not reader and other.key == seen.key:
            text = f"{call.who} has the same key as {other.called}: {quoted(seen.key)}."
            return call.finding(text, rules="spec" if other.who.kind == reader.who.kind else "safe")
    return True


@checks.rule(
    "roster.names",
    "The roster shows only participants who really joined, and is exact once every file has"
    " arrived.",
    on=[requests.Participants, requests.Send],
    source=spec.ON_CALLS,
)
def names(facts: Facts, call: CallContext[Any]) -> Verdict:
    is_send = type(call.request) is requests.Send
    roster: answers.Roster | None = call.call.roster if is_send else call.answer
    if roster is None:
        return None
    wanted = recipients(call.request.to) if is_send else None
    holders, counts = call.holders(wanted), Counter(member.name for member in roster.members)
    for name in sorted({*counts, *(h.name for h in holders.must)}) if wanted is None else wanted:
        least, most = (len({h.who for h in each if h.name == name}) for each in holders)
        if counts[name] < least or (counts[name] > most and not facts.forged):
            text = f"The roster has the wrong number of holders of {quoted(name)}."
            due = str(least) if least == most else f"{least} to {most}"
            return call.finding(text, None, due, str(counts[name]))
    if is_send:
        return True
    known = {(each.name, each.who.kind, each.account) for each in holders.may}
    for each in () if facts.forged else roster.members:
        if (each.name, each.kind, each.account) not in known:
            text = f"The roster gives {quoted(each.name)} a kind or an account that it never had."
            return call.finding(text, seen=f"{each.kind}, account {field_text(each.account)}")
    shared = tuple(sorted(name for name in counts if counts[name] > 1))
    if tuple(sorted(roster.ambiguous)) != shared:
        text = "The roster's ambiguous names are not those with several holders."
        return call.finding(text, None, field_text(shared), field_text(roster.ambiguous))
    return True


@checks.safe_rule(
    "roster.steady",
    "A half-written file takes nobody off the roster.",
    on=requests.Participants,
    source=spec.DECIDED,
)
def steady(facts: Facts, call: CallContext[requests.Participants]) -> Verdict:
    if not call.answered or facts.forged or call.device.cannot_read or call.call.one_shot:
        return None
    names = {member.name for member in call.answer.members}
    for period in call.run.on_roster.values():
        if period.until_ms == inf and period.name not in names:
            return call.finding(f"{quoted(period.name)} has dropped off the roster.")
    return bool(call.run.on_roster)


@checks.rule(
    "roster.resolve",
    "`resolve` returns valid names of recipients unchanged.",
    on=requests.Resolve,
    source=spec.ON_CALLS,
)
def resolve(_: Facts, call: CallContext[requests.Resolve]) -> Verdict:
    to, seen = call.request.to, call.answer
    wanted = to if to == spec.EVERYONE else recipients(to)
    if not call.answered or seen == wanted:
        return call.answered
    rules: RuleSet = "safe" if set(seen) == set(wanted) else "spec"
    text = "`resolve` gave other names."
    return call.finding(text, None, field_text(wanted), field_text(seen), rules=rules)


@checks.safe_rule(
    "roster.engines",
    "An engine lists the other engines whose files it has, and none that it has forgotten.",
    on=[requests.Engines, requests.Forget],
    source=spec.DECIDED,
)
def engines(facts: Facts, call: CallContext[Any]) -> Verdict:
    device = call.device
    if not call.answered or call.roster_lags:
        return None
    if type(call.request) is requests.Forget:
        left = facts.devices[call.request.engine].published.keys() & device.replica.files.keys()
        return not left or call.finding(f"{quoted(min(left))} is still there after `forget`.")
    for other in facts.devices.values():
        view = facts.view(device, other) if other.published else "lagging"
        if other.name in call.answer and (view == "gone" or other is device):
            return call.finding(f"{printable(device.name)} lists the engine {quoted(other.name)}.")
        if other.name not in call.answer and view == "current" and other is not device:
            return call.finding(f"{printable(device.name)} leaves out {quoted(other.name)}.")
    return True


@checks.safe_rule(
    "roster.fresh",
    "After a list, the clock reading in the engine's presence file is at most two hours old, and"
    " not in the future.",
    on=requests.List,
    source=spec.promise(2),
)
def fresh(facts: Facts, call: CallContext[requests.List]) -> Verdict:
    """Other machines remove mail on the strength of the reading in it."""
    device = call.device
    if not (call.answered and device.published) or device.fault or call.landed or facts.forged:
        return None
    files = ((path, device.replica.files.get(path, b"")) for path in device.published)
    if any(0 <= call.now_ms - device.ever_published.get(each, -inf) <= _FRESH_MS for each in files):
        return True
    written = f"{printable(device.name)} last wrote at {time_text(device.published_ms)}"
    return call.finding(f"{written} by its clock, which now shows {time_text(call.now_ms)}.")


@checks.safe_rule(
    "roster.quiet",
    "An engine changes only its own presence files, and at most once a minute when it is idle.",
    on=[WRITTEN["private"], REMOVED["private"]],
    source=spec.DECIDED,
)
def quiet(facts: Facts, change: FileChange) -> Verdict:
    call, device, path = change.context, change.context.device, change.path
    writer = facts.private_writers.get(path)
    if type(call.request) is requests.Forget and writer in (None, call.request.engine):
        return True
    if writer != device.name and (writer or change.data is None):
        text = f"{printable(device.name)} changed {quoted(path)}, which is not its own."
        return call.finding(text)
    since_ms = call.now_ms - device.published_ms
    if path in device.published and not device.has_news and since_ms < _QUIET_MS:
        text = f"{quoted(path)} was rewritten after {Duration(since_ms)}, though nothing happened."
        return call.finding(text)
    return True
