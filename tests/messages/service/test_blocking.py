import pytest

from messages.service import (
    Busy,
    Message,
    Offline,
    Outbox,
    Send,
    SendFailed,
    State,
    pump_outbox,
    send_and_wait,
    wait_until_sent,
)
from tests.messages.service.world import Clock, World


def offline(request: Send) -> Message:
    raise Offline


def test_waiting_rides_out_trouble_and_keeps_the_order(
    outbox: Outbox, world: World, clock: Clock
) -> None:
    troubles = [Busy(), Offline(), ConnectionError()]

    def flaky(request: Send) -> Message:
        if troubles:
            raise troubles.pop()
        return world.service.send(request)

    outbox.queue("c", "first")
    message = send_and_wait(outbox, "c", "second", flaky, sleep=clock.sleep)
    assert (message.id, message.body, message.status) == ("001", "second", State.SENT)


def test_waiting_for_a_message_that_fails_raises(outbox: Outbox, world: World) -> None:
    with pytest.raises(SendFailed, match="not_found") as caught:
        send_and_wait(outbox, "nowhere", "hi", world.service.send)
    assert outbox.entries() == (caught.value.entry,)


def test_a_wait_that_times_out_leaves_the_message_waiting(outbox: Outbox, clock: Clock) -> None:
    start_ms = clock()
    with pytest.raises(TimeoutError):
        send_and_wait(outbox, "c", "hi", offline, timeout_ms=60_100, sleep=clock.sleep)
    assert clock() - start_ms == 60_100
    assert [entry.state for entry in outbox.entries()] == [State.WAITING]


def test_a_waiter_gets_the_answer_that_another_driver_fetched(outbox: Outbox, world: World) -> None:
    key = outbox.queue("c", "hi").request.key
    pump_outbox(outbox, world.service.send)
    assert wait_until_sent(outbox, key, offline).id == "000"


def test_pumping_ends_when_the_device_is_offline(outbox: Outbox, clock: Clock) -> None:
    def slowly_offline(request: Send) -> Message:
        clock.sleep(6)
        raise Offline

    for conversation in ("c", "team"):
        outbox.queue(conversation, "hi")
    assert pump_outbox(outbox, slowly_offline) == 0
