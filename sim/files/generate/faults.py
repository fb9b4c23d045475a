"""What goes wrong with the link, the machines and their clocks."""

from sim.files import spec
from sim.files.generate import traffic
from sim.files.generate.builder import PEOPLE, ScenarioBuilder
from sim.files.generate.moves import move
from sim.files.link import SyncLink
from sim.files.verbs import faults, manual_edits, sessions
from sim.files.verbs.calls import Read
from sim.scenario.dice import Dice
from sim.scenario.values import DAY, HOUR, MINUTE, SECOND, Chance, Duration, Offset, Span

_DELAYS_MS = ((10, 10), (10, 10), (0, 50), (20, 900), (500, 3000), (SECOND, 10 * MINUTE))
_JUMPS_MS = (
    *(5 * SECOND, spec.REACH_MS, spec.THROTTLE_MS, HOUR, 3 * HOUR),
    *(spec.FUTURE_BOUND_MS, 2 * spec.FUTURE_BOUND_MS, spec.RETENTION_MS),
    *[spec.RETENTION_MS + DAY] * 2,
)


def link_settings(dice: Dice) -> SyncLink:
    return faulty_link(dice) if dice.one_in(2) else SyncLink()


def faulty_link(dice: Dice) -> SyncLink:
    def chance(*percents: int) -> Chance:
        return Chance(dice.pick((0, 0, *percents)) / 100)

    delay = Span(*map(Duration, dice.pick(_DELAYS_MS)))
    common = (chance(10, 50), chance(20, 60), chance(30, 100))
    return SyncLink(delay, *common, chance(0, 20), chance(0, 60), chance(0, 50), chance(50, 100))


@move(6)
def link(builder: ScenarioBuilder) -> None:
    builder.add(link_settings(builder.dice))


@move(15)
def partition(builder: ScenarioBuilder) -> None:
    one, other = builder.any_engine(), builder.any_engine()
    if one != other and builder.dice.one_in(3):
        builder.add(faults.Cut(one, other))
    elif len(builder.setup.engines) > 1:
        group = tuple(dict.fromkeys([one, other][: builder.dice.between(1, 2)]))
        builder.add(faults.Partition((group,)))


@move(15)
def hold(builder: ScenarioBuilder) -> None:
    if builder.files:
        builder.add(faults.Hold(builder.files[-1].label, builder.any_engine()))


@move(20)
def heal(builder: ScenarioBuilder) -> None:
    builder.add(faults.Heal())


@move(15, "announce")
def redeliver(builder: ScenarioBuilder) -> None:
    if file := builder.file():
        if builder.dice.one_in(2):
            builder.add(manual_edits.Delete(builder.any_engine(), file.label))
        builder.add(faults.Redeliver(file.label, builder.any_engine()))


@move(6)
def delete(builder: ScenarioBuilder) -> None:
    if file := builder.file():
        builder.add(manual_edits.Delete(builder.any_engine(), file.label))


@move(20, "announce")
def crash(builder: ScenarioBuilder) -> None:
    builder.add(faults.Crash(builder.dice.pick(builder.running())))


def start(builder: ScenarioBuilder) -> None:
    dice, engine = builder.dice, builder.dice.pick(sorted(builder.scope.down))
    if dice.one_in(10):
        builder.add(faults.Start(engine, dice.between(1, 4)))
    person, account = dice.pick(PEOPLE)
    if dice.one_in(8):
        builder.add(faults.Start(engine, None, person, account))
    else:
        builder.add(faults.Start(engine))


@move(25, "retention")
def jump(builder: ScenarioBuilder) -> None:
    dice, engine = builder.dice, builder.any_engine()
    wrong_ms = builder.scope.offset_ms(engine)
    if wrong_ms and not dice.one_in(3):
        builder.add(faults.Clock(engine, Offset(-wrong_ms)))
    else:
        size_ms = builder.near(dice.pick(_JUMPS_MS))
        builder.add(faults.Clock(engine, Offset(dice.pick((1, -1)) * size_ms)))


@move(10, "retention")
def forget(builder: ScenarioBuilder) -> None:
    engine = builder.dice.pick(builder.running())
    down = sorted(builder.scope.down)
    other = builder.dice.pick(down) if down else builder.any_engine()
    builder.add(sessions.Forget(engine, other, **builder.interference()))


@move(15)
def failing_disk(builder: ScenarioBuilder) -> None:
    """For a few moves, an engine cannot write to the world, or read it, or find it."""
    dice, engine = builder.dice, builder.dice.pick(builder.running())
    builder.add(faults.Disk(engine, **{dice.pick(("read_only", "unreadable", "gone")): True}))
    read = traffic.PLAIN_CALLS[Read]
    moves = (traffic.idle, traffic.send, traffic.send, read, traffic.list_, traffic.chat)
    for _ in range(dice.between(1, 4)):
        builder.attempt(dice.pick(moves))
    builder.add(faults.Disk(engine))
    builder.wait_near(dice.pick((SECOND, MINUTE)))


@move(2)
def commit(builder: ScenarioBuilder) -> None:
    builder.add(manual_edits.Commit(builder.any_engine()))
