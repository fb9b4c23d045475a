"""Results as the JSON that `--json` prints."""

import attrs

from sim.judge import EXPECT, checks_of
from sim.report.wording import bounds, sentences, unsupported_calls, verdict
from sim.result import (
    UNDELIVERED,
    Counterexample,
    ExploreResult,
    FuzzResult,
    Incident,
    MutantResult,
    Point,
    Result,
    RunResult,
    ScenarioResult,
    SweepResult,
)

Json = dict[str, object]


def as_json(result: Result) -> Json:
    head: Json = {
        "ok": result.ok,
        "verdict": verdict(result).word.lower(),
        "implementation": result.target.name,
        "rule_set": result.target.rules,
        "command": result.command,
    }
    if isinstance(result, RunResult):
        if result.shrunk is not None:
            head["failures"] = [_counterexample(each, "rule") for each in result.shrunk]
        return head | {"scenarios": [_scenario(each) for each in result.scenarios]}
    if isinstance(result, SweepResult):
        return head | _sweep(result)
    if isinstance(result, FuzzResult):
        return head | _fuzz(result)
    if isinstance(result, ExploreResult):
        return head | _explore(result)
    return head | {"mutants": [_mutant(each) for each in result.mutants]}


def _scenario(result: ScenarioResult) -> Json:
    outcome = result.outcome
    return {
        "path": result.path,
        "ok": None if outcome.skipped else outcome.ok,
        "skipped": outcome.skipped,
        "digest": result.digest,
        "seed": outcome.scenario.seed,
        "seeds": result.seeds,
        "seeds_failed": result.seeds_failed,
        "orders": result.orders,
        "violations": [_incident(each, "rule") for each in outcome.violations],
        "hazards": [_incident(each, "hazard") for each in outcome.hazards],
        "counts": dict(sorted(result.counts.items())),
    }


def _fuzz(result: FuzzResult) -> Json:
    checks = checks_of(result.protocol, result.target.rules)
    counts: dict[str, dict[str, int]] = {}
    for check in checks:
        counts.setdefault(f"{check.kind}s", {})[check.id] = result.counts[check.id]
    return {
        "protocol": result.protocol,
        "seed": result.seed,
        "runs": result.runs,
        "calls": result.calls,
        "reruns": result.reruns,
        "interrupted": result.interrupted,
        "failures": [_counterexample(each, "rule") for each in result.failures],
        "broken": list(result.broken),
        "hazards": [_counterexample(each, "hazard") for each in result.hazards],
        "counts": counts,
        "never_reached": [c.id for c in checks if not result.counts[c.id] and c.id != EXPECT],
        "unsupported": list(unsupported_calls(result)),
    }


def _sweep(result: SweepResult) -> Json:
    return {
        "path": result.path,
        "seed": result.seeds.start,
        "seeds": len(result.seeds),
        "complete": not result.runs_left,
        "points": [_point(each) for each in result.points],
        "failures": [_counterexample(each, "rule") for each in result.failures],
    }


def _point(point: Point) -> Json:
    undelivered = point.shares.get(UNDELIVERED)
    return {
        "values": dict(point.values),
        "runs": point.runs,
        "messages": point.messages,
        "hazards": {id: share.messages for id, share in point.hazards.items()},
        "undelivered": undelivered.messages if undelivered else 0,
        "shares": {
            id: {"share": round(s.share, 6), "low": round(s.low, 6), "high": round(s.high, 6)}
            for id, s in point.shares.items()
        },
        "notice": point.notice and attrs.asdict(point.notice),
        "receipt": point.receipt and attrs.asdict(point.receipt),
        "refused": point.refused,
        "failed": point.failed,
        "broken": list(point.broken),
        "skipped": point.skipped,
    }


def _explore(result: ExploreResult) -> Json:
    return {
        "complete": result.complete,
        "schedules": result.schedules,
        "failures": [_counterexample(each, "rule") for each in result.failures],
        "hazards": {each.check: each.runs for each in result.hazards},
        "always_refused": [{"line": n, "reason": why} for n, why in result.always_refused.items()],
        "path": result.path,
        "skipped": result.skipped,
        "faults": result.faults,
        "faults_covered": result.faults_covered if result.faults_covered >= 0 else None,
        "stopped_by": result.stopped_by,
        "runs": result.runs,
        "bounds": list(bounds(result)),
        "counts": dict(sorted(result.counts.items())),
    }


def _message(incident: Incident) -> str:
    return "\n".join([*sentences(incident), *incident.finding.traceback])


def _incident(incident: Incident, kind: str) -> Json:
    where = {"step": incident.step, "line": incident.line}
    return {kind: incident.check, **where, "message": _message(incident)}


def _counterexample(found: Counterexample, kind: str) -> Json:
    incident = found.outcome.incident(found.check)
    return {
        kind: found.check,
        "seed": found.seed,
        "scenario": found.path,
        "steps": found.steps,
        "runs": found.runs,
        "message": incident and _message(incident),
    }


def _mutant(result: MutantResult) -> Json:
    found = result.counterexample
    return {
        "name": result.name,
        "protocol": result.protocol,
        "mistake": result.mistake,
        "caught": found is not None,
        "stale": result.stale,
        "reason": result.reason or None,
        "rule": found and found.check,
        "runs": result.runs,
        "steps": found and found.steps,
    }
