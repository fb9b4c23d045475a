import trio

from sim.files.events import Call, Tick, Wrote
from sim.kernel.agenda import open_kernel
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


def calls(trace, word):
    return [e for e in trace if type(e) is Call and getattr(e.verb, "word", None) == word]


async def test_a_crash_cancels_the_engine_and_its_agents():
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
    [rename] = calls(
        await play(loads(HEAD + "  - rename: {who: b, name: x, crash_at: 2}")), "rename"
    )
    assert rename.crashed
    assert [op.path for op in rename.ops] == ["local/agents/names/agent-b.json"]


async def test_a_file_lands_between_two_operations_and_is_heard_of_afterwards():
    steps = "  - send: {by: Ada, to: smith}\n  - post: {by: Bo, arrive_at: 2}"
    trace = await play(loads(HEAD + steps))
    [post] = calls(trace, "post")
    assert [type(op) for op in post.ops] == [Landed, Wrote]
    tick = trace[trace.index(post) + 1]
    assert type(tick.verb) is Tick
    assert tick.ops[-1].path.endswith("/agent-b.json")


async def test_a_long_wait_costs_no_more_events_than_a_day():
    day, year = [await play(loads(f"{HEAD}  - wait: {time}")) for time in ("1d", "365d")]
    assert len(year) == len(day)
