"""The first second of a command, while its libraries load."""

import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

INTERRUPTED = 130  # the shell's exit code for Ctrl-C


def tolerate_any_console() -> None:
    """Print `?` for a character that the console's encoding lacks."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")


@contextmanager
def exiting_on_ctrl_c() -> Iterator[None]:
    """Exit at once. A `KeyboardInterrupt` would not do: a library may make an ImportError of it."""
    usual = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if not usual or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGINT, lambda *_: os._exit(INTERRUPTED))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
