"""Rules, hazards, faults and situations: the four kinds of question put to a trace.

A protocol's `History` follows the trace. At each moment of interest it emits a topic with a
subject, and the checks that are `on` that topic judge the subject. A check returns None if it does
not apply.

| Kind | True | A `Finding` |
|---|---|---|
| rule | it was judged, and held | it was broken |
| hazard | | it happened |
| fault, situation | it was reached | |
"""

from collections.abc import Callable, Iterator
from enum import Enum
from typing import Any, Literal, TypeVar

import attrs

Kind = Literal["rule", "hazard", "fault", "situation"]
KINDS: tuple[Kind, ...] = ("rule", "hazard", "fault", "situation")

RuleSet = Literal["spec", "safe"]
"""`spec` holds what the specification says. `safe` adds driftpost's own promises."""
RULE_SETS: tuple[RuleSet, ...] = ("spec", "safe")


@attrs.frozen
class Finding:
    """What a check saw, told in sentences. The first says what is wrong; the rest say why."""

    text: str
    place: str | None = None  # the engine or device
    message: str | None = None  # the label, or the id, of the message concerned
    expected: str | None = None
    seen: str | None = None
    traceback: tuple[str, ...] = attrs.field(default=(), kw_only=True)  # printable lines
    # Of a hazard: the ids of all the messages that meet it here. The text tells of the first.
    affected: tuple[str, ...] = attrs.field(default=(), kw_only=True)
    # "safe": the specification allows what was seen, so it counts only under that set of rules.
    rules: RuleSet = attrs.field(default="spec", kw_only=True)


@attrs.frozen(eq=False)
class NamedTopic:
    """A topic that no class or enum member stands for."""

    description: str


Topic = type | Enum | NamedTopic
Topics = Topic | list[Topic]
Verdict = Finding | bool | None
Emit = Callable[[Topic, Any], None]
"""Runs the checks that are `on` a topic, and gives each the subject."""

F = TypeVar("F", bound=Callable[[Any, Any], Verdict])


@attrs.frozen
class Check:
    kind: Kind
    id: str
    sentence: str
    on: tuple[Topic, ...]
    ask: Callable[[Any, Any], Verdict]  # (history, subject)
    rules: RuleSet = "spec"  # the smallest set that holds it
    source: str = ""  # the paragraph of the specification, or the promise, that it comes from


class Catalogue:
    """Collects checks: `@checks.rule("id", "One sentence.", on=TOPIC)` above a function."""

    def __init__(self) -> None:
        self._checks: list[Check] = []

    def __iter__(self) -> Iterator[Check]:
        return iter(self._checks)

    def rule(self, id: str, sentence: str, *, on: Topics, source: str = "") -> Callable[[F], F]:
        return self._adder("rule", id, sentence, on, "spec", source)

    def safe_rule(self, id: str, sentence: str, *, on: Topics, source: str) -> Callable[[F], F]:
        return self._adder("rule", id, sentence, on, "safe", source)

    def hazard(self, id: str, sentence: str, *, on: Topics, source: str = "") -> Callable[[F], F]:
        return self._adder("hazard", id, sentence, on, "spec", source)

    def fault(self, id: str, sentence: str, *, on: Topics) -> Callable[[F], F]:
        return self._adder("fault", id, sentence, on)

    def situation(self, id: str, sentence: str, *, on: Topics) -> Callable[[F], F]:
        return self._adder("situation", id, sentence, on)

    def _adder(
        self,
        kind: Kind,
        id: str,
        sentence: str,
        on: Topics,
        rules: RuleSet = "spec",
        source: str = "",
    ) -> Callable[[F], F]:
        def add(ask: F) -> F:
            topics = tuple(on) if isinstance(on, list) else (on,)
            self._checks.append(Check(kind, id, sentence, topics, ask, rules, source))
            return ask

        return add
