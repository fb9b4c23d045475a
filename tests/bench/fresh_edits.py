"""How many one-line edits to the library's core does `sim fuzz` catch?

`python -m tests.bench.fresh_edits SEED [--runs N] [--only NUMBER ...]` draws 100 mechanical edits
and gives each the runs of `sim fuzz --seed 0`, in a process of its own. For a survivor it says
whether any answer or any of the specification's synced files differed from the unedited library's,
and whether the two runs had been given the same input until then.
"""

import argparse
import ast
import copy
import difflib
import functools
import gc
import multiprocessing
import operator
import re
from collections import Counter
from fnmatch import fnmatch
from itertools import zip_longest
from pathlib import Path
from random import Random

import trio

import messages
from sim.files.events import Call, Removed, Wrote
from sim.files.places import place_of
from sim.files.port import requests
from sim.fuzz.batch import Plan
from sim.judge import judge
from sim.kernel.traffic import Landed
from sim.mutant import Edit, edited
from sim.script import play

EDITS = 100
SECONDS_PER_RUN_MAX = 0.5
RANDOM_PART = re.compile(r"(\d{13}-[a-z0-9-]+?-)[0-9a-z]{6}(?![a-z0-9-])")
GIVEN, SHOWN = "given", "shown"
SAME, DIFFERS, DIFFERS_ON_OTHER_INPUT = "same", "survived, differs", "differs on other input"

# What no request of the port reaches, or reaches only to word a hint. The library's tests hold it.
LEFT_OUT = """
    activity:* text:* why:* *.statuses *.set_listening *.note_heard *.name_hint *.is_paused
    *:Engine.record_rename *:Engine.settings *:Engine.local_participants *.more_receipts_of
    *.resend *._check_clock_reaches *:_nothing_to_resend *.unread_summary
    *.full_id *:complete_id *:ids_in *.mark_read *.why *:_default_log *:upgrade *:bears_name_of
    *:_is_same *.peek_undelivered *._unreported *._has_hidden_candidate
    *set_reported *:_recorded_keys *:_senders_under
    *:DeliveryCheck.* *:Undelivered.__str__ *.follow *:SentRecords.get *:SentRecords.save
    *:Refused.__str__ version:*
"""

_FLIPPED = {
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
}


def variants(node):
    """What one node may be replaced with."""
    match node:
        case ast.Expr() if "super()" in ast.unparse(node):
            pass  # Code without it cannot replace the function's own.
        case ast.Compare(ops=[first, *rest]):
            yield ast.Compare(node.left, [_FLIPPED[type(first)](), *rest], node.comparators)
        case ast.BoolOp(values=values):
            for dropped in values:
                yield ast.BoolOp(node.op, [each for each in values if each is not dropped])
        case ast.BinOp(op=ast.Add() | ast.Sub()):
            yield node.left
        case ast.UnaryOp(op=ast.Not()):
            yield node.operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield ast.Constant(value + 1)
        case ast.Expr(value=ast.Call()) | ast.Raise() | ast.AugAssign() | ast.Continue():
            yield ast.Pass()
        case ast.Assign(targets=[ast.Attribute() | ast.Subscript()]):
            yield ast.Pass()


def functions():
    for path in sorted(Path(messages.__file__).parent.glob("*.py")):
        for top in ast.parse(path.read_text("utf-8")).body:
            owner, members = (
                (f"{top.name}.", top.body) if type(top) is ast.ClassDef else ("", [top])
            )
            for each in (each for each in members if type(each) is ast.FunctionDef):
                name = f"{path.stem}:{owner}{each.name}"
                is_property = any("property" in ast.unparse(d) for d in each.decorator_list)
                if not is_property and not any(fnmatch(name, left) for left in LEFT_OUT.split()):
                    yield f"messages.{name}", each


def all_edits():
    for name, function in functions():
        source = ast.unparse(function)
        for node in (node for statement in function.body for node in ast.walk(statement)):
            for variant in variants(node):
                changed = copy.deepcopy(function, {id(node): variant})
                yield Edit(name, source, ast.unparse(changed))


def described(edit):
    lines = difflib.ndiff(edit.old.splitlines(), edit.new.splitlines())
    changed = (re.sub(r" +", " ", line) for line in lines if line[0] in "+-")
    return "\n      ".join([edit.function, *changed])


def observed(trace):
    """What a run was given and what it showed, in order, as pairs of a kind and a hash.

    It leaves out what is the implementation's to choose: the wording, the private files, and the
    random part of an id. Ids are numbered instead, so that a change in their order still shows.
    """
    numbers, found = {}, []
    for kind, value in (each for event in trace for each in observations(event)):
        text = repr(value)
        if kind == SHOWN:
            text = RANDOM_PART.sub(
                lambda id: f"{id[1]}{numbers.setdefault(id[0], len(numbers))}", text
            )
        found.append((kind, hash(text)))
    return found


def observations(event):
    if type(event) is Landed and place_of(event.path).area != "private":
        yield GIVEN, (event.at_ms, event.replica, event.path, event.how)
    if type(event) is not Call:
        return
    kind = type(event.request)
    if kind is not requests.Tick or event.crashed:
        yield GIVEN, (event.at_ms, event.crashed)
    yield from (each for op in event.ops if type(op) is Landed for each in observations(op))
    for op in event.ops:
        if type(op) in (Wrote, Removed) and place_of(op.path).area != "private":
            yield SHOWN, op
            yield GIVEN, op.path  # with the random part, which decides the order of later answers
    if kind is requests.Notices:
        yield SHOWN, [notice.id for notice in event.answer or ()]
    elif kind is not requests.Tick:
        yield SHOWN, (event.answer, event.refusal)


def compared(ours, theirs):
    """Faults are placed by counting operations and by chance, so one more write can move them."""
    shown = ([each for each in run if each[0] == SHOWN] for run in (ours, theirs))
    if operator.eq(*shown):
        return SAME
    one, other = next(pair for pair in zip_longest(ours, theirs) if pair[0] != pair[1])
    is_input = all(each and each[0] == GIVEN for each in (one, other))
    return DIFFERS_ON_OTHER_INPUT if is_input else DIFFERS


@functools.cache
def unedited(runs):
    plan, seen = Plan("files", 0), []
    scenarios = [plan.scenario(plan.seed_of(number)) for number in range(runs)]

    async def play_all():
        for scenario in scenarios:
            trace = await play(scenario)
            assert judge(scenario, trace).ok, "the unedited library breaks a rule"
            seen.append(observed(trace))

    trio.run(play_all)
    return list(zip(scenarios, seen, strict=True))


async def fuzz(runs):
    """The edit's fate, and in which run."""
    first_in = {}
    for number, (scenario, seen) in enumerate(unedited(runs), 1):
        trace = await play(scenario)
        if violations := judge(scenario, trace).violations:
            return "caught", f"{violations[0].check} in run {number}"
        if DIFFERS not in first_in:
            first_in.setdefault(compared(observed(trace), seen), number)
    fate = next(each for each in (DIFFERS, DIFFERS_ON_OTHER_INPUT, SAME) if each in first_in)
    return fate, "" if fate == SAME else f"first in run {first_in[fate]}"


def fuzz_edited(edit, runs):
    with edited((edit,)):
        return trio.run(fuzz, runs)


def fate_of(edit, runs):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            return pool.apply_async(fuzz_edited, (edit, runs)).get(SECONDS_PER_RUN_MAX * runs)
        except multiprocessing.TimeoutError:
            return "hung", ""
        except Exception as error:
            return "broke the simulator", repr(error)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--only", type=int, nargs="+", default=range(EDITS), metavar="NUMBER")
    options = parser.parse_args()
    every, fates = list(all_edits()), Counter()
    sample = Random(options.seed).sample(every, EDITS)
    gc.set_threshold(50_000)
    unedited(options.runs)
    gc.freeze()  # The forked processes share the scenarios.
    for number in options.only:
        fate, detail = fate_of(sample[number], options.runs)
        fates[fate] += 1
        told = sample[number].function if fate == "caught" else described(sample[number])
        print(f"{number:3} {fate} {detail}: {told}", flush=True)
    print(f"{fates.total()} of {len(every)} edits: {dict(fates)}")


if __name__ == "__main__":
    main()
