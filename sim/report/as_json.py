"""Results as the JSON that `--json` prints."""

from collections import Counter

from sim.judge import EXPECT, checks_of
from sim.report.text import sentences
from sim.result import (
    FuzzResult,
    Incident,
    MutantResult,
    Result,
    RunResult,
    ScenarioResult,
    Specimen,
)

Json = dict[str, object]


def as_json(result: Result) -> Json:
    head: Json = {"ok": result.ok, "command": result.command}
    if isinstance(result, RunResult):
        return head | {"scenarios": [_scenario(each) for each in result.scenarios]}
    if isinstance(result, FuzzResult):
        return head | {
            "protocol": result.protocol,
            "seed": result.seed,
            "runs": result.runs,
            "calls": result.calls,
            "reruns": result.reruns,
            "interrupted": result.interrupted,
            "failures": [_specimen(each, "rule") for each in result.failures],
            "hazards": [_specimen(each, "hazard") for each in result.hazards],
            "counts": _counts(result.protocol, result.counts),
            "never_reached": [
                c.id
                for c in checks_of(result.protocol)
                if not result.counts[c.id] and c.id != EXPECT
            ],
        }
    return head | {"mutants": [_mutant(each) for each in result.mutants]}


def _scenario(result: ScenarioResult) -> Json:
    outcome = result.outcome
    return {
        "path": result.path,
        "ok": outcome.ok,
        "digest": result.digest,
        "seed": outcome.scenario.seed,
        "seeds": result.seeds,
        "seeds_failed": result.seeds_failed,
        "violations": [_incident(each, "rule") for each in outcome.violations],
        "hazards": [_incident(each, "hazard") for each in outcome.hazards],
        "counts": dict(sorted(result.counts.items())),
    }


def _incident(incident: Incident, kind: str) -> Json:
    message = "\n".join(sentences(incident))
    return {kind: incident.check, "step": incident.step, "line": incident.line, "message": message}


def _specimen(found: Specimen, kind: str) -> Json:
    incident = found.outcome.incident(found.check)
    return {
        kind: found.check,
        "seed": found.seed,
        "scenario": found.path,
        "steps": found.steps,
        "runs": found.runs,
        "message": incident and "\n".join(sentences(incident)),
    }


def _mutant(result: MutantResult) -> Json:
    found = result.specimen
    return {
        "name": result.name,
        "protocol": result.protocol,
        "mistake": result.mistake,
        "caught": found is not None,
        "rule": found and found.check,
        "runs": result.runs,
        "steps": found and found.steps,
    }


def _counts(protocol: str, counts: Counter[str]) -> Json:
    kinds: dict[str, dict[str, int]] = {}
    for check in checks_of(protocol):
        kinds.setdefault(f"{check.kind}s", {})[check.id] = counts[check.id]
    return dict(kinds)
