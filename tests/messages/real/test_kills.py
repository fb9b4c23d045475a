import json
import multiprocessing
import os
import signal
import time
from multiprocessing.process import BaseProcess
from pathlib import Path
from random import Random

from messages.real import open_folder
from tests.messages.real.devices import Device, eventually

PROCESSES = 8
KILLS = 60


def send_and_read(world: Path, state: Path, log: Path, seed: int) -> None:
    """Goes on until it is killed, and logs each call once that has returned."""
    rng, engine = Random(seed), open_folder(world, state=state, announcing=False)
    scout, person = engine.agent("scout"), engine.caller()
    with log.open("ab", buffering=0) as acknowledged:
        while True:
            sent = scout.send("Ada", "x" * rng.randrange(20_000))
            acknowledged.write(f"sent {sent}\n".encode())
            if unread := person.list(unread=True):
                opened = person.read(rng.choice(unread).id)
                acknowledged.write(f"read {opened.message.id}\n".encode())


def test_killed_processes_tear_no_file_and_lose_nothing_acknowledged(
    ada: Device, tmp_path: Path
) -> None:
    rng, log = Random(0), tmp_path / "acknowledged"
    log.touch()
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])

    def start() -> BaseProcess:
        arguments = (ada.world, ada.state, log, rng.getrandbits(32))
        process = context.Process(target=send_and_read, args=arguments)
        process.start()
        return process

    def logged(verb: str) -> set[str]:
        lines = log.read_text().splitlines(keepends=True)
        return {line.split()[1] for line in lines if line.startswith(verb) and line[-1] == "\n"}

    def await_reads(count: int) -> None:
        eventually(lambda: len(logged("read")) > count)

    running = [start() for _ in range(PROCESSES)]
    try:
        for kills in range(KILLS):
            await_reads(2 * kills)
            time.sleep(rng.random() / 50)
            victim = running.pop(rng.randrange(PROCESSES))
            victim.kill()
            victim.join()
            assert victim.exitcode == -signal.SIGKILL
            running.append(start())
    finally:
        for process in running:
            process.kill()
            process.join()

    for file in tmp_path.rglob("*.json"):
        assert json.loads(file.read_bytes())
    engine = ada.open()
    headers = engine.caller().list()
    assert logged("sent") <= {header.id for header in headers}
    assert logged("read") <= {header.id for header in headers if header.read}
    assert all(engine.receipts_of(each)[0].read_at_ms for each in logged("read"))
    assert len(headers) == len(os.listdir(ada.world / "agents/messages"))
    assert not list(tmp_path.rglob("*.tmp"))
