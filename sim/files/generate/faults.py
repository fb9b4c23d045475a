"""What goes wrong with the link, the machines and their clocks."""

from sim.files.generate import traffic
from sim.files.generate.author import Author, Moves
from sim.files.verbs import faults, hands, sessions
from sim.scenario.dice import Dice
from sim.scenario.model import Link
from sim.scenario.values import DAY, HOUR, MINUTE, SECOND, Chance, Duration, Offset, Span

_DELAYS_MS = ((10, 10), (10, 10), (0, 50), (20, 900), (500, 3000), (SECOND, 10 * MINUTE))
_JUMPS_MS = (5 * SECOND, SECOND, MINUTE, HOUR, 3 * HOUR, DAY, 2 * DAY, 7 * DAY, 8 * DAY, 8 * DAY)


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
    if author.letters:
        author.add(faults.Hold(author.letters[-1].label, author.any_engine()))


def heal(author: Author) -> None:
    author.add(faults.Heal())


def redeliver(author: Author) -> None:
    if letter := author.letter():
        if author.dice.one_in(2):
            author.add(hands.Delete(author.any_engine(), letter.label))
        author.add(faults.Redeliver(letter.label, author.any_engine()))


def delete(author: Author) -> None:
    if letter := author.letter():
        author.add(hands.Delete(author.any_engine(), letter.label))


def crash(author: Author) -> None:
    author.add(faults.Crash(author.dice.pick(author.running())))


def start(author: Author) -> None:
    engine = author.dice.pick(sorted(author.cast.down))
    if author.dice.one_in(10):
        author.add(faults.Start(engine, author.dice.between(1, 4)))
    author.add(faults.Start(engine))


def jump(author: Author) -> None:
    dice, engine = author.dice, author.any_engine()
    wrong_ms = author.cast.offsets_ms[engine]
    if wrong_ms and not dice.one_in(3):
        author.add(faults.Clock(engine, Offset(-wrong_ms)))
    else:
        size_ms = author.about(dice.pick(_JUMPS_MS))
        author.add(faults.Clock(engine, Offset(dice.pick((1, -1)) * size_ms)))


def forget(author: Author) -> None:
    engine = author.dice.pick(author.running())
    other = author.dice.pick(sorted(author.cast.down)) if author.cast.down else author.any_engine()
    author.add(sessions.Forget(engine, other, **author.interference()))


def read_only(author: Author) -> None:
    """For a few moves, an engine cannot write to the world."""
    dice, engine = author.dice, author.dice.pick(author.running())
    author.add(faults.Disk(engine, read_only=True))
    for _ in range(dice.between(1, 4)):
        dice.pick((traffic.idle, traffic.send, traffic.read, traffic.list_, traffic.chat))(author)
        if engine in author.cast.down:
            return
    author.add(faults.Disk(engine, read_only=False))
    author.wait_about(dice.pick((SECOND, MINUTE)))


def commit(author: Author) -> None:
    author.add(hands.Commit(author.any_engine()))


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
    read_only: 8,
}
