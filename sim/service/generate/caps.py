"""Runs at the edge of a cap. Each costs as much as many others, so they are few and short."""

from sim.service.generate import traffic
from sim.service.generate.author import Author
from sim.service.requests import Word
from sim.service.verbs import reading, writing


def unread(author: Author) -> None:
    """The look that ends every run fetches the summaries."""
    _backlog(author, author.dice.pick((1001, 1001, 1002, 1000, 999)))


def bulk(author: Author) -> None:
    dice = author.dice
    conversation, label = _backlog(author, dice.pick((5001, 5001, 5001, 5002, 5002, 5000, 4999)))
    kind: Word = "read" if dice.one_in(6) else "delivered"  # Reading can make 5,000 events.
    step = reading.Bulk(author.members[conversation][1], conversation, label, kind)
    author.add(step, step)


def _backlog(author: Author, count: int) -> tuple[str, str]:
    conversation = author.conversation()
    sender = author.members[conversation][0]
    label = author.label(sender, conversation)
    author.add(writing.Backlog(sender, conversation, count, label))
    if author.dice.one_in(4):
        author.dice.pick((traffic.receipt, traffic.delete, traffic.bundle))(author)
    return conversation, label
