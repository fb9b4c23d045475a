"""From a `Target` to an implementation."""

import importlib
import os
import sys
import time
from collections.abc import Iterable
from contextlib import nullcontext
from importlib.machinery import PathFinder
from importlib.util import find_spec
from typing import Any

from sim.files.port.host import DiskError, Host, Implementation, Process, Refusal
from sim.files.port.requests import EVERYTHING, REQUIRED, Request
from sim.files.port.time_limit import TimedOut, TimeLimit, interrupted_after
from sim.files.port.wire import WrongForm, reader_for
from sim.scenario.model import unknown
from sim.scenario.protocol import PROTOCOLS, protocol_named
from sim.target import BadTarget, ImplementationFailed, Target
from sim.text import printable, quoted
from sim.tracebacks import traceback_lines


def implementation_of(target: Target) -> Implementation:
    if target.command is not None:
        from sim.files.port.program import pool_for

        pool = pool_for(target.command, target.shows_log)
        return Implementation(_supported(pool.supports(), target), pool.launch)
    cls, limit = _class_named(target.impl or ""), TimeLimit()
    supports = _supported(getattr(cls, "supports", ()), target)
    return Implementation(supports, lambda host: nullcontext(_checked(cls, host, limit)))


def _supported(names: object, target: Target) -> frozenset[str]:
    if isinstance(names, str) or not isinstance(names, Iterable):
        raise BadTarget(f"{target.name}: `supports` should be a list of names, not {names!r}")
    listed = list(map(str, names))
    for name in listed:
        if name not in EVERYTHING:
            raise BadTarget(
                f"{target.name} supports an {unknown('call', name, sorted(EVERYTHING))}"
            )
    return REQUIRED.union(listed)


def _class_named(path: str) -> Any:
    module, colon, name = path.partition(":")
    if not (module and colon and name) or module.endswith(".py") or os.sep in module:
        raise BadTarget(f"--impl takes MODULE:NAME, such as my_engine:Engine, not {quoted(path)}")
    _put_current_folder_first()
    try:
        cls = getattr(importlib.import_module(module), name)
    except (Exception, SystemExit) as error:
        lines = traceback_lines(error) or [f"{type(error).__name__}: {error}"]
        raise BadTarget("\n".join([f"--impl {path} cannot be imported.", *lines])) from None
    if not (isinstance(cls, type) and {"start", "__call__"}.intersection(dir(cls))):
        raise BadTarget(f"--impl {path}: this is not a class with a method for each request")
    return cls


def _put_current_folder_first() -> None:
    """As `python -m` does. A `messages` package in that folder then replaces driftpost's."""
    theirs, ours = PathFinder.find_spec("messages", [os.getcwd()]), find_spec("messages")
    if theirs and ours and theirs.origin not in (None, ours.origin):
        for protocol in PROTOCOLS:  # Load them first, since they import driftpost's.
            protocol_named(protocol)
        for name in [name for name in sys.modules if name.partition(".")[0] == "messages"]:
            del sys.modules[name]
    sys.path.insert(0, os.getcwd())


def _checked(cls: Any, host: Host, limit: TimeLimit) -> Process:
    """An instance of a user's class, whose errors and ill-formed answers fail the run."""
    instance = None

    def answer_to(request: Request) -> Any:
        nonlocal instance
        instance = cls(host) if instance is None else instance
        return (instance if callable(instance) else getattr(instance, request.method))(request)

    def process(request: Request) -> Any:
        began, allowed_s = time.monotonic(), limit.seconds
        try:
            with interrupted_after(allowed_s):
                answer = answer_to(request)
            limit.note_answer(began)
            return reader_for(request.answer)(answer, "answer")
        except (Refusal, DiskError):
            raise
        except WrongForm as error:
            raise _failure(f"The {error}.", request) from None
        except TimedOut as error:
            limit.note_hang()
            text = f"The implementation did not answer within {allowed_s:g} s."
            raise _failure(text, request) from error
        except (Exception, SystemExit) as error:
            what = printable(f"{type(error).__name__}: {error}")
            raise _failure(f"The implementation raised {what}", request) from error

    return process


def _failure(text: str, request: Request) -> ImplementationFailed:
    return ImplementationFailed(f"{text}\nrequest: {printable(repr(request), 400)}")
