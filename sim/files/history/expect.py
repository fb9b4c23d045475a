"""Whether the answer to a yes-or-no question must be yes, must be no, or may be either.

The specification often allows more than one answer, and so does a crash. For "is m1 in this
list?", the `spec` rules' must set is the messages with YES, and their may set is all but those
with NO. The `safe` rules narrow both by one step. `min` is "and", and `max` is "or".
"""

from enum import IntEnum

from sim.checks import RuleSet


class Expect(IntEnum):
    NO = 0
    SAFE_NO = 1  # The specification allows yes. Driftpost says no.
    EITHER = 2
    SAFE_YES = 3  # The specification allows no. Driftpost says yes.
    YES = 4


NO, SAFE_NO, EITHER, SAFE_YES, YES = Expect

NOT = (YES, SAFE_YES, EITHER, SAFE_NO, NO)
"""`NOT[e]` is the opposite of `e`."""

DECIDED = (SAFE_NO, SAFE_NO, EITHER, SAFE_YES, SAFE_YES)
"""`DECIDED[e]` is `e` as driftpost's decision, where the specification is open."""


def exactly(fact: object) -> Expect:
    return YES if fact else NO


def either(one: Expect, other: Expect) -> Expect:
    """What is left to expect when either of two expectations may be the right one."""
    low, high = (one, other) if one < other else (other, one)
    return low if low > EITHER else high if high < EITHER else EITHER


def broken_by(expect: Expect, seen: object) -> RuleSet | None:
    """The smallest set of rules that an answer of `seen` breaks."""
    against = expect if seen else NOT[expect]
    return "spec" if against == NO else "safe" if against == SAFE_NO else None
