import attrs
import pytest

from sim.result import RunResult
from sim.runner import run_seeds
from sim.scenario.load import loads
from sim.target import DRIFTPOST

HOSTILE = r"""
title: "<script>alert(1)</script> ]]> \e[31m \u202e"
about: "<img src=x onerror=alert(2)>"
engines:
  east: {person: "<script>alert(3)</script>"}
  "<b>west": {person: Bo}
steps:
  - join: {agent: "a\"><i>", engine: east, name: "</text><script>alert(4)</script>"}
  - settle
  - send:
      by: Bo
      to: "</text><script>alert(4)</script>"
      body: "<script>alert(5)</script> \0 \uffff"
      as: "```<script>alert(6)</script>"
  - settle
  - list: {by: "a\"><i>"}
    expect: []
"""


@pytest.fixture(scope="session")
def result_from():
    """What `sim run` comes to, for scenarios given as text by their paths."""

    def make(texts):
        results = (
            attrs.evolve(run_seeds(path, loads(text), range(1)), source=text)
            for path, text in texts.items()
        )
        return RunResult(tuple(results), DRIFTPOST, "sim run .")

    return make


@pytest.fixture(scope="session")
def hostile(result_from):
    return result_from({"`<hostile>`\n# .yaml": HOSTILE})
