"""An implementation's exception as a short traceback, without the simulator's own frames."""

import traceback
from pathlib import Path

from sim.text import printable

_FRAMES_MAX = 6
_SIMULATOR = ("sim", "trio", "outcome", "contextlib", "importlib")


def traceback_lines(error: BaseException) -> tuple[str, ...]:
    frames = traceback.StackSummary.extract(
        (frame, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").partition(".")[0] not in _SIMULATOR
    )
    if not frames:
        return ()
    lines = ["Traceback (most recent call last):"]
    if len(frames) > _FRAMES_MAX:
        lines.append("  ...")
    for frame in frames[-_FRAMES_MAX:]:
        file = Path(frame.filename)
        file = file.relative_to(Path.cwd()) if Path.cwd() in file.parents else file
        lines.append(f'  File "{file}", line {frame.lineno}, in {frame.name}')
        if frame.line:
            lines.append(f"    {frame.line}")
    lines.append(f"{type(error).__name__}: {error}".removesuffix(": "))
    return tuple(printable(line, 400) for line in lines)
