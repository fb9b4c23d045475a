"""Timing, and the rows that a benchmark prints."""

import time

import attrs


@attrs.frozen
class Row:
    work: str
    ours: str
    beside: str = ""
    ratio: float | None = None

    def __str__(self):
        ratio = "" if self.ratio is None else f"{self.ratio:.2f}x"
        return f"| {self.work} | {self.ours} | {self.beside} | {ratio} |"


def seconds(job):
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def race(jobs, tries=3, pick=min):
    """Each job's least time. They take turns, so that a busy moment favours none."""
    rounds = [[seconds(job) for job in jobs] for _ in range(tries)]
    return [pick(times) for times in zip(*rounds, strict=True)]
