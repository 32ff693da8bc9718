"""Records what users can see, to show that a change to the code changes no result.

    python -m tests.interface.record FOLDER [--only PART]...
    python -m tests.interface.record --compare BEFORE AFTER [--only PART]... [--most N]

A recording is a folder with one JSON file for each part. Make both on one machine, since
processors differ in their floating-point results. Either command exits with 1 if a part fails or
differs.
"""

import argparse
import json
import os
import sys
import time
import traceback
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from tests.interface.differences import describe


def record(folder, only):
    """Write each part's file, and return whether all ran to their end."""
    # NumPy and the terminal read these when they are imported.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", COLUMNS="500", NO_COLOR="1")
    from tests.doubles.server import ScriptedServer
    from tests.interface.parts import PARTS
    from tests.interface.recording import Recording

    if unknown := set(only) - set(PARTS):
        sys.exit(f"No part is named {', '.join(unknown)}. Choose from {', '.join(PARTS)}.")
    folder.mkdir(parents=True, exist_ok=True)
    complete = True
    for name in only or PARTS:
        started = time.process_time()
        with (
            TemporaryDirectory() as scratch,
            ScriptedServer() as server,
            patch.dict(os.environ, server.environment()),
        ):
            recording = Recording(Path(scratch).resolve(), server)
            try:
                PARTS[name](recording)
            except Exception as error:
                traceback.print_exc()
                recording.keep("the part failed", repr(error))
                complete = False
        (folder / f"{name}.json").write_text(recording.text(), "utf-8")
        seconds = time.process_time() - started
        print(f"{name}: {len(recording.entries)} entries, {seconds:.0f} s of processor time")
    return complete


def compare(before, after, only, most):
    """Print the differences between two recordings, and return whether there are none."""
    parts = only or sorted({file.stem for side in (before, after) for file in side.glob("*.json")})
    if not parts:
        sys.exit(f"Neither {before} nor {after} holds a recording.")
    same = True
    for part in parts:
        files = [side / f"{part}.json" for side in (before, after)]
        lines = [f"{part}: {file} is missing" for file in files if not file.exists()]
        if not lines:
            old, new = (json.loads(file.read_text("utf-8")) for file in files)
            lines = describe(part, old, new, most)
        print("\n".join(lines) or f"{part}: the same")
        same = same and not lines
    return same


def main(arguments=None):
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument("folder", nargs="?", type=Path, help="where to write the recording")
    action.add_argument("--compare", nargs=2, type=Path, metavar=("BEFORE", "AFTER"))
    parser.add_argument("--only", action="append", default=[], metavar="PART", help="repeatable")
    parser.add_argument("--most", type=int, default=5, help="changes to show for each entry")
    options = parser.parse_args(arguments)
    if options.compare:
        succeeded = compare(*options.compare, options.only, options.most)
    else:
        succeeded = record(options.folder.resolve(), options.only)
    return 0 if succeeded else 1


if __name__ == "__main__":
    sys.exit(main())
