from messages.service import Handoff, Service, State, pump_handoffs
from tests.messages.service.world import Clock, World


def test_declined_handoffs_back_off_to_a_minute_and_never_fail(world: World, clock: Clock) -> None:
    code = world.send()
    waits_s = []
    for _ in range(9):
        assert world.hand_off() == 0
        waits_s.append(((world.service.next_handoff_ms() or 0) - clock()) / 1000)
        clock.sleep(waits_s[-1])
    assert (waits_s, world.status(code)) == ([1, 2, 4, 8, 16, 32, 60, 60, 60], State.SENT)
    world.hand_off("bo")
    assert world.status(code) is State.DELIVERED


def test_a_handoff_cut_off_by_a_crash_is_offered_again(world: World, clock: Clock) -> None:
    world.send()
    (first,) = world.service.start_handoffs()
    restarted = Service(world.db, clock=clock)
    assert restarted.start_handoffs() == ()
    clock.sleep(10)
    assert restarted.start_handoffs() == (Handoff("bo", first.event, number=2),)


def test_a_late_acceptance_counts_once_and_a_late_decline_not(world: World, clock: Clock) -> None:
    code = world.send()
    (first,) = world.service.start_handoffs()
    clock.sleep(10)
    (second,) = world.service.start_handoffs()
    world.service.finish_handoff(first, accepted=False)
    assert world.service.next_handoff_ms() == clock() + 10_000
    for handoff in (first, second, first):
        world.service.finish_handoff(handoff, accepted=True)
    assert (world.heard(), world.unread()) == ([(code, State.DELIVERED)], 1)


def test_a_status_event_is_handed_to_the_sender(world: World) -> None:
    world.send()
    (original,) = world.service.start_handoffs()
    world.service.finish_handoff(original, accepted=True)
    (status,) = world.service.start_handoffs()
    assert (original.account, original.event.body) == ("bo", "hello")
    assert (status.account, status.event.status) == ("ada", State.DELIVERED)


def test_only_the_original_event_delivers_a_message(world: World) -> None:
    code = world.service.delete("ada", "c", world.send()).id
    assert pump_handoffs(world.service, lambda handoff: handoff.event.type != "message") == 1
    assert world.status(code) is State.SENT


def test_a_clock_set_back_does_not_strand_a_handoff(world: World, clock: Clock) -> None:
    world.send()
    clock.sleep(-86_400)
    assert world.service.next_handoff_ms() == clock()
    assert world.hand_off("ada", "bo") == 2
    assert world.service.next_handoff_ms() is None


def test_pumping_ends_though_a_slow_transport_keeps_failing(world: World, clock: Clock) -> None:
    def broken(handoff: Handoff) -> bool:
        clock.sleep(100)
        raise ConnectionError

    world.send("team")
    assert pump_handoffs(world.service, broken) == 0
