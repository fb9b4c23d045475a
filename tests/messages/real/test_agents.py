"""What an agent's owner relies on in the command: waiting, who listens, and input as typed."""

import os
import re
import subprocess
import sys
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest

from messages.real import open_folder, times
from messages.real.engine import wall_clock_ms
from tests.messages.real.devices import PATIENCE_S, eventually, listeners

HOUR_MS = 3_600_000
NOW_MS = 1_800_000_000_000


def status_of(device, name):
    return next(each for each in device.ask("who")["participants"] if each["name"] == name)


def test_wait_returns_for_mail_and_marks_nothing(ada, bo, monkeypatch):
    bo.ask("init", "--as", "scout")
    ada.ask("post", "A post is no reason to wake.")
    assert bo.run("wait", "--as", "scout", "--timeout", "10ms").out == ""
    assert bo.ask("wait", "--as", "scout", "--chat")["unreadPosts"] == 1

    with monkeypatch.context() as patched:
        patched.setenv("MESSAGES_AS", "scout")
        waiting = bo.start("wait")
    eventually(lambda: listeners(ada) == ["scout"])
    sent = ada.run("send", "scout", "hello")
    assert sent.err == 'messages: "scout": listening.\n'
    assert waiting.communicate(timeout=PATIENCE_S)[0].startswith(sent.out.strip())
    assert listeners(ada) == []
    assert bo.ids("wait", "--as", "scout") == [sent.out.strip()]
    assert ada.ask("receipts", sent.out.strip())["receipts"] == []


def test_a_cancelled_wait_stops_listening(ada, bo):
    waiting = bo.start("wait")
    eventually(lambda: listeners(ada))
    waiting.terminate()
    assert (waiting.wait(PATIENCE_S), listeners(ada)) == (130, [])


def test_an_agent_that_is_away_is_told_from_its_busy_device(ada, bo):
    then = open_folder(bo.world, state=bo.state, clock=lambda: wall_clock_ms() - 73 * HOUR_MS)
    with then.hosting("scout", leaving=False):
        assert listeners(ada) == []  # As if the device had stopped three days ago.
    bo.ask("list")
    assert ada.run("send", "scout,Bo", "hello").err.splitlines() == [
        'messages: "Bo": last heard just now.',
        'messages: "scout": last heard 3 days ago.',
    ]
    bo.ask("list", "--as", "scout")
    assert wall_clock_ms() - status_of(ada, "scout")["lastHeard"] < HOUR_MS


def test_presence_is_written_hourly_and_for_each_change(bo):
    now_ms, writes = [wall_clock_ms()], []
    engine = open_folder(bo.world, state=bo.state, clock=lambda: now_ms[0])
    scout, write = engine.agent("scout"), engine.disk.write

    def counting(path, data, **options):
        writes.extend([data] if "/presence/" in path else [])
        write(path, data, **options)

    engine.disk.write = counting
    with engine.hosting("scout", leaving=False):
        for _ in range(5 * 12):
            now_ms[0] += HOUR_MS // 12
            scout.list()
            engine.caller().list()
    assert len(writes) == 1 + 5 + 1


def test_a_unique_part_of_an_id_will_do(ada, bo):
    one, two = (ada.ask("send", "Bo", "hello")["id"] for _ in range(2))
    assert bo.ask("read", f" {one[-6:].upper()}.json")["id"] == one
    assert ada.ask("receipts", one[:-1])["receipts"][0]["name"] == "Bo"
    assert (
        ada.ask("read", bo.ask("send", "Ada", "hi", "--reply-to", two[14:])["id"])["replyTo"] == two
    )
    assert bo.run("read", "ada").err.endswith("(ambiguous-id)\n")
    assert bo.run("read", "nothing-like-it").err.endswith("(no-such-message)\n")


def test_many_are_marked_at_once_or_none(ada, bo):
    sent = sorted(ada.ask("send", "Bo", "hello")["id"] for _ in range(3))
    assert bo.run("mark-read", sent[0], ada.ask("send", "Ada", "private")["id"]).status == 1
    assert bo.ids("list", "--unread") == sent
    assert bo.ask("mark-read", *sent[:2]) == {"marked": 2}
    assert bo.ask("mark-read", "--all") == {"marked": 1}
    assert all(ada.ask("receipts", each)["receipts"] for each in sent)


def test_the_command_pages_when_asked(ada, bo):
    sent = sorted(ada.ask("send", "Bo", "hello")["id"] for _ in range(3))
    posts = sorted(ada.ask("post", "hello")["id"] for _ in range(3))
    assert bo.run("list", "--limit", "2").out.endswith(f"1 more: --after {sent[1]}\n")
    assert bo.ids("list", "--after", sent[1]) == sent[2:]
    assert (bo.ids("chat", "--limit", "1"), bo.ids("chat")) == (posts[:1], posts[1:])


@pytest.mark.parametrize("option", ["--from", "--to"])
def test_a_filter_for_nobody_hints_at_the_name(ada, bo, option):
    assert 'Did you mean "Ada"?' in bo.run("list", option, "ada").out
    assert bo.run("list", option, "Ada").out == "No messages.\n"


@pytest.mark.parametrize("argv", [["post", ""], ["send", "Ada", " \n"], ["post", "-"]])
def test_an_empty_body_is_not_sent(ada, argv):
    assert ada.run(*argv, stdin=b"\xef\xbb\xbf\r\n").err.endswith("(empty-body)\n")
    assert not [*ada.world.glob("agents/chat/*"), *ada.world.glob("agents/messages/*")]


def test_since_takes_the_output_of_date(ada, bo):
    sent = ada.ask("send", "Bo", "hello")["id"]
    assert bo.ids("list", "--since", f"{time.time() + 5:.0f}") == []
    assert bo.ids("list", "--since", f"{time.time() - 60:.0f}") == [sent]


@pytest.mark.parametrize(
    "typed",
    [
        *("1799994600", "@1799994600.000", "1799994600000", "1799994600000000000"),
        *("90m", "1h30m", "1.5H", " 1 hour, 30 mins ago", "5400s"),
        datetime.fromtimestamp(1_799_994_600, UTC).strftime("%Y-%m-%dt%H:%Mz"),
    ],
)
def test_one_moment_has_many_spellings(typed):
    assert times.moment_ms(typed, NOW_MS) == NOW_MS - 5_400_000


@pytest.mark.parametrize("typed", ["", "30", "2027", "-1h", "2 fortnights", "nan", "9" * 500])
def test_what_is_no_moment_is_refused(typed):
    with pytest.raises(ValueError, match="not a time"):
        times.moment_ms(typed, NOW_MS)


@pytest.mark.parametrize(
    ("page", "shown"),
    [
        ("agents.md", ['"mcpServers"', "status 2", "Marked 1 message read."]),
        ("real-folders.md", ["✓✓ read by scout", "The ridge is mapped.", "from scout  unread"]),
    ],
)
def test_a_page_runs_as_written(page, shown, tmp_path):
    text = (Path(__file__).parents[3] / "docs" / page).read_text()
    script = "".join(re.findall(r"^```sh\n(.*?)^```", text, re.S | re.M))
    if "cp -au" in script and sys.platform != "linux":
        pytest.skip("GNU cp is needed")
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    done = subprocess.run(
        ["sh", "-ec", script], env=environment, capture_output=True, text=True, timeout=PATIENCE_S
    )
    assert done.returncode == 0, done.stderr
    assert [each for each in shown if each not in done.stdout] == []
