"""From a `Target` to an implementation."""

import importlib
import os
import sys
from collections.abc import Iterable
from contextlib import nullcontext
from typing import Any

from sim.files.port.host import DiskError, Host, Implementation, Process, Refusal
from sim.files.port.requests import EVERYTHING, REQUIRED, Request
from sim.files.port.wire import WrongForm, reader_for
from sim.scenario.model import unknown
from sim.target import BadTarget, ImplementationFailed, Target
from sim.text import printable, quoted


def implementation_of(target: Target) -> Implementation:
    if target.command is not None:
        from sim.files.port.program import pool_for

        pool = pool_for(target.command)
        return Implementation(_supported(pool.supports(), target), pool.launch)
    cls = _class_named(target.impl or "")
    supports = _supported(getattr(cls, "supports", ()), target)
    return Implementation(supports, lambda host: nullcontext(_checked(cls, host)))


def _supported(names: Iterable[str], target: Target) -> frozenset[str]:
    for name in names:
        if name not in EVERYTHING:
            raise BadTarget(
                f"{target.name} supports an {unknown('call', name, sorted(EVERYTHING))}"
            )
    return REQUIRED.union(names)


def _class_named(path: str) -> Any:
    module, colon, name = path.partition(":")
    if not (module and colon and name):
        raise BadTarget(f"--impl takes MODULE:NAME, such as my_engine:Engine, not {quoted(path)}")
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        cls = getattr(importlib.import_module(module), name)
    except Exception as error:
        raise BadTarget(f"--impl {path}: {type(error).__name__}: {error}") from None
    if not (isinstance(cls, type) and {"start", "__call__"}.intersection(dir(cls))):
        raise BadTarget(f"--impl {path}: this is no class with a method for each request")
    return cls


def _checked(cls: Any, host: Host) -> Process:
    """An instance of a user's class, whose errors and ill-formed answers fail the run."""
    instance = None

    def process(request: Request) -> Any:
        nonlocal instance
        try:
            instance = cls(host) if instance is None else instance
            method = instance if callable(instance) else getattr(instance, request.method)
            return reader_for(request.answer)(method(request), "answer")
        except (Refusal, DiskError):
            raise
        except WrongForm as error:
            raise ImplementationFailed(f"The {error}.\nrequest: {_shown(request)}") from None
        except Exception as error:
            what = printable(f"{type(error).__name__}: {error}")
            text = f"The implementation raised {what}\nrequest: {_shown(request)}"
            raise ImplementationFailed(text) from error

    return process


def _shown(request: Request) -> str:
    return printable(repr(request), 400)
