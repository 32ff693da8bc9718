"""Which process is working on a run, and whether it still lives."""

import secrets
import socket
import time

import psutil

_SILENCE_SECONDS = 30


def this_process() -> str:
    """Names this process in a way that a reused process id cannot match."""
    process = psutil.Process()
    return f"{socket.gethostname()} {process.pid} {process.create_time():.0f}"


def new_token() -> str:
    """The owner of a run that waits for its worker to start."""
    return f"token-{secrets.token_hex(8)} 0 0"


def is_alive(owner: str, heartbeat: float) -> bool:
    """On this machine, ask the system. For another machine or a token, trust the heartbeat."""
    host, pid, started = owner.rsplit(" ", 2) if owner else ("", "0", "0")
    if host != socket.gethostname():
        return time.time() - heartbeat < _SILENCE_SECONDS
    try:
        process = psutil.Process(int(pid))
        same = abs(process.create_time() - float(started)) < 5
        return same and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
