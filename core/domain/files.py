"""Writes files atomically, so that a crash never leaves half of one."""

import errno
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

# A hidden draft is named for its target and for the process that is writing it.
_DRAFT = re.compile(r"\..+\.traitscope-(\d{1,9})-[0-9a-f]{8}\.part")


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Open a temporary file that replaces `path` when the block ends without an error.

    Until then, any existing file is untouched. A pipe or a device is written directly.
    """
    if path.exists() and not path.is_file():  # a pipe or a device, such as /dev/stdout
        with path.open("wb") as file:
            yield file
        return
    target = path.resolve()
    _clear_abandoned_drafts(target.parent)
    mark = f"traitscope-{os.getpid()}-{secrets.token_hex(4)}"
    draft = target.with_name(f".{target.name[:40]}.{mark}.part")
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename = str(path)
        raise
    finally:
        if draft.exists():
            draft.unlink()


def _clear_abandoned_drafts(folder: Path) -> None:
    """Delete the temporary files that killed processes left in `folder`."""
    import psutil  # only a command that writes a file waits for it

    with suppress(OSError):
        for path in folder.glob(".*.part"):
            match = _DRAFT.fullmatch(path.name)
            if match and not psutil.pid_exists(int(match[1])):
                path.unlink()
