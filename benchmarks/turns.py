"""Times one command in this checkout and in an earlier one, which take turns on the processor.

Only one of the two processes runs at any moment, and the turns are short. So whatever else slows
the machine slows both, and the ratio of their processor times holds still. It needs Linux or macOS.
"""

import io
import os
import signal
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent.parent
RELEASE = "2b36f5c"  # version 0.1.0

_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_POLL_SECONDS = 0.02


@contextmanager
def checkout_of(revision: str) -> Iterator[Path]:
    """Unpack a revision of this repository into a temporary folder."""
    command = ["git", "archive", revision]
    archive = subprocess.run(command, cwd=HERE, capture_output=True, check=True).stdout
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(folder, filter="data")
        yield Path(folder)


def compile_source(checkout: Path) -> None:
    """Compile a checkout's Python files, as installing it would, so that no timed command does."""
    folders = ("core", "components", "pages")
    subprocess.run([sys.executable, "-m", "compileall", "-q", *folders], cwd=checkout, check=True)


@dataclass(frozen=True)
class Ended:
    """What a command took in seconds of processor time, and what it printed."""

    seconds: float
    printed: str


class Command:
    """A `traitscope` command of some checkout, in a process that runs only during its turns."""

    def __init__(self, checkout: Path, home: Path, words: Sequence[object]) -> None:
        self.ended: Ended | None = None
        self._words = [str(word) for word in words]
        self._output = home.with_suffix(".out")
        self._errors = home.with_suffix(".err")
        with self._output.open("w") as out, self._errors.open("w") as err:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "core.cli", *self._words],
                cwd=checkout,
                env=os.environ | _ONE_THREAD | {"TRAITSCOPE_HOME": str(home)},
                stdout=out,
                stderr=err,
            )
        os.kill(self._process.pid, signal.SIGSTOP)

    def take_turn(self, seconds: float) -> None:
        """Run for so long, or to the end if that comes first."""
        pid = self._process.pid
        deadline = time.monotonic() + seconds
        os.kill(pid, signal.SIGCONT)
        while time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
            reaped, status, usage = os.wait4(pid, os.WNOHANG)
            if reaped:
                self._process.returncode = status
                if status:
                    sys.exit(f"{self._words} failed:\n{self._errors.read_text()[-2000:]}")
                self.ended = Ended(usage.ru_utime + usage.ru_stime, self._output.read_text())
                return
        os.kill(pid, signal.SIGSTOP)

    def kill(self) -> None:
        """End the process if it has not ended."""
        if self._process.returncode is None:
            self._process.kill()
            self._process.wait()


def in_turns(commands: Sequence[Command], turns: Sequence[float]) -> list[Ended]:
    """Run the commands to their end, each for its number of seconds at a time."""
    try:
        while not all(command.ended for command in commands):
            for command, seconds in zip(commands, turns, strict=True):
                if not command.ended:
                    command.take_turn(seconds)
    finally:
        for command in commands:
            command.kill()
    return [command.ended for command in commands if command.ended]
