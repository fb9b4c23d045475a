"""Answers as lines of text."""

import json
import time
from collections.abc import Callable, Iterable, Iterator, Sequence

from messages.cli.terminal import escaped, json_line, print_lines, print_to_stderr
from messages.device import SHOW_OTHER_AGENTS
from messages.ids import stamp_of
from messages.participant import EVERYONE, NAME_MAX_CHARS
from messages.real.views import View
from messages.receipts import RECEIPTS_MAX
from messages.text import printable, quoted

Render = Callable[[View], Iterable[str]]

_AGE_UNITS_S = {"day": 86_400, "hour": 3600, "minute": 60}


def emit(view: View, render: Render, *, as_json: bool) -> None:
    print_lines([json_line(view)] if as_json else render(view))


def note(text: str) -> bool:
    """Tell the user something on stderr. Returns whether that worked."""
    return print_to_stderr(f"messages: {text}")


def nothing(_: View) -> Iterable[str]:
    return ()


def new_id(view: View) -> Iterator[str]:
    yield view["id"]


def participant(view: View) -> Iterator[str]:
    yield "{name} ({kind}, account {account})".format_map(view)


def new_device(view: View) -> Iterator[str]:
    rows = [(label, view[label]) for label in ("world", "state", "engine")]
    yield from _table([*rows, ("you", *participant(view["me"]))])
    if "mcp" in view:
        yield from ("", "For an MCP client's settings:", "")
        server = view["mcp"]["mcpServers"]["messages"]
        yield from ("{", '  "mcpServers": {', '    "messages": {')
        yield f'      "command": {json.dumps(server["command"])},'
        yield f'      "args": {json.dumps(server["args"])}'
        yield from ("    }", "  }", "}")


def status(who: View) -> str:
    if who["listening"]:
        return "listening"
    if "lastHeard" not in who:
        return "not listening"
    age_s = time.time() - who["lastHeard"] / 1000
    for unit, unit_s in _AGE_UNITS_S.items():
        if (count := int(age_s // unit_s)) > 0:
            return f"last heard {_plural(count, unit)} ago"
    return "last heard just now"


def unread_mail(view: View) -> str:
    senders = [f"{count} from {quoted(name)}" for name, count in view["from"].items()]
    senders += [f"{view['fromOthers']} from others"] if "fromOthers" in view else []
    whose = f" ({', '.join(senders)})" if senders else ""
    messages, posts = _plural(view["messages"], "message"), _plural(view["posts"], "chat post")
    return f"unread: {messages}{whose} and {posts}."


def marked(view: View) -> Iterator[str]:
    yield f"Marked {_plural(view['marked'], 'message')} read."


def roster(view: View) -> Iterator[str]:
    def remarks(who: View) -> str:
        mine, shared = who["key"] == view["me"]["key"], who["name"] in view["ambiguous"]
        return ", ".join(["you"] * mine + ["shares its name"] * shared)

    def last_heard(engine: View) -> str:
        return "this device" if engine["here"] else _time(engine.get("clock")) or "unreadable"

    people = [
        (p["name"], p["kind"], p["account"], status(p), remarks(p)) for p in view["participants"]
    ]
    engines = [(e["engine"], last_heard(e), ", ".join(e["names"])) for e in view["engines"]]
    yield from _table([("NAME", "KIND", "ACCOUNT", "STATUS", ""), *people])
    yield ""
    yield from _table([("ENGINE", "LAST HEARD", "NAMES"), *engines])


def headers(view: View) -> Iterator[str]:
    def row(m: View) -> Sequence[str]:
        when = _time(stamp_of(m["id"]))
        if "receipts" in m:
            return m["id"], when, f"to {_recipients(m)}", _ticks(m)
        return m["id"], when, f"from {_name(m['from'])}", "" if m["read"] else "unread"

    listed = view["messages"]
    for message, line in zip(listed, _table([row(m) for m in listed]), strict=True):
        yield line
        if "body" in message:
            yield from _body(message)
    if not listed:
        yield f"No messages. {view.get('hint', '')}".strip()
    elif "body" in listed[0]:
        yield view["note"]
    yield from _remaining(view)


def wait_result(view: View) -> Iterator[str]:
    """Nothing at the time-out, so that a script can test for output."""
    if view["messages"]:
        yield from headers(view)
    if view.get("unreadPosts"):
        yield f"{_plural(view['unreadPosts'], 'unread chat post')}."
    if "undelivered" in view:
        yield f"{_plural(view['undelivered'], 'message')} not delivered. See `list --sent`."


def opened(view: View) -> Iterator[str]:
    yield from _table(
        [
            ("From", _sender(view)),
            ("To", _recipients(view)),
            ("Sent", _time(stamp_of(view["id"]))),
            *([("Reply to", view["replyTo"])] if "replyTo" in view else []),
            *([("Status", _ticks(view))] if "receipts" in view else []),
        ]
    )
    yield from ("", *_body(view), "", view["note"])


def chat(view: View) -> Iterator[str]:
    for post in view["messages"]:
        yield f"{_time(stamp_of(post['id']))}  {_sender(post)}"
        yield from _body(post)
    yield view["warning"] if view["messages"] else "No posts."
    yield from _remaining(view)


def receipts(view: View) -> Iterator[str]:
    rows = [
        (_name(r["name"]), _time(r.get("notifiedAt")) or "-", _time(r.get("readAt")) or "-")
        for r in view["receipts"]
    ]
    yield from _table([("NAME", "NOTIFIED", "READ"), *rows]) if rows else ["No receipts."]
    if "moreReceipts" in view:
        yield f"And {view['moreReceipts']} more, past the limit of {RECEIPTS_MAX}."


def explanation(view: View) -> Iterator[str]:
    yield f"{view['id']}: {view['reason']}."
    if "from" in view:
        yield f"From {_name(view['from'])} to {_recipients(view) if 'to' in view else 'the chat'}."
    rows = [
        (_name(p["name"]), p["state"].replace("-", " "), p["reason"]) for p in view["participants"]
    ]
    yield from ("", *_table([("NAME", "STATE", "WHY"), *rows]))


def settings(view: View) -> Iterator[str]:
    yield f"other-agents  {'on' if view[SHOW_OTHER_AGENTS] else 'off'}"


def _remaining(view: View) -> Iterator[str]:
    if "after" in view:
        yield f"{view['remaining']} more: --after {view['after']}"


def _plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _ticks(message: View) -> str:
    states = [
        f"✓✓ {'read by' if 'readAt' in r else 'notified'} {_name(r['name'])}"
        for r in message["receipts"]
    ]
    states += [f"and {message['moreReceipts']} more"] if "moreReceipts" in message else []
    for each in message["undelivered"]:
        again = f", resent as {each['resentAs']}" if "resentAs" in each else ""
        states.append(f"✗ undelivered ({printable(each['reason'])}){again}")
    return ", ".join(states) or "✓ sent"


def _sender(message: View) -> str:
    return f"{_name(message['from'])} ({message['kind']})"


def _recipients(message: View) -> str:
    return "everyone" if message["to"] == EVERYONE else printable(", ".join(message["to"]))


def _name(name: str) -> str:
    return printable(name, NAME_MAX_CHARS)


def _body(message: View) -> list[str]:
    """Each line starts with a bar, so a body cannot imitate the command's own output."""
    return [f"  | {line.expandtabs(4)}" for line in message["body"].splitlines()]


def _time(stamp_ms: int | None) -> str:
    if stamp_ms is None:
        return ""
    try:
        return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(stamp_ms // 1000))
    except (OverflowError, OSError, ValueError):
        return str(stamp_ms)


def _table(rows: Sequence[Sequence[str]]) -> list[str]:
    cells = [[escaped(cell) for cell in row] for row in rows]
    widths = [min(max(map(len, column)), NAME_MAX_CHARS) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
