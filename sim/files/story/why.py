"""What became of one message, for each participant."""

from collections.abc import Iterator
from functools import partial
from typing import Literal, NamedTuple

from sim.checks import RuleSet
from sim.files.events import Call
from sim.files.explain import clock_text, outside_text, period_lines, route_text, stamps_text
from sim.files.history.context import CallContext, MailEntry
from sim.files.history.device import DeviceModel, Reader, Run
from sim.files.history.expect import EITHER, NO, broken_by
from sim.files.history.formats import Mail
from sim.files.labels import NO_ID
from sim.files.places import is_id
from sim.files.port import requests
from sim.files.story.lines import Story
from sim.scenario.values import time_text
from sim.text import printable, quoted

_RECAPS_MAX = 8
_NAMED_MAX = 6
_AGAINST = {
    "spec": "against the specification",
    "safe": "which the specification allows and driftpost's own rules do not",
}
_ANSWERS = {  # by status, and the rules that it breaks
    ("gets", "spec"): "It should not have reached {}.",
    ("misses", "spec"): "It should have reached {}.",
    ("gets", "safe"): "By driftpost's own rules it would not reach {}.",
    ("misses", "safe"): "By driftpost's own rules it would reach {}.",
    ("misses", None): "It was meant for {}.",
    ("unseen", None): "It cannot be seen now by {}.",
    ("open", None): "It may reach {}.",
}


class ReaderResult(NamedTuple):
    device: DeviceModel
    reader: Reader
    entry: MailEntry
    status: Literal["gets", "unseen", "open", "misses", "own"]  # unseen: it is for the reader
    text: str
    breaks: RuleSet | None = None


def reader_results(story: Story, device: DeviceModel, mail: Mail) -> list[ReaderResult]:
    history, here = story.history, device.replica.find(mail.id)
    mail = here if here and here.valid > NO else mail
    found = []
    for who, reader in device.readers.items():
        clock_ms = history.clock_of(device)
        now = Call(history.now_ms, device.name, clock_ms, requests.Tick(None), who, [])
        context: CallContext[requests.Tick] = CallContext(history, device, Run(), now)
        entry = context.entry(mail)._replace(present=context.present(here) if here else NO)
        found.append(_result(story, device, reader, entry))
    return found


def _result(story: Story, device: DeviceModel, reader: Reader, entry: MailEntry) -> ReaderResult:
    """What the reader was shown counts first, and then what it would be shown now."""
    result = partial(ReaderResult, device, reader, entry)
    seen = story.observations.get((device.name, reader.who, entry.mail.id))
    read = "read" if entry.read > EITHER else "perhaps read" if entry.read > NO else "not read"
    if seen and (rules := broken_by(seen.expect, seen.shown)):
        text = f"{'gets it' if seen.shown else 'does not get it'}, {_AGAINST[rules]}."
        return result("gets" if seen.shown else "misses", text, rules)
    if seen and seen.shown:
        is_there = entry.present > NO
        text = f"gets it, and has {read} it." if is_there else "got it, but cannot see it now."
        return result("gets", text)
    if entry.own > EITHER:
        text = "counts it as its own, so it is never unread and is not announced."
        return result("own", text)
    if entry.addressed < EITHER and entry.mail.is_post:
        return result("misses", "does not see it: the chat setting hides other accounts' agents.")
    if entry.addressed < EITHER or (seen and entry.incoming in (seen.expect, NO)):
        return result("misses", "does not get it.")
    if reader.true_periods and reader.who not in device.present:
        return result("misses", "does not get it while it is away.")
    if entry.present < EITHER or device.cannot_read:
        surely = "is" if entry.addressed > EITHER else "may be"
        return result("unseen", f"{surely} a recipient, but cannot see it on this engine now.")
    if entry.incoming > EITHER:
        return result("gets", f"gets it, and has {read} it.")
    return result("open", "may get it or not: the specification leaves that open.")


def why(story: Story, name: str) -> Iterator[str]:
    """The first line is the answer. A line indented by two spaces is one reader's."""
    id, devices = story.naming.messages().get(name, ""), story.history.devices.values()
    mail = story.mail.get(id)
    if mail is None or mail.valid == NO:
        yield f"{printable(name)} is not a message: {mail.flaw if mail else _no_file(story, id)}."
        for (engine, who, each), seen in story.observations.items():
            if each == id and seen.shown:
                reader = story.naming.reader(engine, who)
                yield f"  {reader}: is shown it all the same, at {time_text(seen.at_ms)}."
        yield from (_journey(story, d, id) for d in devices if story.recaps.get((d.name, id)))
        return
    by_engine = {device.name: reader_results(story, device, mail) for device in devices}
    yield " ".join(_answer(story, name, mail, [v for each in by_engine.values() for v in each]))
    yield route_text(story.history, mail)
    origin = story.history.origins.get(id)
    if origin and mail.stamp_ms > (clock_ms := origin.at_ms + origin.offset_ms):
        yield f"The stamp is later than the sender's clock, which read {time_text(clock_ms)}."
    labels = story.history.labels.by_id
    if earlier := [each for each in labels if labels[each] == name and each != id]:
        yield f"Earlier files with this label go by their ids, such as {printable(earlier[-1])}."
    if mail.flaw:
        yield f"The specification leaves open whether it is a message: {mail.flaw}."
    for device in devices:
        yield _journey(story, device, id)
        for result in sorted(by_engine[device.name], key=lambda each: each.status != "gets"):
            yield f"  {result.reader.called}: {result.text}"
            yield from (f"    {reason}" for reason in _reasons(story, result))


def _no_file(story: Story, id: str) -> str:
    if id in ("", NO_ID):
        return "no such file was ever written"
    is_stray = not is_id(id) and id in story.history.labels.by_id
    return (
        "its file name is not an id" if is_stray else "no replica has had a message file of that id"
    )


def _answer(story: Story, name: str, mail: Mail, every: list[ReaderResult]) -> Iterator[str]:
    def named(chosen: list[ReaderResult]) -> str:
        names = [f"{v.reader.called} on {printable(v.device.name)}" for v in chosen]
        if len(names) > _NAMED_MAX:
            names[_NAMED_MAX - 1 :] = [f"{len(names) - _NAMED_MAX + 1} others"]
        return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))

    origin = story.history.origins.get(mail.id)
    served = {v.reader.who for v in every if v.status not in ("misses", "own")}
    meant = set(origin.meant.values()) - served if origin else set()
    yield f"{name} reached {named([v for v in every if v.status == 'gets']) or 'nobody'}."
    for key, sentence in _ANSWERS.items():
        chosen = [v for v in every if (v.status, v.breaks) == key]
        if chosen := [v for v in chosen if key != ("misses", None) or v.reader.who in meant]:
            yield sentence.format(named(chosen))
    if undelivered := story.undelivered.get(mail.id):
        yield f"Its sender is shown it as undelivered to {undelivered}."


def _journey(story: Story, device: DeviceModel, id: str) -> str:
    lines = story.recaps.get((device.name, id), ())
    legs = _shortened([line.recap for line in lines if line.path or not line.who])
    text = f"On {printable(device.name)} ({clock_text(device.offset_ms)}) it "
    text += f"{'; '.join(legs) or 'has not arrived'}."
    mail = device.replica.find(id)
    if mail and (outside := outside_text(mail.stamp_ms, story.history.clock_of(device))):
        text += f" It is hidden now, {outside} by that clock."
    elif mail and mail.valid == NO and story.mail[id].valid > NO:
        text += f" The file there is no longer a message: {mail.flaw}."
    return text


def _shortened(recaps: list[str]) -> list[str]:
    told = list(dict.fromkeys(recaps))
    return [*told[:2], "...", *told[3 - _RECAPS_MAX :]] if len(told) > _RECAPS_MAX else told


def _reasons(story: Story, result: ReaderResult) -> Iterator[str]:
    device, reader, mail = result.device, result.reader, result.entry.mail
    if names := (mail.sender,) if result.status == "own" else mail.names:
        clock_ms = story.history.clock_of(device)
        yield from period_lines(reader.called, device, reader, names, clock_ms)
    if reader.damaged and names:
        yield "Its name record was damaged, which may lose earlier names."
    lines = story.recaps.get((device.name, mail.id), ())
    recaps = [line.recap for line in lines if line.who == reader.who and not line.path]
    if recaps:
        yield " ".join(_shortened(recaps))
    elif result.status == "gets" and reader.who.kind == "agent":
        yield "No notice: it was not in session on a running engine when the file landed."
    seen = story.observations.get((device.name, reader.who, mail.id))
    if seen and seen.read is not None:
        yield f"Listed as {'read' if seen.read else 'unread'} at {time_text(seen.at_ms)}."
    elif seen and (seen.shown or seen.expect > NO):
        how = "Shown to it" if seen.shown else "Left out of its list"
        yield f"{how} at {time_text(seen.at_ms)}."
    if receipt := device.replica.receipt(mail.id, reader.key or ""):
        yield f"Receipt, as {quoted(receipt.name)}: {stamps_text(receipt)}."
