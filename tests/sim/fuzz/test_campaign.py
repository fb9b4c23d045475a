import pytest
from hypothesis import HealthCheck, given, settings

from sim.fuzz import campaign, workers
from sim.fuzz.batch import Plan
from sim.fuzz.counterexample import saved
from sim.fuzz.workers import HERE
from sim.judge import checks_of
from sim.scenario.protocol import PROTOCOLS
from sim.target import DRIFTPOST, Target
from sim.testing import check, load, planted, run, scenarios


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_quick_fuzz_is_clean_and_judges_every_rule(protocol):
    result = campaign.fuzz(Plan(protocol, 0), HERE, runs=300)
    assert result.failures == ()
    assert result.reruns == 6
    unjudged = [c.id for c in checks_of(protocol) if c.kind == "rule" and not result.counts[c.id]]
    assert unjudged == ["expect"]


def test_the_result_does_not_depend_on_the_number_of_jobs():
    plan = Plan("files", 5, Target(mutants=("sent-shows-unread",)))
    with workers.local(2) as two:
        assert campaign.fuzz(plan, two, runs=70) == campaign.fuzz(plan, HERE, runs=70)


def test_a_saved_failure_breaks_the_same_rule_and_replaces_no_other_file(tmp_path):
    [found] = campaign.fuzz(
        Plan("files", 0, Target(mutants=("no-throttle",))), HERE, runs=5
    ).failures
    taken = tmp_path / f"{found.check}-{found.seed}.yaml"
    taken.write_text("mine")
    path = saved(found, DRIFTPOST, tmp_path).path
    assert taken.read_text() == "mine"
    with planted("no-throttle"):
        assert run(load(path)).violations == found.outcome.violations


def test_hazards_are_shrunk_as_failures_are():
    wanted = ["announce.lost-in-crash", "name.taken-for-own"]
    result = campaign.fuzz(Plan("files", 0), HERE, runs=60, hazards=wanted)
    assert [found.check for found in result.hazards] == wanted
    assert all(found.outcome.incident(found.check) and found.steps <= 8 for found in result.hazards)


def test_an_interrupted_fuzz_gives_what_it_has():
    def interrupt(tally):
        raise KeyboardInterrupt

    result = campaign.fuzz(
        Plan("files", 0, Target(mutants=("no-throttle",))),
        HERE,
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
