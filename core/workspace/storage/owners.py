"""Which process is working on a run, and whether it still lives."""

import socket
import time

import psutil

_SILENCE_SECONDS = 30


def owner_of(pid: int | None = None) -> str:
    """Names a process (by default this one) in a way that a reused process id cannot match."""
    process = psutil.Process(pid)
    return f"{socket.gethostname()} {process.pid} {process.create_time():.0f}"


def is_alive(owner: str, heartbeat: float) -> bool:
    """On this machine, ask the system. For another machine's process, trust its heartbeat."""
    host, pid, started = owner.rsplit(" ", 2) if owner else ("", "0", "0")
    if host != socket.gethostname():
        return time.time() - heartbeat < _SILENCE_SECONDS
    try:
        process = psutil.Process(int(pid))
        same = abs(process.create_time() - float(started)) < 5
        return same and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
