"""An implementation's exception as a short traceback, without the simulator's own frames."""

import itertools
import traceback
from pathlib import Path

from sim.text import printable

_FRAMES_MAX = 6
_SIMULATOR = ("sim", "trio", "outcome", "contextlib", "importlib")


def traceback_lines(error: BaseException) -> tuple[str, ...]:
    walked = itertools.dropwhile(
        lambda each: each[0].f_globals.get("__name__", "").partition(".")[0] in _SIMULATOR,
        traceback.walk_tb(error.__traceback__),
    )
    frames = traceback.StackSummary.extract(walked)
    while frames and frames[-1].filename.endswith("time_limit.py"):  # That is how a hang is ended.
        frames.pop()
    if not frames:
        return ()
    lines = ["Traceback (most recent call last):"]
    lines += ["  ..."] * (len(frames) > _FRAMES_MAX)
    for frame in frames[-_FRAMES_MAX:]:
        file = Path(frame.filename)
        file = file.relative_to(Path.cwd()) if Path.cwd() in file.parents else file
        lines.append(f'  File "{file}", line {frame.lineno}, in {frame.name}')
        lines += [f"    {frame.line}"] * bool(frame.line)
    lines.append(f"{type(error).__name__}: {error}".removesuffix(": "))
    return tuple(printable(line, 400) for line in lines)
