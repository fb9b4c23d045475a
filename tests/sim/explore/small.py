"""Small generated scenarios, and all that a search of one can come to."""

from collections import defaultdict
from itertools import takewhile
from random import Random

import attrs
import trio

from sim.explore.batch import judge_run, play_branch
from sim.explore.run import Branch, ChoicePoint
from sim.files.events import Call, Stopped
from sim.kernel.traffic import Landed
from sim.runner import planted
from sim.scenario.events import Stepped
from sim.scenario.load import loads
from sim.scenario.model import BadScenario
from sim.service.events import HandoffsFinished, HandoffsStarted, OutboxCalled, RequestServed

FILES_HEADS = (
    """engines: {east: {person: Ada}, west: {person: Bo}}
steps:
  - join: {agent: a, engine: west, name: scout}
  - settle
""",
    """engines: {east: {person: Ada}, west: {person: Bo}, north: {person: Bo}}
steps:
  - send: {by: Ada, to: Bo, as: m}
  - settle
""",
    """engines: {east: {person: Ada}, west: {person: Bo}, north: {person: Cy}}
steps:
""",
    """engines: {east: {person: Ada}, west: {person: Ada}}
steps:
  - join: {agent: a, engine: west, name: scout}
  - send: {by: a, to: Ada, as: m}
  - settle
""",
)
FILES_STEPS = (
    *("send: {by: Ada@east, to: scout, as: m}", "send: {by: Ada@east, to: Bo, as: m}"),
    *("send: {by: a, to: Ada, as: m}", "post: {by: Ada@east}", "read: {by: a, id: m}"),
    *("read: {by: Bo@west, id: m}", "read: {by: Bo@north, id: m}", "read: {by: Ada@east, id: m}"),
    *("read: {by: Ada@west, id: m}", "list: {by: a}", "list: {by: Ada@east, sent: true}"),
    *("rename: {who: a, name: ranger}", "rename: {who: a, name: smith}", "leave: a"),
    *("join: {agent: b, engine: east, name: smith}", "list: {by: Bo@west, arrive_at: 1}"),
    *("wait: 2s", "wait: 2h", "settle", "crash: west", "start: west", "heal"),
    *("cut: {from: east, to: west}", "hold: {id: m, to: west}", "delete: {engine: east, id: m}"),
)
SERVICE_HEADS = (
    """protocol: service
accounts: {ada: {}, bo: {}}
conversations: {c: [ada, bo]}
steps:
""",
    """protocol: service
accounts: {ada: {}, bo: {devices: [phone, laptop]}}
conversations: {c: [ada, bo]}
steps:
  - backlog: {by: ada, in: c, count: 1, as: m}
""",
)
SERVICE_STEPS = (
    *("send: {by: ada, in: c, as: m}", "send: {by: bo, in: c}", "state: {by: ada, id: m}"),
    *("receipt: {by: bo@phone, id: m, kind: read, wait: false}", "summary: {by: bo, in: c}"),
    *("receipt: {by: bo@laptop, id: m, kind: delivered, wait: false}", "settle", "wait: 1s"),
    *("receipt: {by: bo, id: m, kind: read}", "offline: ada", "crash: service", "service: busy"),
    "handoff: {to: bo, accept: false}",
)


def generated(protocol, seed, length):
    heads, steps = (
        (FILES_HEADS, FILES_STEPS) if protocol == "files" else (SERVICE_HEADS, SERVICE_STEPS)
    )
    rng, text = Random(seed), heads[seed % len(heads)]
    while length:
        longer = f"{text}  - {rng.choice(steps)}\n"
        try:
            loads(longer)
        except BadScenario:
            continue
        text, length = longer, length - 1
    return text


def outcomes(plan, faults, runs_max=10**9):
    """Each schedule as its places saw it, with the rules that broke; and the number of runs.

    Unlike the command, it goes on after a failure. None if that takes too many runs.
    """
    found, broken, runs = set(), set(), 0

    async def search(plan):
        nonlocal runs
        left, tied = [Branch(ChoicePoint([]))], set()
        while left and runs <= runs_max:
            run, trace = await play_branch(plan, left.pop())
            runs += 1
            left += run.branches()
            tied.update(run.tied)
            if run.needs_judging:
                broken.update(each.check for each in judge_run(plan, run, trace).violations)
            if run.is_schedule:
                found.add(seen_by_places(trace))
        if plan.reduce and not tied <= plan.tied:
            await search(attrs.evolve(plan, tied=plan.tied | tied))

    with planted(*plan.target.mutants):
        for count in range(faults + 1):
            trio.run(search, attrs.evolve(plan, faults=count))
    return (found, broken, runs) if runs <= runs_max else None


def seen_by_places(trace):
    """Each request, answer and write at each place before the ending, and the files around them."""
    seen, files = defaultdict(list), defaultdict(dict)
    for event in takewhile(lambda each: type(each) is not Stepped or each.step, trace):
        if type(event) is Landed:
            files[event.replica][event.path] = event.data
        elif type(event) in (Call, Stopped):
            seen[event.engine].append((repr(event), *sorted(files.pop(event.engine, {}).items())))
        elif type(event) is OutboxCalled:
            seen[event.device].append(repr(event))
        elif type(event) in (RequestServed, HandoffsStarted, HandoffsFinished):
            seen["service"].append(repr(event))
    for name, unseen in files.items():
        seen[name].append(tuple(sorted(unseen.items())))
    return frozenset((name, *events) for name, events in seen.items())
