"""The rules of the service protocol, one subject to a file."""

from sim.service.rules import access, feed, outbox, receipts, states

RULES = tuple(
    rule for subject in (outbox, access, states, receipts, feed) for rule in subject.checks
)
