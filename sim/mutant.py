"""Planted bugs. A mutant rewrites a few words of a library function, in memory only."""

import ast
import functools
import importlib
import inspect
import linecache
import operator
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from types import CodeType, FunctionType

import attrs


class StaleMutant(Exception):
    """The text that a mutant edits is no longer in the library."""


@attrs.frozen
class Edit:
    """In the function `module:qualified.name`, put `new` in place of `old`.

    `old` must occur once in the function as `ast.unparse` writes it, so that formatting and
    comments do not matter.
    """

    function: str
    old: str
    new: str


@attrs.frozen
class Mutant:
    name: str
    mistake: str  # one sentence
    edits: tuple[Edit, ...]
    caught_by: tuple[str, ...]  # the rules that should catch it

    def planted(self) -> AbstractContextManager[None]:
        return edited(self.edits)


@contextmanager
def edited(edits: tuple[Edit, ...]) -> Iterator[None]:
    with ExitStack() as undo:
        for function, code in _compiled(edits):
            undo.callback(setattr, function, "__code__", function.__code__)
            function.__code__ = code
        yield


def mutant(name: str, mistake: str, *edits: tuple[str, str, str], caught_by: str) -> Mutant:
    """`caught_by` is one or more rule ids, with spaces between them."""
    return Mutant(name, mistake, tuple(Edit(*edit) for edit in edits), tuple(caught_by.split()))


@functools.cache
def _compiled(edits: tuple[Edit, ...]) -> list[tuple[FunctionType, CodeType]]:
    sources: dict[FunctionType, str] = {}
    for edit in edits:
        module, _, path = edit.function.partition(":")
        try:
            found = operator.attrgetter(path)(importlib.import_module(module))
        except (ImportError, AttributeError):
            raise StaleMutant(f"there is no function {edit.function}") from None
        function = inspect.unwrap(getattr(found, "__func__", found))
        source = sources.get(function) or _source_of(function)
        if source.count(edit.old) != 1:
            raise StaleMutant(f"{edit.old!r} does not occur exactly once in {edit.function}")
        sources[function] = source.replace(edit.old, edit.new)
    return [(function, _code_of(source, function)) for function, source in sources.items()]


def _source_of(function: FunctionType) -> str:
    source = inspect.getsource(function)
    block = ast.parse(f"if 1:\n{source}" if source[0].isspace() else source)
    return ast.unparse(next(n for n in ast.walk(block) if isinstance(n, ast.FunctionDef)))


def _code_of(source: str, function: FunctionType) -> CodeType:
    # It is compiled inside a class, since a method that calls `super()` needs one.
    source = "class _:\n " + source.replace("\n", "\n ") + "\n"
    file = f"<mutant {zlib.crc32(source.encode()):08x} of {function.__module__}>"
    linecache.cache[file] = (len(source), None, source.splitlines(True), file)  # for tracebacks
    code = compile(source, file, "exec")
    for name in ("_", function.__name__):
        code = next(c for c in code.co_consts if isinstance(c, CodeType) and c.co_name == name)
    return code
