"""Read marks, the chat, and unread counts."""

from sim.checks import Catalogue, Finding, RuleSet, Verdict
from sim.files import spec
from sim.files.events import WroteLocal
from sim.files.history.context import CallContext, MailEntry
from sim.files.history.expect import EITHER, NO, SAFE_NO, SAFE_YES, YES, Expect
from sim.files.history.facts import Facts
from sim.files.history.formats import Mail
from sim.files.history.topics import DuringCall
from sim.files.port import requests
from sim.files.rules.common import check_cases, explained
from sim.files.rules.listing import is_after
from sim.scenario.values import Duration

checks = Catalogue()

# These do not count as reads, so they have no reason to write a reader's file.
_QUERIES = (requests.HeldFor, requests.UnreadCount, requests.Notices)
_MUST_AND_MAY: dict[RuleSet, tuple[Expect, Expect]] = {
    "spec": (YES, SAFE_NO),
    "safe": (SAFE_YES, EITHER),
}


@checks.rule(
    "marks.read",
    "A message shows as read if the reader sent it, or has read it and not marked it unread since.",
    on=requests.List,
    source=spec.ON_CALLS,
)
def read(_: Facts, call: CallContext[requests.List]) -> Verdict:
    def finding_for(id: str, seen: bool, rules: RuleSet) -> Finding:
        state, other = ("read", "unread") if seen else ("unread", "read")
        text = f"{call.name(id)} shows as {state} to {call.who}."
        return call.finding(text, id, other, state, rules=rules)

    cases = (
        (YES if call.request.sent else call.messages[each.id].read, each.read, each.id)
        for each in call.answer or ()
        if each.id in call.messages
    )
    return check_cases(cases, finding_for)


@checks.rule(
    "marks.throttle",
    "Unless a read mark changes, a reader's file is written at most once a minute.",
    on=WroteLocal,
    source=spec.ON_READERS,
)
def throttle(_: Facts, subject: DuringCall[WroteLocal]) -> Verdict:
    call, write = subject
    if not write.path.startswith(spec.READERS) or call.may_move_a_mark():
        return None
    if type(call.request) in _QUERIES:
        text = f"{call.who}'s {call.request.method} wrote a reader's file."
        return call.finding(text, rules="safe")
    if write.path not in call.run.saved or call.call.one_shot or call.device.clock_went_back:
        return None
    saved_ms, size_bytes = call.run.saved[write.path]
    since_ms = call.now_ms - saved_ms
    if since_ms < spec.THROTTLE_MS and write.size_bytes == size_bytes:  # Old marks may be dropped.
        text = f"{call.who}'s file was rewritten after {Duration(since_ms)}, with the same marks."
        return call.finding(text)
    return True


def _is_given(request: requests.ReadChat, entry: MailEntry) -> Expect:
    if request.since_ms is None:
        return entry.unread
    # The specification does not say whether the posts since a stamp include the caller's own.
    given = min(entry.present, entry.addressed, is_after(entry.mail, request.since_ms))
    return min(given, SAFE_YES) if entry.own > NO else given


@checks.rule(
    "chat.visible",
    "Reading the chat gives others' unread posts or, with `since`, all later posts. It leaves"
    " out those that the chat setting hides.",
    on=requests.ReadChat,
    source=spec.ON_READERS,
)
def visible(_: Facts, call: CallContext[requests.ReadChat]) -> Verdict:
    if not call.answered:
        return None
    given, request = call.shown_ids, call.request

    def finding_for(post: Mail, seen: bool, rules: RuleSet) -> Finding:
        entry, text = call.posts[post.id], f"{call.who} was not given {call.name(post.id)}."
        if seen:
            flaw = post.flaw or "it is outside the window"
            reasons = {
                f"it is not a post there: {flaw}": entry.present < EITHER,
                "the chat setting hides it": entry.addressed < EITHER,
                "it is not after `since`": is_after(post, request.since_ms) < EITHER,
                f"{call.who} posted it": entry.own > EITHER,
            }
            why = next(filter(reasons.__getitem__, reasons), f"{call.who} has read it")
            text = f"{call.who} was given {call.name(post.id)}, although {why}."
        return explained(call, text, post, rules)

    entries = (entry for id, entry in call.posts.items() if not call.is_unsure(id))
    cases = ((_is_given(request, each), each.mail.id in given, each.mail) for each in entries)
    return check_cases(cases, finding_for)


@checks.rule(
    "unread.count",
    "The unread count is the number of unread messages and unread visible posts from others.",
    on=requests.UnreadCount,
    source=spec.ON_CALLS,
)
def count(_: Facts, call: CallContext[requests.UnreadCount]) -> Verdict:
    if not call.answered or call.landed or call.device.cannot_read:
        return None
    unread = [(id, entry.unread) for id, entry in (*call.messages.items(), *call.posts.items())]
    for rules, levels in _MUST_AND_MAY.items():
        must, may = ([id for id, expect in unread if expect >= level] for level in levels)
        if not len(must) <= call.answer <= len(may):
            due = str(len(may)) if must == may else f"{len(must)} to {len(may)}"
            due += f" ({', '.join(map(call.name, may[:20]))})" if may else ""
            text = f"{call.who}'s unread count is wrong."
            return call.finding(text, None, due, str(call.answer), rules=rules)
    return True
