"""Ctrl-C in the first second of a command, while its libraries load."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

INTERRUPTED = 130  # the shell's exit code for Ctrl-C


@contextmanager
def exiting_on_ctrl_c() -> Iterator[None]:
    """Exit at once on Ctrl-C, since a library that is loading may make an ImportError of it."""
    usual = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if not usual or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGINT, lambda *_: os._exit(INTERRUPTED))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
