"""Starts llama.cpp's server on the test model."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2

CACHE = Path(__file__).resolve().parents[2] / ".cache"
SERVER = (
    os.environ.get("LLAMA_SERVER")
    or shutil.which("llama-server")
    or str(CACHE / "llama" / "bin" / "llama-server")
)
GGUF = os.environ.get("TRAITSCOPE_TEST_GGUF") or str(CACHE / "test-model.gguf")
MODEL = "smollm2-135m"


def missing():
    """What is needed and absent, as a sentence; or ''."""
    if not Path(SERVER).exists():
        return "llama.cpp's llama-server is not on PATH, and LLAMA_SERVER does not name it."
    if not Path(GGUF).exists():
        return f"The test model is missing. Make it with: python tests/live/make_gguf.py {GGUF}"
    return ""


@contextmanager
def llama_server():
    """Yield the address of its OpenAI route, which ends in /v1."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = {"--model": GGUF, "--alias": MODEL, "--host": "127.0.0.1", "--port": port}
    # With one slot, each prompt reuses what it shares with the one before.
    options |= {"--parallel": 1, "--ctx-size": 8192, "--seed": 1}
    # conda-forge's build converts half-precision numbers in software, which triples the time.
    options |= {"--flash-attn": "on", "--cache-type-k": "q8_0", "--cache-type-v": "q8_0"}
    # Its threads spin while they wait for each other, so a second one is slower on a busy machine.
    threads = options["--threads"] = max(1, (os.cpu_count() or 2) // 2)
    command = [SERVER, *(str(word) for option in options.items() for word in option)]
    limits = {"OMP_NUM_THREADS": str(threads), "MKL_NUM_THREADS": str(threads)}
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(command, env=os.environ | limits, stdout=log, stderr=log)
        try:
            if not _ready(f"http://127.0.0.1:{port}/health", process):
                log.seek(0)
                raise RuntimeError(f"llama-server did not start:\n{log.read()[-2000:]}")
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()
            process.wait()


def _ready(url, process):
    deadline = time.monotonic() + 120
    with httpx2.Client(trust_env=False) as client:
        while process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx2.TransportError):
                if client.get(url).is_success:
                    return True
            time.sleep(0.1)
    return False
