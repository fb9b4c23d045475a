"""Running one command line, and turning its result or error into an exit status."""

from collections.abc import Sequence

from messages.cli import show
from messages.cli.arguments import parse
from messages.cli.terminal import (
    BAD_INPUT,
    DONE,
    FAULT,
    INTERRUPTED,
    REFUSED,
    BadInput,
    OutputFailed,
)
from messages.errors import Refused
from messages.real import views
from messages.real.calls import MarkingAnswer
from messages.real.views import View


def run(argv: Sequence[str]) -> int:
    try:
        return _run(argv)
    except KeyboardInterrupt:
        return INTERRUPTED
    except OutputFailed as failure:
        if failure.pipe_closed:
            return DONE
        return _fail(views.error("disk", str(failure)), REFUSED, as_json=False)


def _run(argv: Sequence[str]) -> int:
    as_json = "--json" in argv
    try:
        options = parse(argv)
        as_json = options.json
        answer = options.run(options)
        if isinstance(answer, MarkingAnswer):
            show.emit(answer.view, options.render, as_json=as_json)
            as_json = False  # Stdout has its one JSON object, so an error must not add another.
            answer.reader.spend(answer.messages)
        elif answer is not None:
            _emit(answer, options.render, as_json=as_json)
    except OutputFailed:
        raise
    except BrokenPipeError:  # An MCP client has gone.
        return DONE
    except BadInput as error:
        return _fail(views.error("bad-input", str(error)), BAD_INPUT, as_json=as_json)
    except (Refused, OSError) as error:
        return _fail(views.error_from(error), REFUSED, as_json=as_json)
    except Exception as error:
        import traceback

        traceback.print_exc()
        return _fail(views.error("fault", f"A bug: {error!r}"), FAULT, as_json=as_json)
    return DONE


def _emit(view: View, render: show.Render, *, as_json: bool) -> None:
    try:
        show.emit(view, render, as_json=as_json)
    except OutputFailed:
        if render is show.new_id:  # Otherwise the user would send it again.
            show.note(f"it was sent, as {view['id']}.")
        raise


def _fail(view: View, status: int, *, as_json: bool) -> int:
    show.note("{message} ({code})".format_map(view["error"]))
    if as_json:
        show.emit(view, show.nothing, as_json=True)
    return status
