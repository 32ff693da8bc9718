"""Each import contract in pyproject.toml fails on a violation, planted in an empty tree."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from core.domain import PACKAGE_DIR

PLANTED = {
    "nothing": ({}, []),
    "a page from below": ({"components/a.py": "import pages"}, ["Pages use components"]),
    "a higher layer": ({"core/runs/a.py": "from .. import workspace"}, ["Each core package"]),
    "an unplaced package": ({"core/new/__init__.py": ""}, ["Each core package"]),
    "streamlit": ({"core/cli/a.py": "import streamlit"}, ["The library never"]),
    "the embedded engine": ({"pages/a.py": "import core.engines.embedded"}, ["An engine's"]),
    "the prompted engine": ({"core/runs/a.py": "from ..engines import prompted"}, ["An engine's"]),
    "a circle": (
        {
            "core/runs/a.py": "from . import b",
            "core/runs/b.py": "from typing import TYPE_CHECKING\nif TYPE_CHECKING: from . import a",
        },
        ["No files import"],
    ),
}


@pytest.mark.parametrize("case", PLANTED)
def test_a_violation_breaks_its_contract_and_no_other(case, tmp_path):
    files, expected = PLANTED[case]
    packages = [
        path.relative_to(PACKAGE_DIR)
        for top in ("core", "components", "pages")
        for path in (PACKAGE_DIR / top).rglob("__init__.py")
    ]
    skeleton = dict.fromkeys(packages, "")
    for name, text in (
        skeleton | {"core/dynamics.py": "", "core/version.py": "", "tests/__init__.py": ""} | files
    ).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    for name in ("pyproject.toml", "tests/import_circles.py"):
        shutil.copy(PACKAGE_DIR / name, tmp_path / name)

    command = [Path(sys.executable).with_name("lint-imports"), "--no-cache"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    broken = [line for line in done.stdout.splitlines() if line.endswith("BROKEN")]
    assert done.returncode == len(broken) == len(expected), done.stdout
    assert all(map(str.startswith, broken, expected))
