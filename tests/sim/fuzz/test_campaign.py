import pytest
from hypothesis import HealthCheck, given, settings

from sim.fuzz import campaign, workers
from sim.fuzz.batch import Plan
from sim.fuzz.counterexample import saved
from sim.fuzz.workers import IN_PROCESS
from sim.judge import checks_of
from sim.scenario.protocol import PROTOCOLS
from sim.target import DRIFTPOST, Target
from sim.testing import check, load, planted, run, scenarios


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_quick_fuzz_is_clean_and_judges_every_rule(protocol):
    result = campaign.fuzz(Plan(protocol, 0), IN_PROCESS, runs=300)
    assert result.failures == ()
    assert result.reruns == 6
    unjudged = [c.id for c in checks_of(protocol) if c.kind == "rule" and not result.counts[c.id]]
    assert unjudged == ["expect"]


@pytest.mark.parametrize("keep_going", [False, True])
def test_the_result_does_not_depend_on_the_number_of_jobs(keep_going):
    plan = Plan("files", 5, Target(mutants=("no-reach",)))
    with workers.local(2) as two:
        results = [
            campaign.fuzz(plan, on, runs=30, keep_going=keep_going) for on in (two, IN_PROCESS)
        ]
    assert results[0] == results[1]


def test_a_saved_failure_breaks_the_same_rule_and_replaces_no_other_file(tmp_path):
    [found] = campaign.fuzz(
        Plan("files", 0, Target(mutants=("no-throttle",))), IN_PROCESS, runs=5
    ).failures
    taken = tmp_path / f"{found.check}-{found.seed}.yaml"
    taken.write_text("mine")
    path = saved(found, DRIFTPOST, tmp_path).path
    assert taken.read_text() == "mine"
    with planted("no-throttle"):
        assert run(load(path)).violations == found.outcome.violations


def test_hazards_are_shrunk_as_failures_are():
    every = [check.id for check in checks_of("files") if check.kind == "hazard"]
    result = campaign.fuzz(Plan("files", 0), IN_PROCESS, runs=40, hazards=every[1:])
    assert {each for each in every[1:] if result.counts[each]} == {h.check for h in result.hazards}
    assert result.hazards
    assert all(each.outcome.incident(each.check) and each.steps <= 12 for each in result.hazards)


def test_an_interrupted_fuzz_gives_what_it_has():
    def interrupt(tally):
        raise KeyboardInterrupt

    result = campaign.fuzz(
        Plan("files", 0, Target(mutants=("no-throttle",))),
        IN_PROCESS,
        runs=999,
        keep_going=True,
        progress=interrupt,
    )
    assert (result.interrupted, result.runs, result.ok) == (True, campaign.BATCH_RUNS, False)


@settings(suppress_health_check=[HealthCheck.too_slow])
@given(scenarios())
def test_hypothesis_drives_the_same_generator(scenario):
    assert check(scenario).ok


async def test_check_works_inside_a_trio_test(scenarios_folder):
    assert check(load(scenarios_folder / "files/chat.yaml")).calls


def test_a_failed_check_shows_the_rule_and_the_scenario(scenarios_folder):
    with planted("no-reach"), pytest.raises(AssertionError, match=r"(?s)rename\.reach.*engines:"):
        check(load(scenarios_folder / "files/rename-handover.yaml"))
