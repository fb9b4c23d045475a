"""A call, part by part, to show where two runs of it differ."""

import json
from collections.abc import Iterator

from sim.files.events import Call, Loaded, Removed, Warned, Wrote, WroteLocal
from sim.files.port.requests import camel_case
from sim.files.port.wire import to_json
from sim.kernel.trace import Event
from sim.text import quoted

_OPERATIONS = {Loaded: "read of", Removed: "removal of", Warned: "warning about"}


def details(event: Event) -> Iterator[tuple[str, str]]:
    if type(event) is not Call:
        return
    call = f"{event.engine}'s {camel_case(event.request.method)}"
    yield f"the request for {call}", _json(event.request)
    for op in event.ops:
        if type(op) is Wrote:
            yield f"the write of {quoted(op.path)} in {call}", op.data.decode(errors="replace")
        elif type(op) is WroteLocal:
            yield f"the write of {quoted(op.path)} in {call}", f"{op.size_bytes:,} bytes"
        elif type(op) in _OPERATIONS:
            yield f"the {_OPERATIONS[type(op)]} {quoted(op.path)} in {call}", ""
    refusal = {"refused": event.refusal, "reason": event.reason}
    yield f"the answer to {call}", _json(refusal if event.refusal else event.answer)
    yield f"the answer to `me` after {call}", _json(event.me)
    yield f"the answer to `participants` after {call}", _json(event.roster)


def _json(value: object) -> str:
    return json.dumps(value, default=to_json, ensure_ascii=False)
