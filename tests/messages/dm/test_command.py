"""What the `dm` commands print, and how they take mistakes."""

import io
import json
import os
import re
import resource
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from messages.dm.cli import main
from messages.service import Send, Service, connect, limits
from messages.version import version
from tests.messages.dm.processes import DM, ROOT, free_port


def test_everyday_commands(site):
    site.serve()
    assert site.json("ada", "messages send c:bo one")["message_state"] == "waiting"
    assert site.run("ada", "messages send c:bo", "two\x1b[2J\nx").out.splitlines()[1:] == [
        r"c:bo 001  ✓ Sent  ada: two\x1b[2J\nx"
    ]
    assert site.run("ada", "messages delete c:bo 000").out.endswith("ada: (deleted)\n")
    assert site.run("bo", "conversations").out == "c:ada  1 unread\n"
    assert site.run("bo", "receipts read c:ada").out == "Marked 1 read; 0 unread\n"
    assert site.run("ada", "conversations").out == "c:bo  0 unread  ✓✓ Read\n"

    site.tokens["bot"] = site.run(None, "accounts add bot --custodian ada --db", site.db).out
    assert site.run("bo", "groups create team bot").out == "g:team@bo\n"
    site.run("bo", "messages send g:team@bo hi")
    assert "bo: hi" in site.run("ada", "messages list g:team@bo --for bot").out
    refusal = site.json("ada", "receipts read g:team@bo --up-to 000 --for bot", status=1)
    assert refusal["error"]["code"] == "read_only_view"
    site.run("bot", "groups add g:team@bo ada")
    site.run("bo", "groups remove g:team@bo bot")
    assert site.run("ada", "groups members g:team@bo").out == "ada\nbo\n"

    failed = site.json("ada", "messages send c:nobody hi", status=1)
    assert (failed["message_state"], failed["error"]["code"]) == ("failed", "not_found")
    assert "! Failed" in site.run("ada", "outbox").out
    site.run("ada", "outbox discard", failed["key"])
    site.run("ada", "outbox retry", failed["key"], status=1)


def test_a_long_backlog_shows_as_999_plus_and_is_read_in_one_command(site):
    with closing(connect(site.db)) as db:
        service = Service(db, clock=lambda: 1)
        with service.transaction():
            conversation = service.resolve("ada", "c:bo", create=True)
            for n in range(limits.BULK_MAX + 1):
                service.send(Send("ada", conversation, str(n), "hi"))
    site.serve()
    assert site.run("bo", "conversations").out == "c:ada  999+ unread\n"
    assert len(site.json("bo", "inbox")["events"]) == 5_001
    assert site.run("bo", "receipts read c:ada").out == "Marked 5001 read; 0 unread\n"


def test_odd_cases_of_everyday_commands(site):
    longest = "x" * limits.NAME_MAX_CHARS
    site.add(longest)
    site.serve()
    site.run("ada", f"messages send c:{longest} -- -_-")
    site.run(longest, "messages send c:ada hi")
    assert site.run("ada", "inbox --mark-delivered").out.endswith(": hi\n")
    assert "c:NAME" in site.run("ada", "messages send bo hi", status=1).out
    assert "g:TITLE@OWNER" in site.run("ada", "groups create", longest, "bo", status=1).err
    assert site.json("ada", "groups members", "", status=1)["error"]["status"] == 422
    site.run("ada", "groups create empty bo")
    assert site.run("bo", "receipts read g:empty@ada").out == "Marked 0 read; 0 unread\n"


def test_a_full_disk_gets_one_line_that_names_the_folder(site):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192))

    command, env = [DM, "messages", "send", "c:bo", "hi"], os.environ | site.env("ada")
    done = subprocess.run(command, env=env, preexec_fn=fill_disk, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert env["DM_STATE"] in done.stderr


@pytest.mark.parametrize(
    ("command", "env", "status", "code"),
    [
        ("", {}, 2, "bad_input"),
        ("messages send c:bo", {}, 2, "bad_input"),
        ("inbox", {"DM_TOKEN": ""}, 2, "bad_input"),
        ("inbox", {"DM_URL": "localhost:1"}, 2, "bad_input"),
        ("inbox", {"DM_URL": "http://127.0.0.1:port"}, 2, "bad_input"),
        ("inbox", {"DM_STATE": __file__}, 2, "file_error"),
        ("inbox", {"DM_TOKEN": "wrong"}, 1, "unauthorized"),
        ("inbox", {}, 1, "offline"),
        ("messages send c:bo \udcff", {}, 1, "validation_error"),
        ("messages list c:\udcff", {}, 1, "validation_error"),
        ("accounts add ada --db {db}", {}, 1, "conflict"),
        ("accounts revoke ada --db {db}.typo", {}, 2, "bad_input"),
        ("accounts add ada --db {db}/below", {}, 2, "file_error"),
        ("serve --db {db} --port 65536", {}, 2, "bad_input"),
    ],
    ids=ascii,
)
def test_a_mistake_gets_one_line_and_its_exit_status(site, command, env, status, code):
    printed = site.run("ada", command.format(db=site.db), "--json", status=status, **env)
    assert json.loads(printed.out)["error"]["code"] == code
    assert len(printed.err.splitlines()) == 1


def test_files_are_private(site):
    site.run("ada", "messages send c:bo hi")
    assert {path.stat().st_mode & 0o077 for path in site.folder.rglob("*")} == {0}


def test_without_the_server_extra_it_is_a_client_and_says_what_serve_needs(site):
    def dm(*words):
        hide = "import sys; sys.modules['starlette'] = sys.modules['uvicorn'] = None"
        script = f"{hide}; from messages.dm.cli import main; sys.exit(main())"
        command, env = [sys.executable, "-c", script, *words], os.environ | site.env("ada")
        return subprocess.run(command, env=env, capture_output=True, text=True)

    assert dm("messages", "send", "c:bo", "hi").returncode == 0
    refused = dm("serve", "--db", site.db)
    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
    assert ".[server]" in refused.stderr


def test_the_manuals_five_commands_run(tmp_path):
    commands = re.search(r"```sh\n(.*?)```", (ROOT / "docs/dm.md").read_text(), re.S)[1]
    assert len(commands.splitlines()) == 5
    port = free_port()
    script = commands.replace("dm serve", f"dm serve --port {port}").replace(" &\n", " & S=$!\n")
    env = {"PATH": f"{Path(DM).parent}:{os.environ['PATH']}", "DM_STATE": str(tmp_path)}
    done = subprocess.run(
        ["sh", "-ec", f"trap 'kill $S' EXIT\n{script}"],
        cwd=tmp_path,
        env=os.environ | env | {"DM_URL": f"http://127.0.0.1:{port}"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "message c:ada 000  ada: Is the north gate shut?" in done.stdout


def test_it_prints_its_version(capsys):
    with pytest.raises(SystemExit) as exit:
        main(["--version"])
    assert (exit.value.code, capsys.readouterr().out) == (0, f"dm {version()}\n")


def test_the_largest_body_can_be_piped_in_after_a_byte_order_mark(site, monkeypatch):
    for extra, status in ((0, 0), (1, 1)):
        data = b"\xef\xbb\xbf" + b"x" * (limits.BODY_MAX_BYTES + extra)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        site.run("ada", "messages send c:bo -", status=status)
    [entry] = site.json("ada", "outbox")["outbox"]
    assert entry["body"] == "x" * limits.BODY_MAX_BYTES


def test_a_tilde_that_names_no_user_is_part_of_the_state_folders_name(site, monkeypatch):
    monkeypatch.chdir(site.folder)
    site.run("ada", "outbox", DM_STATE="~no-such-user")
    assert (site.folder / "~no-such-user").is_dir()
