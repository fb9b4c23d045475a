"""What a run tests, and by which rules."""

import importlib.util
import os
from pathlib import Path

import attrs

from sim.checks import RuleSet


class BadTarget(Exception):
    """The implementation cannot be loaded or started, or the options contradict each other."""


class ImplementationFailed(Exception):
    """In a run, another implementation raised, exited, hung or gave an answer of the wrong form.

    The text is printable and may have several lines. If it raised, that error is the cause.
    """


@attrs.frozen
class Target:
    """With neither `impl` nor `command`, it is driftpost's own library."""

    impl: str | None = None  # MODULE:NAME
    command: str | None = None  # a program that speaks JSON lines
    mutants: tuple[str, ...] = ()
    chosen_rules: RuleSet | None = None
    shows_log: bool = attrs.field(default=False, kw_only=True)  # Print a program's stderr.

    def __attrs_post_init__(self) -> None:
        if self.impl is not None and self.command is not None:
            raise BadTarget("Give --impl or --exec, not both.")
        if self.command is not None and not self.command.strip():
            raise BadTarget('--exec needs a command, such as "lua5.4 engine.lua".')
        if self.mutants and self.command is not None:
            raise BadTarget("A mutant is a bug planted in driftpost's library, not in a program.")

    @property
    def is_driftpost(self) -> bool:
        return self.impl is None and self.command is None

    @property
    def rules(self) -> RuleSet:
        return self.chosen_rules or ("safe" if self.is_driftpost else "spec")

    @property
    def name(self) -> str:
        """What was tested, for results and reports."""
        name = self.command or self.impl or f"driftpost's library in {_library_folder()}"
        return name + self.with_mutants

    @property
    def with_mutants(self) -> str:
        """A clause that names the mutants, to end a sentence with. Empty if there is none."""
        noun = "mutants" if len(self.mutants) > 1 else "mutant"
        return f", with the {noun} {', '.join(self.mutants)}" if self.mutants else ""

    def options(self) -> list[str]:
        """The command-line words that choose this target again."""
        given = [("--impl", self.impl), ("--exec", self.command), ("--rules", self.chosen_rules)]
        given += [("--mutant", mutant) for mutant in self.mutants]
        return [word for flag, value in given if value is not None for word in (flag, value)]


DRIFTPOST = Target()


def _library_folder() -> str:
    """Where `messages` is imported from, which in a fork need not be the fork's own copy."""
    spec = importlib.util.find_spec("messages")
    folder = Path(spec.origin).parent if spec and spec.origin else Path("messages")
    if Path.cwd() in folder.parents:
        return f".{os.sep}{folder.relative_to(Path.cwd())}"
    return str(folder)
