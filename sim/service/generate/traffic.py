"""What people do."""

from sim.scenario.model import Settle
from sim.scenario.values import DAY, MINUTE, SECOND, Repeated, Text
from sim.service.events import SERVICE
from sim.service.generate.author import Author, Moves
from sim.service.requests import Word
from sim.service.setup import account_of
from sim.service.verbs import conditions, reading, writing

_BODIES: tuple[Text, ...] = ("hi", "", *(Repeated("x", 65536 + n) for n in (0, 1)), "h\u00e9")


def kind(author: Author) -> Word:
    return "delivered" if author.dice.one_in(3) else "read"


def queue(author: Author, by: str, conversation: str) -> str:
    dice, label = author.dice, author.label(by, conversation)
    body = dice.pick(_BODIES) if dice.one_in(10) else "hello"
    author.add(writing.Send(by, conversation, body, "k" if dice.one_in(6) else None, label))
    return label


def send(author: Author) -> None:
    conversation = author.conversation()
    by = author.member(conversation)
    for _ in range(author.dice.pick((1, 1, 1, 2, 3))):
        queue(author, by, conversation)
    if not author.dice.one_in(3):
        settle(author)


def settle(author: Author) -> None:
    author.add(Settle())


def wait(author: Author) -> None:
    author.wait(SECOND, 5, 15, 1200, 10 * SECOND, 20 * SECOND, MINUTE, 8 * DAY)


def receipt(author: Author) -> None:
    letter = author.letter()
    by, for_ = author.viewer(author.member(letter.conversation, but=letter.by))
    author.add(reading.Receipt(by, letter.label, kind(author), for_=for_))


def receipts_at_once(author: Author) -> None:
    letter = author.letter()
    for account in author.members[letter.conversation]:
        for by in author.cast.devices[account] if account != account_of(letter.by) else ():
            author.add(reading.Receipt(by, letter.label, kind(author), wait=False))


def bulk(author: Author) -> None:
    letter, wait = author.letter(), not author.dice.one_in(4)
    by, for_ = author.viewer(author.member(letter.conversation, but=letter.by))
    author.add(reading.Bulk(by, letter.conversation, letter.label, kind(author), wait, for_=for_))


def look(author: Author) -> None:
    dice, letter = author.dice, author.letter()
    by, for_ = author.viewer(author.member(letter.conversation))
    before, limit = letter.label if dice.one_in(2) else None, dice.pick((100, 1, 2, 1000, 1001))
    looks = (
        reading.State(by, letter.label, for_=for_),
        reading.Summary(by, letter.conversation, for_=for_),
        reading.Receipts(by, letter.label, for_=for_),
        reading.History(by, letter.conversation, before, limit, for_=for_),
        reading.Feed(by, dice.pick((1, 2, 1000))),
    )
    author.add(dice.pick(looks))


def decide(author: Author) -> None:
    letter = author.letter()
    verb = writing.Discard if author.dice.one_in(3) else writing.Retry
    author.add(verb(letter.by, letter.label))


def delete(author: Author) -> None:
    letter = author.letter()
    by = author.member(letter.conversation) if author.dice.one_in(3) else letter.by
    author.add(writing.Delete(by, letter.label))


def bundle(author: Author) -> None:
    conversation = author.letter().conversation
    there = [each for each in author.letters if each.conversation == conversation]
    ids = [author.dice.pick(there).label for _ in range(author.dice.between(1, 3))]
    by = author.member(conversation)
    label = author.label(by, conversation)
    author.add(writing.Bundle(by, conversation, tuple(dict.fromkeys(ids)), label))


def regroup(author: Author) -> None:
    conversation, account = author.conversation(), author.account()
    if SERVICE in author.cast.down or not author.setup.is_group(conversation):
        return
    members = author.members[conversation]
    leaves = account in members
    author.add((conditions.Remove if leaves else conditions.Add)(conversation, account))
    (members.remove if leaves else members.append)(account)


MOVES: Moves = {
    send: 6,
    settle: 2,
    wait: 2,
    receipt: 6,
    receipts_at_once: 2,
    bulk: 4,
    look: 5,
    decide: 1,
    delete: 2,
    bundle: 2,
    regroup: 3,
}
