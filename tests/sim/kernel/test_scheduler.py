import pytest
import trio

from sim.kernel.clock import Clock
from sim.kernel.scheduler import Actor, Runaway, open_kernel
from sim.kernel.trace import START_MS


async def test_each_actor_runs_its_jobs_in_its_own_task():
    tasks = []
    async with open_kernel(0, []) as kernel:
        east, west = Actor("east"), Actor("west")
        for delay_ms, actor in enumerate([east, west, east]):
            kernel.after(delay_ms, actor, lambda: tasks.append(trio.lowlevel.current_task()))
        await kernel.settle()
    assert [task.name for task in tasks] == ["east", "west", "east"]
    assert tasks[0] is tasks[2]


async def order_of_ties(seed):
    order = []
    async with open_kernel(seed, []) as kernel:
        for number in range(8):
            kernel.after(5, Actor(str(number)), order.append, number)
        await kernel.sleep(5)
    return order


async def test_the_seed_alone_breaks_ties():
    assert await order_of_ties(1) == await order_of_ties(1)
    assert await order_of_ties(1) != await order_of_ties(2)


async def test_the_script_resumes_after_all_else_in_its_millisecond():
    done = []
    async with open_kernel(0, []) as kernel:
        kernel.after(5, None, kernel.after, 0, Actor("late"), done.append, "caused")
        kernel.after(6, None, done.append, "too late")
        await kernel.sleep(5)
        assert (done, kernel.now_ms) == (["caused"], START_MS + 5)


async def test_settling_does_not_wait_for_a_job_that_is_not_awaited():
    done = []
    async with open_kernel(0, []) as kernel:
        kernel.after(10, None, done.append, "awaited")
        kernel.after(5, None, done.append, "on the way", awaited=False)
        kernel.after(99, None, done.append, "timer", awaited=False)
        await kernel.settle()
    assert done == ["on the way", "awaited"]


@pytest.mark.parametrize("by_itself", [False, True])
async def test_a_stopped_actor_ends_and_its_jobs_are_dropped(by_itself):
    done = []
    async with open_kernel(0, []) as kernel:
        actor = Actor("east")
        kernel.after(0, actor, done.append, "before")
        kernel.after(1, actor if by_itself else None, kernel.stop, actor)
        kernel.after(2, actor, done.append, "after")
        await kernel.settle()
        assert not trio.lowlevel.current_task().child_nurseries[-1].child_tasks
    assert done == ["before"]


async def test_leaving_the_kernel_unwinds_each_actor_once_and_drops_what_is_due():
    done = []

    class Tidy(Actor):
        async def run(self, kernel):
            try:
                await super().run(kernel)
            finally:
                done.append(self.name)

    async with open_kernel(0, []) as kernel:
        east, west = Tidy("east"), Tidy("west")
        for actor in (east, west):
            kernel.after(0, actor, list)
        await kernel.settle()
        kernel.stop(east)
        kernel.after(0, None, done.append, "due")
    assert sorted(done) == ["east", "west"]


async def test_a_stopped_actor_is_told_of_each_event_that_is_dropped_when_it_comes_due():
    dropped = []
    async with open_kernel(0, []) as kernel:
        actor = Actor("east")
        actor.on_dropped = lambda event: dropped.append((event, kernel.now_ms - START_MS))
        kernel.send(actor, "late", 5)
        kernel.stop(actor)
        await kernel.settle()
    assert dropped == [("late", 5)]


async def test_a_run_that_keeps_itself_busy_is_cut_off():
    with pytest.RaisesGroup(Runaway):
        async with open_kernel(0, []) as kernel:

            def again():
                kernel.after(1, None, again)

            kernel.events_left = 100
            again()
            await kernel.settle()


async def test_one_stream_is_not_disturbed_by_draws_from_another():
    async with open_kernel(3, []) as kernel:
        first = kernel.stream("a").random()
        assert kernel.stream("b").random() != first
        assert kernel.stream("a").random() == first


@pytest.mark.parametrize("drift_ppm", [0, 50, -100_000])
async def test_a_clock_tells_when_it_will_first_show_a_reading(drift_ppm):
    async with open_kernel(0, []) as kernel:
        clock = Clock(kernel, 400, drift_ppm)
        clock.jump(-1000)
        reading_ms = START_MS + 1_234_567
        await kernel.sleep(clock.true_time_of(reading_ms) - START_MS - 1)
        assert clock.read() < reading_ms
        await kernel.sleep(1)
        assert clock.read() >= reading_ms
