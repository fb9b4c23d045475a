import trio

from sim.files.events import Call, Wrote, WroteLocal
from sim.files.port import requests
from sim.kernel.scheduler import open_kernel
from sim.kernel.traffic import Landed
from sim.scenario.load import loads
from sim.scenario.protocol import protocol_named
from sim.script import play

HEAD = """
engines: {east: {person: Ada}, west: {person: Bo}}
steps:
  - join: {agent: b, engine: west, name: smith}
  - settle
"""


def calls(trace, kind):
    return [e for e in trace if type(e) is Call and type(e.request) is kind]


async def test_a_crash_cancels_the_tasks_of_the_engine_and_its_agents():
    scenario = loads(HEAD + "  - list: {by: b}\n  - crash: west")
    async with open_kernel(0, []) as kernel:
        world = protocol_named("files").world(kernel, scenario)
        nursery = trio.lowlevel.current_task().child_nurseries[-1]
        await world.begin()
        alive = []
        for step in scenario.steps:
            await world.play(step)
            alive.append({task.name for task in nursery.child_tasks})
    assert alive[-2:] == [{"east", "west", "b", "link"}, {"east", "link"}]


async def test_a_crash_falls_between_two_writes_of_one_call():
    trace = await play(loads(HEAD + "  - rename: {who: b, name: x, crash_at: 2}"))
    [rename] = calls(trace, requests.Rename)
    assert rename.crashed
    assert [type(op) for op in rename.ops] == [WroteLocal]


async def test_a_file_lands_between_two_operations_and_is_heard_of_afterwards():
    steps = "  - send: {by: Ada, to: smith}\n  - post: {by: Bo, arrive_at: 2}"
    trace = await play(loads(HEAD + steps))
    [post] = calls(trace, requests.Post)
    assert [type(op) for op in post.ops] == [WroteLocal, Landed, Wrote]
    tick = trace[trace.index(post) + 1]
    assert type(tick.request) is requests.Tick
    assert tick.ops[-1].path.startswith("agents/receipts/")


async def test_all_that_lands_in_a_millisecond_takes_one_tick():
    steps = "  - repeat: {times: 9, steps: [post: {by: Ada}]}\n  - settle"
    ticks = calls(await play(loads(HEAD + steps), ending=False), requests.Tick)
    assert [tick.engine for tick in ticks if tick.at_ms == ticks[-1].at_ms] == ["west"]


async def test_a_long_wait_costs_no_more_events_than_a_day():
    day, year = [await play(loads(f"{HEAD}  - wait: {time}")) for time in ("1d", "365d")]
    assert len(year) == len(day)


async def test_an_empty_replica_gets_no_file_before_its_engine_has_started():
    engines = "engines: {east: {person: Ada}, west: {person: Bo, empty: true}}\n"
    trace = await play(loads(engines + "steps: [post: {by: Ada}, settle, start: west, settle]"))
    landings = [at for at, e in enumerate(trace) if type(e) is Landed and e.replica == "west"]
    assert trace.index(calls(trace, requests.Start)[-1]) < landings[0]


async def test_engines_on_one_machine_share_its_clock():
    engines = "engines: {east: {person: Ada, skew: 1s}, west: {person: Bo, machine: east}}\n"
    steps = "steps: [clock: {engine: west, jump: 2s}, list: {by: Ada}, list: {by: Bo}]"
    lists = calls(await play(loads(engines + steps), ending=False), requests.List)
    assert [call.clock_ms - call.at_ms for call in lists] == [3000, 3000]


async def test_no_trace_holds_the_content_of_a_local_file():
    trace = await play(loads(HEAD + "  - send: {by: Ada, to: smith}\n  - damage: {who: b}"))
    assert "local/" in ascii(trace)
    assert not [e for e in trace if getattr(e, "path", "").startswith("local/")]
    written = [op for e in trace if type(e) is Call for op in e.ops if type(op) is Wrote]
    assert not [op for op in written if op.path.startswith("local/")]
