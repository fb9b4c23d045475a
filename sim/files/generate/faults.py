"""What goes wrong with the link, the machines and their clocks."""

from sim.files import spec
from sim.files.generate import traffic
from sim.files.generate.author import PEOPLE, Author, Moves
from sim.files.setup import account_of
from sim.files.verbs import faults, manual_edits, sessions
from sim.files.verbs.calls import Read
from sim.scenario.dice import Dice
from sim.scenario.model import Link
from sim.scenario.values import DAY, HOUR, MINUTE, SECOND, Chance, Duration, Offset, Span

_DELAYS_MS = ((10, 10), (10, 10), (0, 50), (20, 900), (500, 3000), (SECOND, 10 * MINUTE))
_JUMPS_MS = (
    *(5 * SECOND, spec.REACH_MS, spec.THROTTLE_MS, HOUR, 3 * HOUR),
    *(spec.FUTURE_BOUND_MS, 2 * spec.FUTURE_BOUND_MS, spec.RETENTION_MS),
    *[spec.RETENTION_MS + DAY] * 2,
)


def link_settings(dice: Dice) -> Link:
    return faulty_link(dice) if dice.one_in(2) else Link()


def faulty_link(dice: Dice) -> Link:
    def chance(*percents: int) -> Chance:
        return Chance(dice.pick((0, 0, *percents)) / 100)

    delay = Span(*map(Duration, dice.pick(_DELAYS_MS)))
    common = (chance(10, 50), chance(20, 60), chance(30, 100))
    return Link(delay, *common, chance(0, 20), chance(0, 60), chance(0, 50), chance(50, 100))


def link(author: Author) -> None:
    author.add(link_settings(author.dice))


def partition(author: Author) -> None:
    one, other = author.any_engine(), author.any_engine()
    if one != other and author.dice.one_in(3):
        author.add(faults.Cut(one, other))
    elif len(author.setup.engines) > 1:
        author.add(
            faults.Partition((tuple(dict.fromkeys([one, other][: author.dice.between(1, 2)])),))
        )


def hold(author: Author) -> None:
    if author.files:
        author.add(faults.Hold(author.files[-1].label, author.any_engine()))


def heal(author: Author) -> None:
    author.add(faults.Heal())


def redeliver(author: Author) -> None:
    if file := author.file():
        if author.dice.one_in(2):
            author.add(manual_edits.Delete(author.any_engine(), file.label))
        author.add(faults.Redeliver(file.label, author.any_engine()))


def delete(author: Author) -> None:
    if file := author.file():
        author.add(manual_edits.Delete(author.any_engine(), file.label))


def crash(author: Author) -> None:
    author.add(faults.Crash(author.dice.pick(author.running())))


def start(author: Author) -> None:
    dice, engine = author.dice, author.dice.pick(sorted(author.scope.down))
    if dice.one_in(10):
        author.add(faults.Start(engine, dice.between(1, 4)))
    person, account = dice.pick(PEOPLE)
    if dice.one_in(8):
        author.add(faults.Start(engine, None, person, account))
        author.note_person(engine, person, account_of(person, account))
    else:
        author.add(faults.Start(engine))


def jump(author: Author) -> None:
    dice, engine = author.dice, author.any_engine()
    wrong_ms = author.scope.offset_ms(engine)
    if wrong_ms and not dice.one_in(3):
        author.add(faults.Clock(engine, Offset(-wrong_ms)))
    else:
        size_ms = author.about(dice.pick(_JUMPS_MS))
        author.add(faults.Clock(engine, Offset(dice.pick((1, -1)) * size_ms)))


def forget(author: Author) -> None:
    engine = author.dice.pick(author.running())
    other = (
        author.dice.pick(sorted(author.scope.down)) if author.scope.down else author.any_engine()
    )
    author.add(sessions.Forget(engine, other, **author.interference()))


def failing_disk(author: Author) -> None:
    """For a few moves, an engine cannot write to the world, or read it, or find it."""
    dice, engine = author.dice, author.dice.pick(author.running())
    author.add(faults.Disk(engine, **{dice.pick(("read_only", "unreadable", "gone")): True}))
    moves = (
        traffic.idle,
        traffic.send,
        traffic.send,
        traffic.PLAIN_CALLS[Read],
        traffic.list_,
        traffic.chat,
    )
    for _ in range(dice.between(1, 4)):
        author.attempt(dice.pick(moves))
    author.add(faults.Disk(engine))
    author.wait_about(dice.pick((SECOND, MINUTE)))


def commit(author: Author) -> None:
    author.add(manual_edits.Commit(author.any_engine()))


MOVES: Moves = {
    link: 6,
    partition: 15,
    hold: 15,
    heal: 20,
    redeliver: 15,
    delete: 6,
    crash: 20,
    jump: 25,
    forget: 10,
    commit: 2,
    failing_disk: 15,
}
