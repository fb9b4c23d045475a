import signal

import pytest

from sim.files.port.driftpost import Driftpost
from sim.scenario.load import loads
from sim.script import trace_of
from sim.target import Target

TWO_SENDS = """engines: {east: {person: Ada}, west: {person: Bo}}
steps:
  - send: {by: Ada, to: Bo}
  - send: {by: Ada, to: Bo}
"""


class Interrupted(Driftpost):
    presses = sends = 0

    def send(self, request):
        for _ in range(Interrupted.presses):
            signal.raise_signal(signal.SIGINT)
        Interrupted.sends += 1
        return super().send(request)


@pytest.fixture(autouse=True)
def _usual_handler():
    """A background job starts with Ctrl-C ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize(("presses", "sends"), [(1, 1), (2, 0)])
def test_one_interrupt_waits_for_the_step_to_end_and_a_second_does_not(presses, sends):
    Interrupted.presses, Interrupted.sends = presses, 0
    with pytest.raises(KeyboardInterrupt):
        trace_of(loads(TWO_SENDS), Target(impl=f"{__name__}:Interrupted"))
    assert Interrupted.sends == sends
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert trace_of(loads(TWO_SENDS))


def test_an_interrupt_in_the_last_step_is_not_lost():
    Interrupted.presses = 1
    one_send = loads(TWO_SENDS.rpartition("  - send")[0])
    with pytest.raises(KeyboardInterrupt):
        trace_of(one_send, Target(impl=f"{__name__}:Interrupted"), ending=False)
