"""Runs at the edge of a cap. Each costs as much as dozens of others, so they are few and short."""

from sim.service.generate import traffic
from sim.service.generate.author import Author
from sim.service.requests import Word
from sim.service.verbs import reading, writing

ONE_RUN_IN = 60

_UNREAD_COUNTS = (1001, 1001, 1000, 999)
_BULK_COUNTS = (5001, 5001, 5001, 5002, 5000, 4999)


def reach_a_cap(author: Author) -> None:
    dice, conversation = author.dice, author.conversation()
    sender, reader = author.members[conversation][:2]
    label = author.label(sender, conversation)
    in_bulk = dice.one_in(2)
    count = dice.pick(_BULK_COUNTS if in_bulk else _UNREAD_COUNTS)
    author.add(writing.Backlog(sender, conversation, count, label))
    if dice.one_in(4):
        dice.pick((traffic.receipt, traffic.delete, traffic.bundle))(author)
    if in_bulk:
        kind: Word = "read" if dice.one_in(5) else "delivered"  # Reading makes 5,000 events.
        bulk = reading.Bulk(reader, conversation, label, kind)
        author.add(bulk, bulk)
