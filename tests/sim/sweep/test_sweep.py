import json
import shlex
from xml.etree import ElementTree

import pytest

from sim.cli import main
from sim.fuzz.workers import IN_PROCESS
from sim.report.site import write_site
from sim.scenario.load import loads
from sim.scenario.model import BadScenario
from sim.scenario.save import dumps
from sim.sweep.campaign import sweep
from sim.sweep.grid import Axis, grid
from sim.target import DRIFTPOST
from tests.sim.sweep import study

SKEWED = """
title: <script>alert(1)</script>
engines:
  east: {person: Ada}
  west.1: {person: Bo}
steps:
  - join: {agent: a, engine: east, name: scout}
  - wait: 5s
  - send: {by: Bo, to: scout, as: m}
  - wait: 5s
  - repeat:
      times: 3
      steps:
        - send: {by: Bo, to: scout, as: m}
  - wait: 200ms
  - rename: {who: a, name: ranger}
  - list: {by: a}
    expect: []
"""


@pytest.fixture
def swept(tmp_path, monkeypatch, capsys):
    """The exit status and the JSON of a sweep in this process."""
    monkeypatch.chdir(tmp_path)

    def run(text, *words):
        (tmp_path / "mine.yaml").write_text(text)
        status = main(["sweep", "mine.yaml", "--json", "--jobs", "1", "--seeds", "2", *words])
        return status, json.loads(capsys.readouterr().out)

    return run


def test_every_affected_message_counts_once_though_they_share_a_label(swept):
    status, result = swept(SKEWED, "--vary", "engines.west.1.skew=0s, 500ms,2s")
    assert (status, result["ok"]) == (0, True)
    assert [
        (p["values"], p["runs"], p["messages"], p["hazards"], p["undelivered"])
        for p in result["points"]
    ] == [
        ({"engines.west.1.skew": "0s"}, 2, 8, {}, 0),
        ({"engines.west.1.skew": "500ms"}, 2, 8, {}, 0),
        ({"engines.west.1.skew": "2s"}, 2, 8, {"skew.wrong-holder": 6}, 6),
    ]


@pytest.mark.parametrize(
    ("hazard", "steps"),
    [
        ("announce.landed-while-down", "crash: east, SEND, SEND, settle, start: east"),
        ("announce.lost-in-crash", "SEND, SEND, settle, crash: east"),
        ("clock.sender-outside-window", "clock: {engine: west, jump: 2d}, SEND, SEND"),
        (
            "roster.stale",
            "cut: {from: east, to: west}, rename: {who: a, name: x}, wait: 5s, SEND, SEND",
        ),
    ],
)
def test_a_hazard_names_all_of_its_messages(swept, hazard, steps):
    steps = steps.replace("SEND", "send: {by: Bo, to: scout}")
    text = f"""
        engines: {{east: {{person: Ada}}, west: {{person: Bo}}}}
        steps: [join: {{agent: a, engine: east, name: scout}}, settle, {steps}]"""
    [point] = swept(text, "--vary", "link.delay=10ms")[1]["points"]
    assert point["hazards"][hazard] == point["messages"] == 4


def test_times_go_by_the_scenarios_link_even_after_its_last_step(swept):
    [point] = swept(SKEWED, "--vary", "link.delay=3s", "--vary", "steps.6.wait=0s")[1]["points"]
    assert point["notice"] == {"messages": 8, "median_ms": 3000, "p99_ms": 3000}
    assert point["receipt"] == {"messages": 8, "median_ms": 6000, "p99_ms": 6000}


def test_a_point_whose_sends_are_refused_has_no_share(swept):
    [point] = swept(SKEWED, "--vary", "link.delay=1m", "--report", "r")[1]["points"]
    assert (point["messages"], point["refused"], point["shares"]) == (0, 8, {})


def test_the_service_protocol_is_swept_too(swept):
    text = """
        protocol: service
        accounts: {ada: {}, bo: {}}
        conversations: {c: [ada, bo]}
        steps: [send: {by: ada, in: c}, wait: 5m]"""
    good, dead = swept(text, "--vary", "link={delay: 1s},{loss: 100%}", "--report", "r")[1][
        "points"
    ]
    assert (good["messages"], good["undelivered"], good["notice"]["median_ms"]) == (2, 0, 3000)
    assert (dead["messages"], dead["undelivered"], dead["notice"]) == (2, 2, None)


def test_a_broken_rule_fails_the_sweep_and_its_command_replays_it(swept, tmp_path, capsys):
    text = SKEWED.replace("200ms", "1ms..900ms")
    options = ("--vary", "engines.west.1.skew=0s..900ms", "--mutant", "no-reach", "--report", "r")
    status, result = swept(text, *options, "--seeds", "8")
    assert (status, result["ok"], result["points"][0]["broken"][0]) == (1, False, "rename.reach")
    lines = (tmp_path / "r/summary.md").read_text().splitlines()
    [replay] = [line for line in lines if line.startswith("  sim replay")]
    assert main(shlex.split(replay)[1:]) == 1
    assert "Broken: rename.reach" in capsys.readouterr().out
    assert "<script>alert" not in (tmp_path / "r/index.html").read_text()
    assert ElementTree.parse(tmp_path / "r/junit.xml").getroot().get("failures") == "1"
    ElementTree.parse(tmp_path / "r/plot.svg")


def test_an_interrupted_sweep_reports_its_runs_and_is_not_complete(tmp_path):
    def interrupt(runs):
        if runs > 3:
            raise KeyboardInterrupt

    axes = [Axis.parse("link.delay=1s,2s,3s"), Axis.parse("engines.east.skew=0s,1s")]
    points = grid(loads(SKEWED), axes)
    write_site(sweep("mine.yaml", points, range(1), DRIFTPOST, IN_PROCESS, interrupt), tmp_path)
    result = json.loads((tmp_path / "results.json").read_text())
    assert (result["complete"], result["verdict"]) == (False, "inconclusive")
    assert [point["runs"] for point in result["points"]] == [1, 1, 1]
    assert "3 runs to go; not complete" in (tmp_path / "index.html").read_text()
    with pytest.raises(KeyboardInterrupt):
        sweep("mine.yaml", points, range(4), DRIFTPOST, IN_PROCESS, interrupt)


@pytest.mark.parametrize("words", [("sweep", "--vary=link.delay=1s"), ("shrink",)])
def test_a_mutant_of_the_other_protocol_is_refused(tmp_path, capsys, words):
    (tmp_path / "mine.yaml").write_text(SKEWED)
    assert main([*words, str(tmp_path / "mine.yaml"), "--mutant", "key-forgotten"]) == 2
    assert "belongs to the service protocol" in capsys.readouterr().err


def test_the_result_is_the_same_on_any_number_of_cores(swept):
    text, options = SKEWED.replace("200ms", "0s..2s"), ("--vary", "engines.west.1.skew=2s")
    one, two = (swept(text, *options, "--seeds", "12", "--jobs", jobs) for jobs in "12")
    assert one == two
    assert 0 < one[1]["points"][0]["undelivered"] < 36


@pytest.mark.parametrize(
    ("vary", "written"),
    [
        ("Link.Loss=10%", "link: {loss: 10%}"),
        ("engines.*.drift=-5ppm..5ppm", "east: {person: Ada, drift: -5ppm..5ppm}"),
        ("steps[2].wait=90 seconds", "wait: 1m30s"),
        ("steps.3.to=[scout, Ada]", "to: [scout, Ada]"),
        ('steps.3.send.body="a, b"', 'body: "a, b"'),
        ("steps.5.repeat.times=7", "times: 7"),
        ("steps.5.repeat.steps.1.send.by=Ada", "      - send: {by: Ada"),
    ],
)
def test_a_path_reaches_any_field(vary, written):
    [point] = grid(loads(SKEWED), [Axis.parse(vary)])
    assert written in dumps(point.scenario)


@pytest.mark.parametrize(
    ("vary", "hint"),
    [
        ("link.delay", "write PATH=V1,V2"),
        ("link.delay=1s,,2s", "no empty value"),
        ("link.latency=1s", 'Did you mean "delay"'),
        ("link.delay=1", "write a number and a unit"),
        ("link.delay=2h", "1h at most"),
        ("link.delay.low=1s", 'should end before "low"'),
        ("link.delay=1s link={}", "link.delay sets that already"),
        ("engines.est.skew=1s", 'Did you mean "east"'),
        ("engines.east.machine=north", 'unknown machine "north"'),
        ("steps.3.wait=1s", "is a send. A wait is step 2, 4, 6"),
        ("steps.0.wait=1s", "from 1 to 8"),
        ("steps.3.by=Cy", 'line 9: unknown person or agent handle "Cy"'),
        ("seed=1,2", "--seeds"),
        (" ".join(f"link.{f}=1%,2%,3%,4%,5%,6%,7%" for f in "abcde"), "10,000 points at most"),
    ],
)
def test_a_bad_path_or_value_is_refused_with_a_hint(vary, hint):
    with pytest.raises(BadScenario, match=r"^--vary") as raised:
        grid(loads(SKEWED), [Axis.parse(each) for each in vary.split()])
    assert hint in str(raised.value)


def test_the_studys_plot_is_not_stale():
    result = study.study(("engines.laptop.skew=30s", "link.delay=10s"), IN_PROCESS)
    fresh, committed = (
        {title.text for title in ElementTree.fromstring(svg).findall(".//{*}title")}
        for svg in (study.plot(result), study.PLOT.read_text("utf-8"))
    )
    assert len(fresh) == 5
    assert fresh <= committed, "Run: python -m tests.sim.sweep.study"
