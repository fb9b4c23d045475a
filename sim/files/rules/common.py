"""Comparing an answer with its must and may sets, and what else several rules need."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from sim.checks import Finding, RuleSet, Verdict
from sim.files import spec
from sim.files.explain import addressing_text, outside_text
from sim.files.history.context import CallContext
from sim.files.history.expect import NO, Expect, broken_by
from sim.files.history.formats import Mail
from sim.files.names import nfc
from sim.files.port import answers
from sim.scenario.values import time_text
from sim.text import printable, quoted

T = TypeVar("T")


def check_cases(
    cases: Iterable[tuple[Expect, object, T]], finding_for: Callable[[T, bool, RuleSet], Finding]
) -> Verdict:
    """Each case is what was expected of a subject, whether it was seen, and the subject.

    A breach of the specification is reported ahead of one that only the `safe` rules forbid.
    """
    judged, first_safe = False, None
    for expect, seen, subject in cases:
        judged = True
        if rules := broken_by(expect, seen):
            if rules == "spec":
                return finding_for(subject, bool(seen), rules)
            first_safe = first_safe or finding_for(subject, bool(seen), rules)
    return first_safe or judged


def explained(call: CallContext[Any], text: str, mail: Mail, rules: RuleSet = "spec") -> Finding:
    """A finding, with where the message went and which names were the caller's."""
    if mail.valid == NO:
        why = f"{call.name(mail.id)} is not a message on that replica: {mail.flaw}."
    else:
        why = addressing_text(call.facts, call.device, call.reader, call.who, mail)
        if outside := outside_text(mail.stamp_ms, call.now_ms):
            why += f"\nBy {printable(call.device.name)}'s clock it is {outside}."
    return call.finding(f"{text}\n{why}", mail.id, rules=rules)


def ids_in(messages: Iterable[Any]) -> set[str]:
    return {each.id for each in messages}


def recipients(to: answers.Recipients) -> tuple[str, ...]:
    given = () if to == spec.EVERYONE else (to,) if isinstance(to, str) else to
    return tuple(dict.fromkeys(map(nfc, given)))


def field_text(value: object) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(quoted, value))}]"
    if isinstance(value, int):
        return time_text(value)
    return "nothing" if value is None else quoted(str(value))
