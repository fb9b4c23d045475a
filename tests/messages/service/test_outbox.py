from random import Random

import pytest

from messages.service import (
    Busy,
    Offline,
    Outbox,
    Refused,
    SendFailed,
    State,
    pump_outbox,
    send_and_wait,
    wait_until_sent,
)
from tests.messages.service.world import refused, sqlite_steps, unchanged


@pytest.fixture
def db(open_db):
    return open_db()


@pytest.fixture
def outbox(db, world):
    return Outbox(db, "ada", clock=world.clock, random=Random(0))


@pytest.fixture
def sleep(world):
    def advance(seconds):
        world.clock.now_ms += round(seconds * 1000)

    return advance


def raising(error):
    def transport(request):
        raise error

    return transport


def bodies(service):
    return [message.body for message in service.history("bo", "pair")]


def test_a_message_is_waiting_until_the_service_has_it(outbox, service):
    entry = outbox.queue("pair", "hello")
    assert (entry.state, outbox.entries(), bodies(service)) == (State.WAITING, (entry,), [])
    assert pump_outbox(outbox, service.send) == 1
    assert outbox.answer(entry.request.key) == service.message("ada", "pair", "000")
    assert (outbox.entries(), outbox.next_attempt_ms()) == ((), None)


@pytest.mark.parametrize(
    ("error", "code"), [(Busy(), "busy"), (TimeoutError(), "timeout"), (OSError("\udcff"), "error")]
)
def test_five_attempts_with_doubling_pauses_end_in_failed(world, outbox, error, code):
    outbox.queue("pair", "hello", key="k")
    for pause_ms in (1_000, 2_000, 4_000, 8_000):
        pump_outbox(outbox, raising(error))
        due_ms = outbox.next_attempt_ms()
        assert pause_ms <= due_ms - world.clock() <= pause_ms * 1.2
        world.clock.now_ms = due_ms - 1
        assert outbox.start_attempts() == ()
        world.clock.now_ms = due_ms
    pump_outbox(outbox, raising(error))
    entry = outbox.entry("k")
    assert (entry.state, entry.attempts, entry.failure.code) == (State.FAILED, 5, code)
    assert outbox.next_attempt_ms() is None


def test_a_refusal_fails_at_once_and_blocks_nothing(outbox, service):
    outbox.queue("pair", "a bundle of nothing", key="k", folds=["zzz"])
    outbox.queue("pair", "next")
    pump_outbox(outbox, service.send)
    (entry,) = outbox.entries()
    assert (entry.state, entry.attempts, entry.failure.status) == (State.FAILED, 1, 404)
    assert bodies(service) == ["next"]


def test_being_offline_uses_no_attempt_and_reconnecting_ends_the_wait(world, outbox, service):
    outbox.queue("pair", "hello", key="k")
    for _ in range(10):
        world.clock.now_ms = outbox.next_attempt_ms()
        pump_outbox(outbox, raising(Offline()))
    assert (outbox.entry("k").state, outbox.entry("k").attempts) == (State.WAITING, 0)
    assert pump_outbox(outbox, service.send) == 0
    outbox.reconnect()
    assert pump_outbox(outbox, service.send) == 1


def test_an_attempt_in_flight_when_the_network_goes_is_made_again_on_its_return(outbox):
    outbox.queue("pair", "hello", key="k")
    (cut_off,) = outbox.start_attempts()
    outbox.disconnect()
    outbox.finish_attempt(cut_off, TimeoutError())
    assert (outbox.entry("k").attempts, outbox.entry("k").failure.code) == (0, "offline")
    outbox.reconnect()
    assert [attempt.number for attempt in outbox.start_attempts()] == [1]


def test_each_conversation_sends_one_at_a_time_oldest_first(outbox, service):
    for conversation, key in [("pair", "a"), ("pair", "b"), ("team", "c")]:
        outbox.queue(conversation, "hello", key=key)
    first, other = outbox.start_attempts()
    assert (first.request.key, other.request.key) == ("a", "c")
    outbox.finish_attempt(first, Busy())
    assert outbox.start_attempts() == ()
    outbox.finish_attempt(first, service.send(first.request))
    assert [attempt.request.key for attempt in outbox.start_attempts()] == ["b"]


def test_a_retry_after_lost_answers_stores_the_message_once(outbox, service, sleep):
    def lose_the_answer(request):
        service.send(request)
        raise TimeoutError

    with pytest.raises(SendFailed) as failed:
        send_and_wait(outbox, "pair", "hello", lose_the_answer, sleep=sleep)
    key = failed.value.entry.request.key
    outbox.retry(key)
    assert (outbox.entry(key).state, outbox.entry(key).attempts) == (State.WAITING, 0)
    assert wait_until_sent(outbox, key, service.send, sleep=sleep).id == "000"
    assert bodies(service) == ["hello"]


def test_only_a_failed_message_is_retried_or_discarded(db, outbox, service):
    outbox.queue("nowhere", "hello", key="k")
    for call in (outbox.retry, outbox.discard):
        with refused(db, 409, "conflict"):
            call("k")
    pump_outbox(outbox, service.send)
    outbox.discard("k")
    for call in (outbox.retry, outbox.discard):
        with refused(db, 404, "not_found"):
            call("k")


def test_queueing_under_a_key_again_adds_nothing(db, outbox):
    entry = outbox.queue("pair", "hello", key="k")
    with unchanged(db):
        assert outbox.queue("pair", "hello", key="k") == entry
    with refused(db, 409, "conflict"):
        outbox.queue("pair", "other", key="k")


def test_a_message_that_could_never_be_sent_is_not_queued(db, outbox):
    with refused(db, 422, "validation_error"):
        outbox.queue("pair", "")


def test_after_a_time_out_only_a_late_success_counts(world, db, outbox, service):
    outbox.queue("pair", "hello")
    (first,) = outbox.start_attempts()
    world.clock.now_ms = first.deadline_ms + 1_200
    (second,) = outbox.start_attempts()
    assert (second.request, second.number) == (first.request, 2)
    with unchanged(db):
        outbox.finish_attempt(first, Busy())
    outbox.finish_attempt(first, service.send(first.request))
    outbox.finish_attempt(second, Busy())
    assert outbox.entries() == ()


def test_a_clock_set_back_strands_no_message(world, outbox, service):
    outbox.queue("pair", "hello")
    world.clock.now_ms -= 600_000
    assert pump_outbox(outbox, service.send) == 1


def test_a_wait_that_times_out_leaves_the_message_waiting(world, outbox, sleep):
    start_ms = world.clock()
    with pytest.raises(TimeoutError):
        send_and_wait(outbox, "pair", "hello", raising(Offline()), timeout_ms=60_100, sleep=sleep)
    assert world.clock() == start_ms + 60_100
    assert [entry.state for entry in outbox.entries()] == [State.WAITING]


def test_a_wait_gets_the_answer_when_someone_else_made_the_attempt(db, outbox, service):
    outbox.queue("pair", "hello", key="k")
    pump_outbox(outbox, service.send)
    assert wait_until_sent(outbox, "k", raising(AssertionError())).body == "hello"
    with refused(db, 404, "not_found"):
        wait_until_sent(outbox, "never queued", service.send)


def test_the_answer_to_the_first_of_many_sends_is_still_there(outbox, service):
    for n in range(1_100):
        outbox.queue("pair", "hello", key=f"k{n}")
    assert pump_outbox(outbox, service.send) == 1_100
    assert wait_until_sent(outbox, "k0", raising(AssertionError())).id == "000"


def test_a_retried_message_goes_before_a_newer_one_that_is_backing_off(outbox, service):
    outbox.queue("pair", "older", key="k")
    pump_outbox(outbox, raising(Refused(403, "forbidden", "")))
    outbox.queue("pair", "newer")
    pump_outbox(outbox, raising(Busy()))
    outbox.retry("k")
    outbox.reconnect()
    assert [attempt.request.body for attempt in outbox.start_attempts()] == ["older"]


def test_a_send_costs_the_same_however_many_conversations_wait(open_db, world):
    def steps_with(conversations):
        outbox = Outbox(db := open_db(), "ada", clock=world.clock, random=Random(0))
        for n in range(300):
            outbox.queue(f"c{n % conversations}", "hello")
        steps = sqlite_steps(
            db, lambda: pump_outbox(outbox, lambda _: outbox.next_attempt_ms() and answer)
        )
        assert outbox.entries() == ()
        return steps

    answer = world.service.message("ada", "pair", world.send())
    assert steps_with(300) < 1.2 * steps_with(1)
