from contextlib import asynccontextmanager

import pytest
import trio

from messages.service import schema
from sim.judge import judge
from sim.kernel.scheduler import open_kernel
from sim.kernel.trace import START_MS
from sim.scenario.load import loads
from sim.script import play
from sim.service.actors.database import Database
from sim.service.events import HandoffsStarted, PacketEnded, RequestServed
from sim.service.requests import GetHistory, GetReceipts, GetSummary, MarkOne, MarkUpTo
from sim.service.world import World

HEAD = """
protocol: service
accounts: {ada: {devices: [phone, laptop]}, bo: {}}
conversations: {c: [ada, bo]}
"""
SEND = "send: {by: ada, in: c, as: m1}"


def scenario_of(*steps):
    return loads(f"{HEAD}steps: [{', '.join(steps)}]")


@asynccontextmanager
async def world_after(*steps):
    scenario = scenario_of(*steps)
    async with open_kernel(0, []) as kernel:
        world = World(kernel, scenario)
        for step in scenario.steps:
            await world.play(step)
        yield world


def served(trace, kind):
    return [each for each in trace if type(each) is RequestServed and type(each.request) is kind]


async def test_each_party_runs_in_a_task_of_its_own():
    async with world_after(SEND, "settle") as world:
        nodes = (world.devices["ada@phone"], world.server, world.transport)
        tasks = [await world.run_on(node, trio.lowlevel.current_task) for node in nodes]
        assert [task.name for task in tasks] == ["ada@phone", "service", "transport"]


async def test_a_crash_ends_the_task_and_only_what_was_committed_survives():
    async with world_after(SEND, "settle") as world:
        task = world.server.actor.task
        world.server.db.execute("DELETE FROM messages")
        world.server.crash()
        world.server.start()
        await world.kernel.sleep(0)
        assert task not in trio.lowlevel.current_task().child_nurseries[-1].child_tasks
        assert len(world.server.serve("", GetHistory("bo", "c", None, 9))) == 1


async def test_an_answer_does_not_reach_a_later_run_of_its_device():
    async with world_after(SEND, "crash: ada", "start: ada", "wait: 1s") as world:
        trips = [each for each in world.kernel.trace if type(each) is PacketEnded]
        assert [each.status for each in trips if each.target == "ada@phone"] == ["unreachable"]


@pytest.mark.parametrize(
    "trouble",
    [
        "offline: ada",
        "service: busy",
        "crash: service",
        "link: {loss: 100%}",
        "handoff: {to: bo, accept: false}",
    ],
)
async def test_settling_does_not_wait_for_a_retry_that_cannot_succeed(trouble):
    async with world_after(trouble, SEND, "settle") as world:
        assert world.kernel.now_ms - START_MS <= 30


async def test_settling_waits_for_a_retry_that_can_succeed_and_no_longer():
    async with world_after("service: busy", SEND, "settle", "service: up", "settle") as world:
        assert world.requests["m1"] in world.server.codes
        assert 1000 < world.kernel.now_ms - START_MS < 1300


@pytest.mark.parametrize(
    "trouble", ["handoff: {to: bo, accept: false}", "offline: ada", "link: {loss: 100%}"]
)
async def test_a_year_of_retries_that_cannot_succeed_is_a_few_events(trouble):
    async with world_after(SEND, trouble, "wait: 365d") as world:
        assert len(world.kernel.trace) < 100


async def test_a_declined_handoff_is_tried_again():
    async with world_after("handoff: {to: bo, accept: false}", SEND, "wait: 1m") as world:
        offers = [each.packet for each in world.kernel.trace if type(each) is HandoffsStarted]
        assert [each.handoffs[0].number for each in offers[:3]] == [1, 2, 3]


async def test_copies_of_a_receipt_reach_the_library_and_copies_of_a_bulk_call_do_not():
    bulk = "bulk: {by: bo, in: c, up_to: m1, kind: delivered}"
    receipt = "receipt: {by: bo, id: m1, kind: read}"
    trace = await play(scenario_of(SEND, "settle", "link: {duplicate: 100%}", bulk, receipt))
    assert (len(served(trace, MarkUpTo)), len(served(trace, MarkOne))) == (1, 2)


async def test_a_backlog_looks_like_messages_that_were_sent_and_handed_off():
    send = "send: {by: ada, in: c, body: imported}"
    answers = []
    for steps in ([send, send, "settle"], ["backlog: {by: ada, in: c, count: 2}"]):
        async with world_after("link: {delay: 0ms}", *steps) as world:
            asked = (GetHistory("bo", "c", None, 9), GetSummary("bo", "c"), GetSummary("ada", "c"))
            asked += (GetReceipts("ada", "c", "001"),)
            answers.append([world.server.serve("", each) for each in asked])
    assert answers[0] == answers[1]


async def test_a_backlog_that_is_copied_equals_one_that_is_inserted():
    dumps = []
    for counts in ([1000], [1, 999]):
        async with world_after(
            *(f"backlog: {{by: ada, in: c, count: {n}}}" for n in counts)
        ) as world:
            dumps.append(list(world.server.db.iterdump()))
    assert dumps[0] == dumps[1]


async def test_a_run_that_is_cut_short_hands_on_its_databases_empty():
    async with world_after(SEND, "settle") as world:
        databases = world.server.db, world.devices["ada@phone"].db
    del world
    for db, format in zip(databases, (schema.SERVICE, schema.OUTBOX), strict=True):
        assert Database.acquire(format) is db
        assert not [line for line in db.iterdump() if line.startswith("INSERT")]


async def test_a_long_queue_reaches_the_unread_cap_through_the_outbox():
    sends = f"repeat: {{times: 1001, steps: [{SEND}]}}"
    summary = "{summary: {by: bo, in: c}, expect: {unread_count: 1000}}"
    scenario = scenario_of(sends, "settle", summary)
    outcome = judge(scenario, await play(scenario))
    assert outcome.ok
    assert outcome.counts["unread.over-cap"]


@pytest.mark.parametrize(("count", "refused"), [(100, ""), (101, ", refused: validation_error")])
async def test_a_bundle_folds_a_hundred_messages_at_most(count, refused):
    labels = [f"m{n}" for n in range(count)]
    stored = [f"backlog: {{by: ada, in: c, count: 1, as: {each}}}" for each in labels]
    bundle = f"{{bundle: {{by: ada, in: c, ids: [{', '.join(labels)}]}}{refused}}}"
    scenario = scenario_of(*stored, bundle)
    assert judge(scenario, await play(scenario)).ok
