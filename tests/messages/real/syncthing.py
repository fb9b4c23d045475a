"""Two Syncthing daemons that share one folder over loopback, and can reach nothing else."""

import os
import socket
import subprocess
from pathlib import Path
from xml.etree import ElementTree

_CONFIG = """\
<configuration version="36">
  <folder id="world" path="{folder}" type="sendreceive" rescanIntervalS="1"
          fsWatcherEnabled="false">
    <device id="{me.id}"/>
    <device id="{peer.id}"/>
    <minDiskFree unit="%">0</minDiskFree>
    <maxConflicts>10</maxConflicts>
    <pullerPauseS>1</pullerPauseS>
  </folder>
  <device id="{me.id}"><address>tcp://127.0.0.1:{me.port}</address></device>
  <device id="{peer.id}"><address>tcp://127.0.0.1:{peer.port}</address></device>
  <gui enabled="false"><address>127.0.0.1:0</address></gui>
  <options>
    <listenAddress>tcp://127.0.0.1:{me.port}</listenAddress>
    <globalAnnounceEnabled>false</globalAnnounceEnabled>
    <localAnnounceEnabled>false</localAnnounceEnabled>
    <relaysEnabled>false</relaysEnabled>
    <natEnabled>false</natEnabled>
    <crashReportingEnabled>false</crashReportingEnabled>
    <urAccepted>-1</urAccepted>
    <stunKeepaliveStartS>0</stunKeepaliveStartS>
    <autoUpgradeIntervalH>0</autoUpgradeIntervalH>
    <startBrowser>false</startBrowser>
    <reconnectionIntervalS>5</reconnectionIntervalS>
    <setLowPriority>false</setLowPriority>
    <minHomeDiskFree unit="%">0</minHomeDiskFree>
  </options>
</configuration>
"""


class Daemon:
    def __init__(self, root: Path) -> None:
        self.folder = root / "world"
        self.folder.mkdir(parents=True)
        self._home = root / "syncthing"
        self._process: subprocess.Popen[bytes] | None = None
        generate = ["generate", f"--home={self._home}", "--no-default-folder"]
        subprocess.run(
            ["syncthing", *generate, "--skip-port-probing"], check=True, capture_output=True
        )
        self.id = ElementTree.parse(self._home / "config.xml").findall("device")[0].attrib["id"]
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self._paired = False

    def pair_with(self, peer: "Daemon") -> None:
        config = _CONFIG.format(folder=self.folder, me=self, peer=peer)
        (self._home / "config.xml").write_text(config)
        self._paired = True

    def start(self) -> None:
        assert self._paired, "with its default settings Syncthing contacts outside hosts"
        command = ["syncthing", "serve", f"--home={self._home}", "--no-browser", "--no-restart"]
        # STMONITORED makes this process the daemon itself, with no supervisor in between.
        environment = {**os.environ, "STMONITORED": "yes", "STNOUPGRADE": "1"}
        with (self._home / "log").open("ab") as log:
            self._process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)

    def stop(self) -> None:
        if self._process is not None:
            self._process.terminate()
            self._process.wait()
            self._process = None
