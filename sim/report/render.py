"""The templates, with every value that they show made printable and escaped."""

import functools

import jinja2
from markupsafe import Markup, escape

from sim.report.diagram.text_width import width
from sim.report.listing import step_listing
from sim.report.wording import COMMAND_MAX, LINE_MAX, comparison, origin, place
from sim.scenario.values import time_text
from sim.text import counted, printable


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("sim.report"),
        autoescape=True,
        finalize=_safe_to_show,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        counted=counted,
        time=time_text,
        thousands="{:,}".format,
        width=width,
        untruncated=_untruncated,
        anchor=_anchor,
        origin=origin,
        comparison=comparison,
    )
    environment.globals.update(place=place, step_listing=step_listing)
    return environment


def _anchor(check: str) -> str:
    return f"check-{check.replace('.', '-')}"


def _untruncated(command: str) -> Markup:
    """A command that was cut short would not run."""
    return escape(printable(command, COMMAND_MAX))


def _safe_to_show(value: object) -> object:
    """Escaping alone lets through the characters that XML forbids, or that reverse text."""
    if isinstance(value, float):
        return f"{value:.1f}".removesuffix(".0")
    if isinstance(value, str) and not isinstance(value, Markup):
        return printable(value, LINE_MAX)
    return value
