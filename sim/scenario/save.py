"""`Scenario` values as the YAML that a person would write: a line a step, and no defaults."""

import re
from collections.abc import Iterable, Iterator, Mapping

from sim.scenario.model import Repeat, Scenario, Step, Verb
from sim.scenario.structure import field_values, is_record

_PLAIN = re.compile(r"(?:[\w+]|-[0-9])(?:[\w +./%@-]*[\w.%])?")
_NULLS = ("null", "none")


def dumps(scenario: Scenario) -> str:
    lines = []
    for key, value in _non_default_fields(scenario).items():
        if key == "setup":
            for name, part in _non_default_fields(value).items():
                if isinstance(part, dict) and part:
                    lines += [f"{name}:", *(f"  {entry}" for entry in _entries(part))]
                else:
                    lines.append(f"{name}: {inline_yaml(part)}")
        elif key == "steps" and scenario.steps:
            lines += ["steps:", *_step_lines(scenario.steps, "  ")]
        elif key != "link" or not scenario.link.is_default:
            lines.append(f"{key}: {inline_yaml(value)}")
    return "\n".join(lines) + "\n"


def verb_text(verb: Verb) -> str:
    given = _non_default_fields(verb)
    if not given:
        return verb.word
    is_short = verb.shorthand and list(given) == [verb.shorthand]
    return f"{verb.word}: {inline_yaml(next(iter(given.values())) if is_short else given)}"


def inline_yaml(value: object) -> str:
    """A value on one line of printable text."""
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(inline_yaml, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(_entries(value)) + "}"
    if is_record(type(value)):
        return inline_yaml(_non_default_fields(value))
    return _scalar(str(value))


def _entries(mapping: Mapping[str, object]) -> list[str]:
    return [f"{inline_yaml(key)}: {inline_yaml(value)}" for key, value in mapping.items()]


def _scalar(text: str) -> str:
    if _PLAIN.fullmatch(text) and text.lower() not in _NULLS:
        return text
    if text.isprintable() and '"' in text:
        return "'" + text.replace("'", "''") + "'"
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + "".join(c if c.isprintable() else ascii(c)[1:-1] for c in escaped) + '"'


def _non_default_fields(record: object) -> dict[str, object]:
    return {field.key: value for field, value in field_values(record) if value != field.default}


def _step_lines(steps: Iterable[Step], indent: str) -> Iterator[str]:
    for step in steps:
        if isinstance(step.verb, Repeat):
            yield f"{indent}- repeat:"
            yield f"{indent}    times: {step.verb.times}"
            yield f"{indent}    steps:" + ("" if step.verb.steps else " []")
            yield from _step_lines(step.verb.steps, indent + "      ")
            continue
        text = verb_text(step.verb)
        bare_key = text == step.verb.word and (step.expect is not None or step.refused)
        yield f"{indent}- {text}" + (":" if bare_key else "")
        if step.expect is not None:
            key = "expect_order" if step.in_order else "expect"
            yield f"{indent}  {key}: {inline_yaml(step.expect)}"
        if step.refused:
            yield f"{indent}  refused: {step.refused}"
