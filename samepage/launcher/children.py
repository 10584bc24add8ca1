"""Processes that end with the launcher, however it ends."""

import re
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from samepage_core.services.polling import attempts

from ..home import Home, LaunchError

# Its input is a pipe from the launcher, so the read returns when the launcher dies, even by SIGKILL.
REAPER = 'read _; kill -s "$0" "$1"'
PATIENCE_SECONDS = 5
LAST_WORDS = re.compile(r"(?:FATAL|PANIC): +(.+)")


class Child:
    name: str
    stop_signal = signal.SIGTERM
    orphan_signal = signal.SIGKILL
    log: Path | None = None
    process: subprocess.Popen[bytes]

    def start(self) -> None:
        raise NotImplementedError

    def ready(self) -> bool:
        raise NotImplementedError

    def spawn(self, command: Sequence[str | Path], **options: Any) -> None:
        if self.log:
            self.log.parent.mkdir(exist_ok=True)
            with suppress(FileNotFoundError):
                self.log.replace(self.log.with_suffix(".previous.log"))
            options.update(stdout=self.log.open("ab"), stderr=subprocess.STDOUT)
        # In a session of its own, Ctrl-C reaches the launcher alone, which stops its children in order.
        self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True, **options)
        self.reaper = subprocess.Popen(
            ["/bin/sh", "-c", REAPER, self.orphan_signal.name.removeprefix("SIG"), str(self.process.pid)],
            stdin=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        if self.log:
            options["stdout"].close()

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def wait_until_ready(self, seconds: float = 300) -> None:
        for _ in attempts(seconds):
            if self.ready():
                return
            if not self.alive:
                break
        raise LaunchError(f"{self.name} did not start. {self.cause()}")

    def cause(self) -> str:
        """Why it ended, as far as can be told."""
        if (home := Home.current()).is_full():
            return home.no_space
        if not self.log:
            return "See the messages above."
        with suppress(OSError):
            if said := LAST_WORDS.findall(self.log.read_text(errors="replace")):
                return f'See {self.log}, whose last error is "{said[-1]}".'
        return f"See {self.log}."

    def stop(self) -> None:
        self.process.send_signal(self.stop_signal)
        # One that was stopped would never act on it.
        self.process.send_signal(signal.SIGCONT)
        try:
            self.process.wait(PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            self.process.send_signal(self.orphan_signal)
            self.process.wait()
        self.reaper.kill()
        self.reaper.communicate()

    def restart(self) -> None:
        self.stop()
        self.start()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()
